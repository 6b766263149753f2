"""The first pass over a table: how far each feature's values reach."""

from functools import partial
from typing import NamedTuple

import numpy as np

from somics._core import stats
from somics.data.blocks import Block, Blocks


class Extent(NamedTuple):
    """What the rows of positive weight hold."""

    low: np.ndarray  #: per feature; infinity if it has no value
    high: np.ndarray
    largest: np.ndarray  #: (ranks, features): the greatest different magnitudes, then zeros
    observed: int  #: the rows that have a value, in the units of their weights
    missing: bool


def measure_extent(blocks: Blocks) -> Extent:
    """Return the extent of a table, in one pass."""
    return blocks.reduce(partial(block_extent, len(blocks)), merge_extents)


def block_extent(table_rows: int, block: Block) -> Extent:
    """Return the extent of one block of a table that has this many rows."""
    ranks = min(max(table_rows // 32, 3), 9)
    return Extent(*stats.extent(block.rows, ranks, block.threads))


def merge_extents(a: Extent, b: Extent) -> Extent:
    """Return the extent of two sets of rows together."""
    both = stats.Rows(np.vstack([a.largest, b.largest]))
    return Extent(
        np.minimum(a.low, b.low),
        np.maximum(a.high, b.high),
        stats.extent(both, len(a.largest), 1)[2],
        a.observed + b.observed,
        a.missing or b.missing,
    )
