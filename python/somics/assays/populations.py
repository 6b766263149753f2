"""The map for a table of many cells, which fall into populations of very unlike size."""

from collections.abc import Iterable
from typing import Any

from somics.data import Table
from somics.steps import Arcsinh, Log2, Step

_SIDE = 20
# Fewer rows than this get the automatic shape, which then has fewer nodes.
_ROWS_FOR_FULL_SIZE = 6400
_MANY_ROWS = 10_000


def population_settings(table: Table) -> dict[str, Any]:
    """Return the arguments of `BatchSOM`: a map of bounded size that ends close to k-means."""
    shape = (_SIDE, _SIDE) if len(table) >= _ROWS_FOR_FULL_SIZE else None
    return {"shape": shape, "final_radius": 0.35, "grouping": "density"}


def are_like_cells(table: Table, steps: Iterable[tuple[str, Step]]) -> bool:
    """Say whether a table of no known assay has intensities of very many things, as cells do."""
    logged = any(isinstance(step, Log2 | Arcsinh) for _, step in steps)
    return table.kind == "values" and logged and len(table) >= _MANY_ROWS
