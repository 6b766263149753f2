"""What is known of the rows: labels, targets and clusters, joined to a table by name."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import assert_all_finite, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from somics.data.gate import row_names


def align(values: Any, names: pd.Index | None, what: str = "y") -> Any:
    """Put a Series or DataFrame in the order of the rows called `names`; leave anything else.

    A row that `values` lacks gets a missing value. An index that only counts from 0 may be a
    default that names nothing. It is joined where the other index picks from it, as that of a
    shuffled or filtered copy does, and otherwise the two are matched by position.
    """
    if names is None or not isinstance(values, pd.Series | pd.DataFrame):
        return values
    own = values.index
    if own.equals(names):
        return values
    if _counts(names):
        # Were these rows renumbered after a filter, a longer `values` would fit them by accident.
        if _counts(own) or not own.is_unique or (_positions(names, own) < 0).any():
            return values
    elif _counts(own) and (_positions(own, names) < 0).any():
        return values
    if not own.is_unique:
        raise ValueError(f"{what} repeats names in its index, and is not in the order of the rows")
    found = _positions(own, names)
    if (found < 0).all():
        raise ValueError(
            f"{what} is joined to the rows by its index, but {own[0]!r} and the rest are not among "
            f"theirs, such as {names[0]!r}; pass an array to match them by position"
        )
    return values.reset_index(drop=True).reindex(found).set_axis(names)


def _counts(index: pd.Index) -> bool:
    """Tell whether an index is 0, 1, 2 and so on; AnnData's default has them as text."""
    count = pd.RangeIndex(len(index))
    return index.equals(count) or (index[:1].tolist() == ["0"] and index.equals(count.astype(str)))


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
    # NumPy turns a NaN in a list of text into the word.
    as_given = np.asarray(y, object) if isinstance(y, list | tuple) else targets
    if np.ma.is_masked(y) or pd.isna(as_given).any():
        raise ValueError(f"{what} contains NaN or another missing value; leave those rows out")
    return targets


def validate_labels(X: Any, y: Any, rows: int, what: str = "y") -> np.ndarray:
    """Do as `validate_targets` does, where each row has just one value."""
    labels = validate_targets(X, y, rows, what)
    return labels if labels.ndim == 1 else np.asarray(column_or_1d(labels, warn=True))


def encode_classes(X: Any, y: Any, rows: int) -> tuple[NDArray[np.intp], np.ndarray]:
    """Return a code for each of the `rows` of `X`, and the sorted classes of a classifier."""
    labels = validate_labels(X, y, rows)
    if labels.dtype.kind != "i":  # whole numbers always pass, and the check is slow
        assert_all_finite(labels, input_name="y")
        check_classification_targets(labels)
    classes, codes = np.unique(labels, return_inverse=True)
    return codes, classes


def categories(values: Any, rows: int, names: pd.Index | None, what: str) -> "pd.Categorical[Any]":
    """Return a value for each of the `rows` called `names`, where some may be missing or masked."""
    if isinstance(values, pd.Series):
        values = align(values.astype("category"), names, what)  # a gap leaves whole numbers whole
    if np.shape(values) != (rows,):
        raise ValueError(
            f"{what} must have one entry for each of {rows:,} rows; got {np.shape(values)}"
        )
    if isinstance(values, np.ma.MaskedArray):
        values = pd.Series(values.data, dtype="category").mask(np.ma.getmaskarray(values))
    return pd.Categorical(pd.Series(values)).remove_unused_categories()


def encode_clusters(
    clusters: ArrayLike, rows: int, names: pd.Index | None = None
) -> tuple[NDArray[np.intp], pd.Index]:
    """Return a code per row and the sorted names. Missing and unassigned (-1) rows get -1.

    A Series is joined to the rows by their `names`.
    """
    groups = categories(clusters, rows, names, "clusters")
    if -1 in groups.categories:
        groups = groups.remove_categories(pd.Index([-1]))
    if groups.categories.empty:
        raise ValueError("no row is assigned to a cluster")
    return np.asarray(groups.codes, np.intp), groups.categories
