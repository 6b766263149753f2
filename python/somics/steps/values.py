"""Steps that treat every value alike."""

import math

import numpy as np

from somics._options import check_real
from somics.data import Values
from somics.steps.base import Step


class Log2(Step):
    """Take `log2(max(x, floor) + offset)`.

    The default suits raw intensities, which can be 0 or negative after background correction.
    Use `Log2(floor=0, offset=1)` for counts.
    """

    def __init__(self, floor: float = 1.0, offset: float = 0.0) -> None:
        self.floor = floor
        self.offset = offset

    def _fit(self, X: Values) -> None:
        offset = check_real("offset", self.offset, 0)
        check_real("floor", self.floor, 0, above=offset == 0)

    def _keeps_zeros(self) -> bool:
        return self.floor + self.offset == 1

    def _transform(self, X: np.ndarray) -> np.ndarray:
        values: np.ndarray = np.maximum(X, self.floor, dtype=np.float64)
        values += self.offset
        np.log2(values, out=values)
        return values


class Arcsinh(Step):
    """Take `arcsinh(x / cofactor)`: linear near 0, and a logarithm far from it on either side.

    The usual cofactors are 150 for flow cytometry and 5 for mass cytometry.
    """

    def __init__(self, cofactor: float = 150.0) -> None:
        self.cofactor = cofactor

    def _fit(self, X: Values) -> None:
        check_real("cofactor", self.cofactor, 0, above=True)

    def _keeps_zeros(self) -> bool:
        return True

    def _transform(self, X: np.ndarray) -> np.ndarray:
        return np.asarray(np.arcsinh(X / self.cofactor))


class MissingAbove(Step):
    """Take every value above `limit` as missing. SimpleSOM does so at 10,000."""

    def __init__(self, limit: float = 10_000.0) -> None:
        self.limit = limit

    def _fit(self, X: Values) -> None:
        check_real("limit", self.limit, -math.inf)

    def _keeps_zeros(self) -> bool:
        return self.limit >= 0

    def _transform(self, X: np.ndarray) -> np.ndarray:
        return np.where(np.float64(self.limit) < X, np.nan, X)
