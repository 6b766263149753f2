"""The one check of `X`, for every estimator, transformer and metric.

It takes arrays, masked and memory-mapped ones too, DataFrames, sparse matrices, AnnData, Dask
collections, `Blocks` and `Table`. What a mask hides is missing, and float32 stays float32.
"""

import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, DTypeLike
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils.validation import assert_all_finite, check_array, validate_data

from somics.data.blocks import BLOCK_VALUES, Blocks, Values, as_blocks, dense, row_spans
from somics.data.table import Table

TableLike: TypeAlias = ArrayLike | Values | Table

MAX_ROWS = 2**31 - 1
MAX_FEATURES = 10_000_000

_FLOATS = (np.dtype(np.float64), np.dtype(np.float32))


def is_instance(X: object, module: str, name: str) -> bool:
    """Test for a class of an optional library, without importing that."""
    return module in sys.modules and isinstance(X, getattr(sys.modules[module], name))


def row_names(X: Any) -> pd.Index | None:
    """Return the names of the rows of `X`, if it has any."""
    if isinstance(X, pd.DataFrame | pd.Series):
        return X.index
    if isinstance(X, Table):
        return X.row_info.index
    # Without divisions, as when it is read from text, each partition counts its rows from 0.
    if is_instance(X, "dask.dataframe", "DataFrame") and X.known_divisions:
        names: pd.Index = X.index.compute()
        return names
    return pd.Index(X.obs_names) if is_instance(X, "anndata", "AnnData") else None


def count_rows(X: Any) -> int:
    """Return the number of rows, for a caller that reads no value and so takes any kind."""
    return len(X) if is_instance(X, "dask.dataframe", "DataFrame") else int(np.shape(X)[0])


def unpack(
    X: Any, estimator: BaseEstimator | None = None, *, one_pass: bool = False
) -> tuple[Values, Sequence[Any] | None]:
    """Return the values of `X` without reading any that are on disk, and its features' names.

    With `one_pass`, an array in memory comes in blocks too, each converted only as it is read.
    """
    if isinstance(X, Table):
        return unpack(X.values, one_pass=one_pass)[0], X.features if X.named else None
    if isinstance(X, Blocks):
        return X, X.feature_names
    if is_instance(X, "anndata", "AnnData"):
        if X.X is None:
            raise ValueError("the AnnData holds no values in X")
        values = X.to_memory().X if X.isbacked else X.X
        return unpack(values, one_pass=one_pass)[0], list(X.var_names)
    if is_instance(X, "dask.dataframe", "DataFrame"):
        single = set(X.dtypes) == {np.dtype(np.float32)}
        array = X.astype(np.float32 if single else np.float64).to_dask_array(lengths=True)
        return _dask_blocks(array), list(X.columns)
    if is_instance(X, "dask.array", "Array"):
        return _dask_blocks(X), None
    if isinstance(X, np.memmap):
        _require_numbers(X)
        return as_blocks(X), None
    names = list(X.columns) if hasattr(X, "columns") else None  # of any library's data frame
    if isinstance(X, pd.DataFrame) and all(map(_is_real, set(X.dtypes))):
        X = np.asarray(X)  # scikit-learn would inspect each column, which is slow for 50,000 genes
    if one_pass and isinstance(X, np.ndarray) and X.ndim == 2 and X.size and _is_real(X.dtype):
        rows, features = X.shape
        parts = [X[span] for span in row_spans(rows, features, BLOCK_VALUES)]
        return Blocks(parts, (rows, features)), names
    return _in_memory(X, estimator), names


def validate(
    estimator: BaseEstimator | None, X: Any, *, reset: bool = False, one_pass: bool = False
) -> Values:
    """Return the values of `X`; record its features in the estimator, or compare them.

    Infinity passes, since finding it takes a pass: the kernels refuse it as they read.
    """
    values, names = unpack(X, estimator, one_pass=one_pass)
    rows, features = values.shape
    if not rows or not features:
        raise ValueError(f"X is empty: its shape is {values.shape}")
    if rows > MAX_ROWS or features > MAX_FEATURES:
        raise ValueError(
            f"X has shape {values.shape}; the limits are {MAX_ROWS:,} rows"
            f" and {MAX_FEATURES:,} features"
        )
    if estimator is None:
        return values
    state = vars(estimator)
    known = state.get("feature_names_in_")
    same_names = not names if known is None else names == known.tolist()
    # scikit-learn's comparison would be a fifth of a small search, and is slow on many names.
    if reset or not same_names or features != state.get("n_features_in_"):
        empty = np.empty((0, features))
        stand_in = empty if names is None else pd.DataFrame(empty, columns=list(names))
        validate_data(estimator, stand_in, reset=reset, skip_check_array=True)
    return values


def validate_blocks(
    estimator: BaseEstimator | None,
    X: Any,
    *,
    reset: bool = False,
    metric: str = "euclidean",
    n_jobs: int | None = None,
    one_pass: bool = False,
) -> Blocks:
    """Validate `X` for a method that can take it in blocks of rows."""
    values = validate(estimator, X, reset=reset, one_pass=one_pass)
    return replace(as_blocks(values), metric=metric, n_jobs=n_jobs)


def validate_array(
    estimator: BaseEstimator | None, X: Any, *, reset: bool = False, dtype: DTypeLike | None = None
) -> np.ndarray:
    """Validate `X` for a method that needs all of it at once, as a C-contiguous array."""
    values = validate(estimator, X, reset=reset)
    array = np.asarray(values) if isinstance(values, Blocks) else dense(values)
    assert_all_finite(array, allow_nan=True, input_name="X")
    return np.asarray(array, dtype)


def plain(X: Any) -> "pd.DataFrame | np.ndarray":
    """Return `X` as the estimators of other libraries take it: dense, with any names it has."""
    if isinstance(X, pd.DataFrame):
        return X
    values, names = unpack(X)
    array = validate_array(None, values)
    return array if names is None else pd.DataFrame(array, row_names(X), list(names), copy=False)


def _in_memory(X: Any, estimator: BaseEstimator | None) -> np.ndarray | sparse.csr_array:
    if np.ma.isMaskedArray(X):
        _require_numbers(X)
        X = dense(X)
    if not (type(X) is np.ndarray and X.dtype in _FLOATS and X.ndim == 2 and X.size):
        X = check_array(X, "csr", dtype=_FLOATS, ensure_all_finite=False, estimator=estimator)
    if isinstance(X, np.ndarray):
        return np.ascontiguousarray(X)
    matrix: sparse.csr_array = sparse.csr_array(X)
    matrix.check_format()  # SciPy trusts the indices when it expands a matrix
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    return matrix


def _is_real(dtype: object) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "biuf"


def _require_numbers(X: Any) -> None:
    if X.ndim != 2 or not _is_real(X.dtype):
        raise ValueError(f"X must be a 2D array of real numbers; got {X.ndim}D, of {X.dtype}")


def _dask_blocks(X: Any) -> Blocks:
    _require_numbers(X)
    if np.isnan(X.shape).any():
        X = X.copy().compute_chunk_sizes()
    parts = X.rechunk({1: -1}).to_delayed()[:, 0]
    filled = [part for part, rows in zip(parts, X.chunks[0], strict=True) if rows]
    return Blocks(filled, X.shape, sizes=list(filter(None, X.chunks[0])), on_dask=True, source=X)
