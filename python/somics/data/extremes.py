"""Values so far beyond all others that they would swamp every sum, such as 3.4e38 for "no reading".

A value is extreme if its magnitude is over 1,000 times that of all its feature's other values, the
extreme ones aside, and of the large values of nine features in ten. A feature can have 8 different
ones, or in a small table 2, in at most one row of 20. So a long tail, a feature in other units, a
rare feature and a rare population are all left alone.
"""

import warnings
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from somics.data.blocks import Block, Blocks
from somics.data.extent import Extent, measure_extent
from somics.data.gate import TableLike, validate_blocks
from somics.data.weights import RowWeights

_GAP = 1000
_MOST_SHARE = 0.05


class Extremes(NamedTuple):
    """The extreme cells of a table, in the order of reading."""

    rows: np.ndarray
    features: np.ndarray
    values: np.ndarray


def extreme_cells(X: TableLike) -> Extremes:
    """Find the values of `X` that are over 1,000 times as large as the rest.

    All rows are read, once if there is no such value. Their order does not change the answer.

    Returns
    -------
    rows, features, values : ndarray of shape (cells,)
        Each one's position, counted from 0, and its value.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(100, 3))
    >>> X[7, 2] = 3.4e38
    >>> rows, features, _ = extreme_cells(X)
    >>> rows.tolist(), features.tolist()
    ([7], [2])
    """
    blocks = validate_blocks(None, X).uncut()
    return find_extremes(blocks, measure_extent(blocks))


def find_extremes(blocks: Blocks, extent: Extent) -> Extremes:
    """Return the extreme cells, given the first pass. Normalised rows have none."""
    limits = _limits(extent.largest) if blocks.metric == "euclidean" else None
    most = max(_MOST_SHARE * len(blocks), min(len(blocks) // 4, 2))  # cells of one feature
    if limits is None:
        return Extremes(np.empty(0, np.intp), np.empty(0, np.intp), np.empty(0))
    suspects = np.flatnonzero(np.isfinite(limits))

    def cells(block: Block) -> Extremes:
        values = block.rows.values[:, suspects]
        beyond = np.abs(values) >= limits[suspects]
        if block.rows.weights is not None:
            beyond[block.rows.weights == 0] = False
        rows, columns = np.nonzero(beyond)
        return Extremes(rows + block.span.start, suspects[columns], values[beyond])

    found = Extremes(*map(np.concatenate, zip(*blocks.cut().map(cells), strict=True)))
    rare = np.bincount(found.features)[found.features] <= most
    return Extremes(*(array[rare] for array in found))


def as_missing(blocks: Blocks, extremes: Extremes) -> Blocks:
    """Return the table with these of its cells missing. It is computed as it is read."""
    limits = np.full(blocks.shape[1], np.inf)
    np.minimum.at(limits, extremes.features, np.abs(extremes.values))
    return blocks.cut().then(
        lambda rows: np.where(np.abs(rows) < limits, rows, np.nan), len(limits)
    )


def without_extreme_rows(blocks: Blocks, extent: Extent) -> Blocks:
    """Give weight 0 to each row with an extreme value, and warn. With none, return `blocks`."""
    rows, features, values = find_extremes(blocks, extent)
    if not len(rows):
        return blocks
    given, left_out = blocks.weights, np.unique(rows)
    weights = np.ones(len(blocks)) if given is None else given.units * given.unit
    if len(left_out) >= np.count_nonzero(weights) / 2:  # then such values are the rule
        return blocks
    warnings.warn(
        f"X[{rows[0]}, {features[0]}] is {values[0]:.3g}, over {_GAP:,} times the other values;"
        f" rows with such a value ({len(left_out):,}) get a label but take no part in the fit",
        stacklevel=2,
    )
    weights[left_out] = 0
    return replace(blocks, weights=RowWeights.of(weights))


def _limits(largest: np.ndarray) -> np.ndarray | None:
    """Return each feature's least magnitude above a gap, or infinity; None if none has one."""
    ordinary = largest[0]
    for rank in largest[1:]:
        ordinary = np.where(rank > 0, rank, ordinary)
    ordinary = ordinary[ordinary > 0]
    if not len(ordinary) or largest[0].max() <= _GAP * ordinary.min():
        return None
    usual = np.quantile(ordinary, 0.9, method="lower")
    above_gap = largest[:-1] > _GAP * np.maximum(largest[1:], usual)
    return np.where(above_gap, largest[:-1], np.inf).min(axis=0) if above_gap.any() else None
