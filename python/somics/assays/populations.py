"""The map for a table of many cells, which fall into populations of very unlike size."""

from typing import Any

from somics.data import Table

_SIDE = 20
# Fewer rows than this get the automatic shape, which then has fewer nodes.
_ROWS_FOR_FULL_SIZE = 6400


def population_settings(table: Table) -> dict[str, Any]:
    """Return the arguments of `BatchSOM`: a map of bounded size that ends close to k-means."""
    shape = (_SIDE, _SIDE) if len(table) >= _ROWS_FOR_FULL_SIZE else None
    return {"shape": shape, "final_radius": 0.35, "grouping": "density"}
