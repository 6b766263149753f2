"""The three metrics, each as the Euclidean distance between suitably normalised rows.

For vectors of length 1, half the squared distance is 1 - cos. If they were centred first, that is
1 - Pearson's r.
"""

import numpy as np
from scipy import sparse

from somics._core.stats import Rows, unit_scaling

METRICS = ("euclidean", "cosine", "correlation")


def rows_under(
    metric: str,
    values: np.ndarray | sparse.csr_array,
    threads: int = 1,
    weights: np.ndarray | None = None,
) -> Rows:
    """Wrap C-contiguous or CSR floats so that the kernels read them normalised, with no copy."""
    rows = Rows(values, weights=weights)
    if metric == "euclidean":
        return rows
    return Rows(values, unit_scaling(rows, metric == "correlation", threads), weights)


def values_of(rows: Rows, which: np.ndarray | slice = slice(None)) -> np.ndarray:
    """Return some rows in float64, as the kernels read them. One with no direction is all NaN."""
    values = Rows(rows.stored[which]).values.astype(np.float64)
    if rows.scaling is not None:
        values -= rows.scaling[which, :1]
        values *= rows.scaling[which, 1:]
    return values


def normalized(metric: str, vectors: np.ndarray, fallback: np.ndarray | None = None) -> np.ndarray:
    """Return float64 vectors in the metric's space. Those with no direction get the fallback."""
    vectors = np.ascontiguousarray(vectors, dtype=np.float64)
    if metric == "euclidean":
        return vectors
    unit = values_of(rows_under(metric, vectors))
    return unit if fallback is None else np.where(np.isnan(unit), fallback, unit)


def distances_from_squares(metric: str, squares: np.ndarray) -> np.ndarray:
    """Turn squared Euclidean distances in the metric's space into the metric's own."""
    return np.asarray(np.sqrt(squares) if metric == "euclidean" else squares / 2)
