"""Put assignments into an AnnData."""

from typing import TYPE_CHECKING

import pandas as pd

from somics.data import align
from somics.data.table import as_text

if TYPE_CHECKING:
    from anndata import AnnData


def annotate(assignments: pd.DataFrame, adata: "AnnData", prefix: str) -> None:
    """Add a column for each of `assignments` to the axis of `adata` that has their names."""
    names = as_text(assignments.index)
    matches = [axis.index.isin(names).sum() for axis in (adata.obs, adata.var)]
    unnamed = assignments.index.equals(pd.RangeIndex(len(assignments)))
    axis = adata.var if matches[1] > matches[0] and not unnamed else adata.obs
    # Categories are what scanpy colours by, and they can be missing for a row that we lack.
    kinds = [n for n, c in assignments.items() if n == "cluster" or c.dtype.kind not in "iuf"]
    columns = assignments.astype(dict.fromkeys(kinds, "category"))
    columns = align(columns if unnamed else columns.set_axis(names), axis.index, "the result")
    if len(columns) != len(axis):
        raise ValueError(
            f"the result has {len(columns):,} rows without names, and the AnnData {len(axis):,}"
        )
    for name, column in columns.items():
        axis[f"{prefix}{name}"] = column.array
