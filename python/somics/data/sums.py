"""Means and covariances in fixed point, so the same to the bit however the rows are arranged.

Each term is rounded to an integer, and integers add exactly. With n rows a term has
min(50, 62 - bits(n)) bits for the feature's range: 50 up to 4,095 rows, 42 for a million.
Where rows have weights, these are whole numbers of that many bits, and the values are scaled to 1.
"""

import operator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from somics._core import stats
from somics.data.blocks import Blocks
from somics.data.extent import Extent, measure_extent
from somics.data.extremes import as_missing, find_extremes
from somics.data.gate import validate_blocks
from somics.data.weights import term_bits

# `stats.exact_sum` counts in units of the smallest float64.
EXACT_SUM_UNIT = 2**1074


class FixedPoint(NamedTuple):
    """Feature j is summed as the integer nearest to (value - centre[j]) * scale[j]."""

    center: np.ndarray
    scale: np.ndarray


class Ranges:
    """The ranges that a first pass finds in a table, and the sums that they make possible.

    Attributes
    ----------
    extent : Extent
        What that pass found. It is not made again if this is given.
    low, high : ndarray of shape (features,)
        Each feature's range; both are 0 for a feature with no value.
    observed_rows : float
        The rows that have a value, or the sum of their weights.
    count : float
        The rows that the table stands for, which decides between methods.
    unit : float
        The rows that 1 stands for in a count from the kernels.
    missing : bool
        Whether any value is missing.
    """

    def __init__(self, blocks: Blocks, extent: Extent | None = None) -> None:
        self.blocks = blocks
        self.extent = extent or measure_extent(blocks)
        low, high, _, observed, self.missing = self.extent
        self.low, self.high = np.where(low > high, 0, low), np.where(low > high, 0, high)
        weights = blocks.weights
        self.unit = 1 if weights is None else weights.unit
        self.observed_rows = observed * self.unit
        self.count = len(blocks) if weights is None else weights.total
        self._bits = term_bits(observed) if weights is None else 0

    def _fixed_point(self, center: np.ndarray, bits: int) -> FixedPoint:
        _, exponent = np.frexp(np.maximum(self.high - center, center - self.low))
        return FixedPoint(center, np.ldexp(1.0, np.minimum(bits - exponent, 1000)))

    @cached_property
    def for_values(self) -> FixedPoint:
        """The fixed point for sums of values."""
        return self._fixed_point((self.low + self.high) / 2, self._bits)

    @cached_property
    def _for_products(self) -> FixedPoint:
        return self._fixed_point(self.mean, self._bits // 2)

    def _totals(self, fixed: FixedPoint, squared: bool) -> tuple[np.ndarray, np.ndarray]:
        """Return each feature's sum and count."""
        missing, features = self.missing, self.blocks.shape[1]
        totals = self.blocks.reduce(
            lambda block: stats.column_sums(block.rows, *fixed, missing, squared, block.threads),
            operator.add,
        )
        return totals[:features], totals[features:]

    @cached_property
    def _sums_and_counts(self) -> tuple[np.ndarray, np.ndarray]:
        return self._totals(self.for_values, squared=False)

    @property
    def features_with_gaps(self) -> np.ndarray:
        """The positions of the features that some row lacks, rows with no value aside."""
        if not self.missing:
            return np.empty(0, np.intp)
        return np.flatnonzero(self._sums_and_counts[1] < self.extent.observed)

    @cached_property
    def mean(self) -> np.ndarray:
        """Each feature's mean over its observed values, or 0 if it has none."""
        center, scale = self.for_values
        sums, counts = self._sums_and_counts
        return np.asarray(center + sums / np.maximum(counts, 1) / scale)

    def counts_and_variances(self) -> tuple[np.ndarray, np.ndarray]:
        """Return each feature's count of values and their population variance."""
        scale = self._for_products.scale
        squares, counts = self._totals(self._for_products, squared=True)
        variances = squares / np.maximum(counts, 1) / scale / scale
        return counts * self.unit + np.zeros_like(squares), variances

    def covariance(self) -> np.ndarray:
        """Return the sample covariance, with each missing value at its feature's mean."""
        fixed = self._for_products
        products = self.blocks.reduce(
            lambda block: stats.product_sums(block.rows, *fixed, block.threads), operator.add
        )
        degrees = max(1, self.observed_rows - 1) / self.unit
        return np.asarray(products / degrees / fixed.scale / fixed.scale[:, None])


def ordinary_ranges(blocks: Blocks) -> Ranges:
    """Return the ranges of the table in which each extreme value is missing."""
    ranges = Ranges(blocks)
    extremes = find_extremes(blocks, ranges.extent)
    return Ranges(as_missing(blocks, extremes)) if len(extremes.rows) else ranges


def column_moments(X: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each column's count, mean and population variance; NaN for a column with no value.

    An extreme value counts as missing; see `extreme_cells`.
    """
    ranges = ordinary_ranges(validate_blocks(None, X).uncut())
    count, variance = ranges.counts_and_variances()
    return count, np.where(count > 0, ranges.mean, np.nan), np.where(count > 0, variance, np.nan)
