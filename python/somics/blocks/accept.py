"""Turn what users pass as X into `Blocks`."""

from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import validate_data

from somics._validation import float_table
from somics.blocks.source import BLOCK_VALUES, Blocks

TableLike: TypeAlias = ArrayLike | Blocks

MAX_ROWS = 2**31 - 1
MAX_FEATURES = 10_000_000


def is_out_of_core(X: Any) -> bool:
    """Say whether `X` must be read in blocks: a memory-mapped array, a Dask array or `Blocks`."""
    return isinstance(X, np.memmap | Blocks) or _is_dask_array(X)


def _is_dask_array(X: Any) -> bool:
    return hasattr(X, "to_delayed") and hasattr(X, "chunks")


def as_blocks(X: Any) -> Blocks:
    """Cut an array into blocks without reading it. One in memory stays one block."""
    if isinstance(X, Blocks):
        return X
    if X.ndim != 2 or X.dtype.kind not in "biuf":
        raise ValueError(f"X must be a 2D array of real numbers; got {X.ndim}D, of {X.dtype}")
    if _is_dask_array(X):
        if np.isnan(X.shape).any():
            X = X.copy().compute_chunk_sizes()
        parts = X.rechunk({1: -1}).to_delayed()[:, 0]
        filled = [part for part, rows in zip(parts, X.chunks[0], strict=True) if rows]
        return Blocks(filled, X.shape, on_dask=True, source=X)
    if not isinstance(X, np.memmap):
        return Blocks([X], X.shape)
    step = max(1, BLOCK_VALUES // max(1, X.shape[1]))
    return Blocks([X[start : start + step] for start in range(0, len(X), step)], X.shape)


def validate_blocks(
    estimator: BaseEstimator,
    X: Any,
    *,
    reset: bool,
    metric: str = "euclidean",
    n_jobs: int | None = None,
) -> Blocks:
    """Do what scikit-learn's `validate_data` does, for any X. The kernels catch infinity."""
    if not is_out_of_core(X):
        X = float_table(estimator, X, reset=reset)
        blocks = Blocks([X], X.shape, metric=metric, n_jobs=n_jobs)
    else:
        blocks = replace(as_blocks(X), metric=metric, n_jobs=n_jobs)
        if 0 in blocks.shape:
            raise ValueError(f"X is empty: its shape is {blocks.shape}")
        validate_data(estimator, _stand_in(blocks), reset=reset, skip_check_array=True)
    if blocks.shape[0] > MAX_ROWS or blocks.shape[1] > MAX_FEATURES:
        raise ValueError(
            f"X has shape {blocks.shape}; the limits are {MAX_ROWS:,} rows"
            f" and {MAX_FEATURES:,} features"
        )
    return blocks


def _stand_in(blocks: Blocks) -> Any:
    """Return a table with no rows and the same columns."""
    empty = np.empty((0, blocks.shape[1]))
    if blocks.feature_names is None:
        return empty
    return pd.DataFrame(empty, columns=list(blocks.feature_names))
