"""Puts attributes on one scale, so that one radius suits them all."""

import numpy as np
from numpy.typing import NDArray

_LEVELS = np.linspace(0, 1, 129)
_QUARTILES = 4 * _LEVELS


def column_quantiles(X: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return evenly spaced quantiles of the observed values, a row for each column of `X`."""
    last = np.maximum(np.count_nonzero(~np.isnan(X), axis=0) - 1, 0)
    ranks = np.rint(np.outer(last, _LEVELS)).astype(np.intp)
    return np.take_along_axis(np.sort(X.T), ranks, axis=1)


def to_quartiles(X: NDArray[np.float64], quantiles: NDArray[np.float64]) -> NDArray[np.float32]:
    """Turn values into ranks from 0 to 4, where equal values take their middle rank.

    Past the ends the scale runs on in a straight line, so that a far row is nobody's neighbour.
    """
    ranks, tied = np.empty(X.shape), (quantiles[:, 1:] == quantiles[:, :-1]).any(axis=1)
    for column, knots in enumerate(quantiles):
        values = X[:, column]
        ranks[:, column] = np.interp(values, knots, _QUARTILES)
        if tied[column]:  # that was the highest rank of equal values
            lowest = 4 - np.interp(-values, -knots[::-1], _QUARTILES)
            ranks[:, column] = (lowest + ranks[:, column]) / 2
    low, high = quantiles[:, 0], quantiles[:, -1]
    with np.errstate(over="ignore"):
        beyond = (X - np.clip(X, low, high)) / np.where(high > low, high - low, 1)
    return (ranks + 4 * np.clip(beyond, -2, 2)).astype(np.float32)


def to_offsets(X: NDArray[np.float64], quantiles: NDArray[np.float64]) -> NDArray[np.float32]:
    """Keep the units, but subtract the medians, which would use up float32's digits."""
    offsets = X - quantiles[:, len(_LEVELS) // 2]
    return np.clip(offsets, -1e30, 1e30).astype(np.float32)
