"""Steps that treat each value on its own, and learn nothing from the table."""

import math
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from somics._options import check_real
from somics.data import Values
from somics.steps.base import Step


class Log2(Step):
    """Take `log2(max(x, floor) + offset)`.

    The default suits raw intensities, which can be 0 or negative after background correction.
    Use `Log2(floor=0, offset=1)` for counts.

    Examples
    --------
    >>> Log2().fit_transform([[-5, 8]]).tolist()
    [[0.0, 3.0]]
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

    Parameters
    ----------
    cofactor : float or sequence of float, default 150
        One for all features, or one for each, where None leaves a feature as it is. Usual values
        are 5 for mass cytometry, 150 for flow cytometry, and thousands for spectral instruments.

    Examples
    --------
    >>> Arcsinh([5, None]).fit_transform([[50.0, 50.0]]).round(1).tolist()
    [[3.0, 50.0]]
    """

    def __init__(self, cofactor: float | Sequence[float | None] = 150.0) -> None:
        self.cofactor = cofactor

    def _fit(self, X: Values) -> None:
        each = np.array(self.cofactor, object)
        if each.shape not in ((), (X.shape[1],)):
            raise ValueError(
                f"`cofactor` must be a number, or one for each of {X.shape[1]} features"
            )
        for cofactor in each.flat:
            if cofactor is not None or not each.ndim:
                check_real("cofactor", cofactor, 0, above=True)

    def _keeps_zeros(self) -> bool:
        return True

    def _transform(self, X: np.ndarray) -> np.ndarray:
        return _arcsinh(X, np.array(self.cofactor, X.dtype))

    def _transform_stored(self, X: sparse.csr_array) -> np.ndarray:
        cofactors = np.array(self.cofactor, X.dtype)
        return _arcsinh(X.data, cofactors[X.indices] if cofactors.ndim else cofactors)


def _arcsinh(X: np.ndarray, cofactors: np.ndarray) -> np.ndarray:
    values: np.ndarray = X / cofactors
    np.arcsinh(values, out=values)
    return np.where(kept, X, values) if (kept := np.isnan(cofactors)).any() else values


class MissingAbove(Step):
    """Take every value above `limit` as missing. SimpleSOM does so at 10,000.

    Examples
    --------
    >>> MissingAbove(100).fit_transform([[5, 999]]).tolist()
    [[5.0, nan]]
    """

    def __init__(self, limit: float = 10_000.0) -> None:
        self.limit = limit

    def _fit(self, X: Values) -> None:
        check_real("limit", self.limit, -math.inf)

    def _keeps_zeros(self) -> bool:
        return self.limit >= 0

    def _transform(self, X: np.ndarray) -> np.ndarray:
        return np.where(np.float64(self.limit) < X, np.nan, X)
