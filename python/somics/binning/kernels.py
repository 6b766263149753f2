"""The C++ loops, for arrays of any type. `choices` holds some groups for each row."""

import numpy as np

from somics import _core
from somics._options import thread_count


def _single(values: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(values, np.float32)


def nearest(values: np.ndarray, centers: np.ndarray, count: int) -> np.ndarray:
    """Return each row's nearest centers, at most `count`, the nearest first."""
    count = min(count, len(centers))
    return _core.binning.nearest(_single(values), _single(centers), count, thread_count(None))


def squared_distances(
    values: np.ndarray, choices: np.ndarray, centers: np.ndarray, whiteners: np.ndarray
) -> np.ndarray:
    """Return each row's distance to each of its choices, under that group's triangular whitener."""
    flat = _single(whiteners.reshape(len(centers), -1))
    return _core.binning.squared_distances(
        _single(values), choices.astype(np.int32), _single(centers), flat, thread_count(None)
    )


def moments(
    values: np.ndarray, choices: np.ndarray, weights: np.ndarray, groups: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each group's weight, its mean, and its weighted sums of products about the mean."""
    return _core.binning.moments(
        _single(values), choices.astype(np.int32), _single(weights), groups, thread_count(None)
    )
