"""Numbers that stand for a missing value."""

from collections.abc import Sequence

import numpy as np

from somics.data import Values
from somics.steps.base import Step


class MissingValues(Step):
    """Take some numbers as missing.

    Parameters
    ----------
    values : sequence of float, default (0,)
        Such as -9999, or the 0 that search engines write for a protein that was not quantified.

    Examples
    --------
    >>> MissingValues([-9999]).fit_transform([[1.5, -9999]])
    array([[1.5, nan]])
    """

    def __init__(self, values: Sequence[float] = (0.0,)) -> None:
        self.values = values

    def _fit(self, X: Values) -> None:
        if np.asarray(self.values).dtype.kind not in "iuf" or np.ndim(self.values) != 1:
            raise ValueError(f"values must be a sequence of numbers; got {self.values!r}")

    def _keeps_zeros(self) -> bool:
        return 0 not in self.values

    def _transform(self, X: np.ndarray) -> np.ndarray:
        return np.where(is_among(X, self.values), np.nan, X)


def is_among(X: np.ndarray, numbers: Sequence[float]) -> np.ndarray:
    """Mark the cells that hold one of `numbers`, give or take the last digit of a parser."""
    found = np.zeros(X.shape, bool)
    with np.errstate(over="ignore"):
        for number in numbers:
            low, high = np.sort(number * np.array([1 - 1e-14, 1 + 1e-14])).astype(X.dtype)
            found |= (low <= X) & (high >= X)
    return found
