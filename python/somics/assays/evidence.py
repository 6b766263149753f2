"""Robust statistics of a table: quantiles and shares, which no single cell can move far."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.stats import rankdata

from somics.data import Table

BRIGHT = 100  # no logarithm or ratio is this large
MOST_COLUMNS = 2000
_MOST_ROWS, _LEAST_ROWS, _VALUES = 5000, 200, 1 << 19


def quantiles(X: np.ndarray, shares: Sequence[float]) -> np.ndarray:
    """Return quantiles of each column's observed values, never the lowest or highest of many."""
    ordered = np.sort(X, axis=0)
    last = np.maximum((~np.isnan(X)).sum(axis=0) - 1, 0)
    inner = (last >= 4).astype(int)
    places = np.clip(np.multiply.outer(shares, last).round().astype(int), inner, last - inner)
    return np.take_along_axis(ordered, places, axis=0)


def pooled(values: np.ndarray, shares: Sequence[float]) -> np.ndarray:
    """Do as `quantiles` does, for all values together. With no value they are NaN."""
    return quantiles(np.r_[np.ravel(values), np.nan][:, None], shares)[:, 0]


def median(values: np.ndarray) -> float:
    """Return the median of the observed values, or NaN."""
    return float(pooled(values, [0.5])[0])


@dataclass(frozen=True)
class Evidence:
    """The values of a table, or a random part of a large one."""

    X: np.ndarray
    shape: tuple[int, int]  #: of the whole table

    @classmethod
    def of(cls, table: Table) -> Self:
        """Draw the rows, and in a very wide table the columns, by which a table is judged."""
        rows, features = table.shape
        draw = np.random.default_rng(0).choice
        width = min(features, MOST_COLUMNS)
        height = int(np.clip(_VALUES // max(width, 1), _LEAST_ROWS, _MOST_ROWS))
        if rows > height:
            table = table.take(np.sort(draw(rows, height, replace=False)))
        if features > width:
            table = table.select(np.sort(draw(features, width, replace=False)))
        values = table.array().astype(np.float64)
        return cls(np.where(np.abs(values) < 1e300, values, np.nan), (rows, features))

    @cached_property
    def across(self) -> "Evidence":
        """The same of the transposed table."""
        return Evidence(self.X.T, self.shape[::-1])

    @cached_property
    def observed(self) -> np.ndarray:
        """The values that are not missing."""
        return np.asarray(self.X[~np.isnan(self.X)])

    @cached_property
    def positive(self) -> np.ndarray:
        """The values above 0."""
        return np.asarray(self.observed[self.observed > 0])

    @cached_property
    def ends(self) -> np.ndarray:
        """Each column's 2nd and 98th percentiles."""
        return quantiles(self.X, [0.02, 0.98])

    @cached_property
    def non_negative(self) -> bool:
        """Whether negative values are at most strays."""
        return bool((self.observed < 0).sum() <= max(1, len(self.observed) // 10_000))

    @cached_property
    def whole(self) -> bool:
        """Whether fractions are at most strays."""
        sizes = self.observed[self.observed != 0]
        return bool(np.sum(sizes != sizes.round()) <= max(1, len(sizes) // 200))

    @cached_property
    def zeros(self) -> float:
        """The share of the values that are 0."""
        return float(np.sum(self.observed == 0) / max(len(self.observed), 1))

    @cached_property
    def spread(self) -> float:
        """How many times the columns' ranges differ: in the bulk, or for the widest."""
        ranges = np.diff(self.ends, axis=0)[0]
        if not (ranges := ranges[ranges > 0]).size:
            return 1.0
        low, middle, high = np.quantile(ranges, [0.1, 0.5, 0.9], method="nearest")
        return float(max(high / low, ranges.max() / middle))

    @cached_property
    def long_tailed(self) -> float:
        """The share of columns whose values span orders of magnitude, as abundances do."""
        low, middle, high = quantiles(self.X, [0.02, 0.5, 0.98])
        judged = high > low
        return float(np.mean((high > 3 * np.maximum(middle, -low))[judged])) if judged.any() else 0

    @cached_property
    def agreement(self) -> np.ndarray:
        """Each column's rank correlation with the mean rank of the other columns."""
        # A 0 far below all other values was not measured.
        gap = pooled(self.positive, [0.01])[0] > BRIGHT
        seen = ~np.isnan(self.X) & ~(gap & (self.X == 0))
        ranks = rankdata(np.where(seen, self.X, np.nan), axis=0, nan_policy="omit")
        ranks = np.nan_to_num(ranks / (seen.sum(axis=0) + 1) - 0.5)
        others = (ranks.sum(axis=1, keepdims=True) - ranks) * seen
        norms = np.linalg.norm(ranks, axis=0) * np.linalg.norm(others, axis=0)
        return np.asarray((ranks * others).sum(axis=0) / np.maximum(norms, 1e-9))

    @cached_property
    def columns_agree(self) -> bool:
        """Whether the columns rank the rows alike, as samples do their genes."""
        return median(self.agreement) > 0.6

    @cached_property
    def level_spread(self) -> float:
        """How far the columns' sums lie apart: their interquartile range, in natural logarithms."""
        sums = np.nansum(np.clip(self.X, 0, pooled(self.positive, [0.99])[0]), axis=0)
        return float(np.diff(np.log(pooled(sums[sums > 0], [0.25, 0.75])))[0])
