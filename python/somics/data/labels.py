"""What is known of the rows: labels, targets and clusters, joined to a table by name."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from somics.data.gate import row_names


def align(values: Any, names: pd.Index | None, what: str = "y") -> Any:
    """Put a Series or DataFrame in the order of the rows called `names`; leave anything else.

    A row that `values` lacks gets a missing value. An index that only counts from 0 names nothing,
    so where it does not fit the other one, the two are matched by position.
    """
    if names is None or not isinstance(values, pd.Series | pd.DataFrame):
        return values
    own = values.index
    if own.equals(names):
        return values
    if own.is_unique:
        found = _positions(own, names)
        if (found >= 0).all():
            return values.iloc[found].set_axis(names)
    if any(index.equals(pd.RangeIndex(len(index))) for index in (own, names)):
        return values
    if not own.is_unique:
        raise ValueError(f"{what} repeats names in its index, and is not in the order of the rows")
    if (found < 0).all():
        raise ValueError(
            f"{what} is joined to the rows by its index, but {own[0]!r} and the rest are not among "
            f"theirs, such as {names[0]!r}; pass an array to match them by position"
        )
    return values.reset_index(drop=True).reindex(found).set_axis(names)


def _positions(own: pd.Index, names: pd.Index) -> NDArray[np.intp]:
    found = own.get_indexer(names) if own.nlevels == names.nlevels else np.full(len(names), -1)
    if (found < 0).all() and own.nlevels == names.nlevels == 1:
        text = own.astype(str)  # a file's ids are text, also where they look like numbers
        return text.get_indexer(names.astype(str)) if text.is_unique else found
    return found


def validate_targets(X: Any, y: Any, rows: int, what: str = "y") -> np.ndarray:
    """Return a value, or a row of values, for each of the `rows` of `X`. None may be missing."""
    if y is None:
        raise ValueError(f"this requires {what} to be passed, but the target {what} is None")
    y = align(y, row_names(X), what)
    targets = np.asarray(y)
    if targets.shape[:1] != (rows,):
        raise ValueError(
            f"{what} must have an entry for each of {rows:,} rows; its shape is {targets.shape}"
        )
    if np.ma.is_masked(y) or pd.isna(targets).any():
        raise ValueError(f"{what} contains NaN or another missing value; leave those rows out")
    return targets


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
