"""Steps that leave rows out. Such a row keeps its place: all its values become missing."""

import math
from dataclasses import replace
from typing import ClassVar

import numpy as np

from somics._options import check_integer, check_real
from somics._text import count_of
from somics.data import Table, Values, as_blocks
from somics.data.blocks import of_each_row
from somics.steps.base import Step
from somics.steps.scaling import row_moments

FEW = 10  # rows, too few to group


class _RowFilter(Step):
    """Subclasses define `_passes`. A Table's history says how many rows were left out."""

    _left_out: ClassVar[str]

    @property
    def mixes_features(self) -> bool:
        return True

    def _passes(self, X: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _transform(self, X: np.ndarray) -> np.ndarray:
        return np.where(self._passes(X)[:, None], X, np.nan)

    def _describe(self, table: Table, result: Values) -> Table:
        count = _blank_rows(result) - _blank_rows(table.values)
        said = [f"Left out as {self._left_out}: {count_of(count, 'row')}"] if count else []
        return replace(table, values=result, history=(*table.history, *said))


class ExpressedRows(_RowFilter):
    """Leave out the rows in which no value reaches `least`.

    Examples
    --------
    >>> ExpressedRows(10).fit_transform([[0, 3], [0, 30]])
    array([[nan, nan],
           [ 0., 30.]])
    """

    _left_out = "silent"

    def __init__(self, least: float = 10.0) -> None:
        self.least = least

    def _fit(self, X: Values) -> None:
        check_real("least", self.least, -math.inf)

    def _passes(self, X: np.ndarray) -> np.ndarray:
        return np.asarray((self.least <= X).any(axis=1))


class VariableRows(_RowFilter):
    """Leave out the rows that are flat.

    Parameters
    ----------
    least : float, default 0.2
        The standard deviation that a row must have. If fewer than 10 rows have it, the table has
        no large changes to tell from its small ones, and only constant rows are left out.
    top : int, optional
        Keep this many rows instead: the most variable, and any that tie with the last.

    Attributes
    ----------
    threshold_ : float
        The least standard deviation of a row that is kept.

    Examples
    --------
    >>> VariableRows(top=1).fit_transform([[5, 6], [1, 9]])
    array([[nan, nan],
           [ 1.,  9.]])
    """

    _left_out = "flat"

    def __init__(self, least: float = 0.2, top: int | None = None) -> None:
        self.least = least
        self.top = top

    def _fit(self, X: Values) -> None:
        least = check_real("least", self.least, 0)
        falling = -np.sort(-of_each_row(row_deviations, X))
        if self.top is not None:
            self.threshold_ = float(falling[: check_integer("top", self.top, 1)][-1])
        else:
            self.threshold_ = least if np.count_nonzero(falling >= least) >= FEW else 0.0

    def _describe(self, table: Table, result: Values) -> Table:
        if self.top is None and self.threshold_ < self.least:
            said = f"Next to no row varies by {self.least:g}, so only constant ones count as flat"
            table = replace(table, history=(*table.history, said))
        return super()._describe(table, result)

    def _passes(self, X: np.ndarray) -> np.ndarray:
        deviations = row_deviations(X)
        return np.asarray((deviations >= self.threshold_) & (deviations > 0))


def row_deviations(X: np.ndarray) -> np.ndarray:
    """Return each row's standard deviation; exactly 0 for a row that is constant or empty."""
    varies = np.fmax.reduce(X, axis=1) > np.fmin.reduce(X, axis=1)
    return np.where(varies, np.sqrt(row_moments(X)[1].ravel()), 0)


def _blank_rows(X: Values) -> int:
    return sum(as_blocks(X).map(lambda block: int(np.isnan(block.rows.values).all(axis=1).sum())))
