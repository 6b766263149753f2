"""The one reading of a vector of cluster names."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray


def encode_clusters(clusters: ArrayLike, rows: int) -> tuple[NDArray[np.intp], pd.Index]:
    """Return a code per row and the sorted names. Missing and unassigned (-1) rows get -1."""
    if np.shape(clusters) != (rows,):
        raise ValueError(
            f"clusters must have one entry for each of {rows:,} rows; got {np.shape(clusters)}"
        )
    groups = pd.Series(clusters).astype("category").cat.remove_unused_categories()
    if -1 in groups.cat.categories:
        groups = groups.cat.remove_categories([-1])
    if groups.cat.categories.empty:
        raise ValueError("no row is assigned to a cluster")
    return np.asarray(groups.cat.codes, np.intp), groups.cat.categories
