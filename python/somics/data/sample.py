"""Random rows, chosen and ordered by a hash of their values, and so not by where they stand."""

from typing import NamedTuple

import numpy as np

from somics._core import stats
from somics.data.blocks import Block, Blocks
from somics.data.metric import values_of


class _Sample(NamedTuple):
    hashes: np.ndarray
    items: np.ndarray  # the rows, or their positions
    rows_seen: int


def distinct_rows(blocks: Blocks, count: int, seed: int = 0) -> np.ndarray:
    """Return up to `count` different rows that have a value, normalised, in random order."""
    # The rows with no value all hash alike, and may take one place.
    rows = _sample(blocks, count + 1, seed, positions=False)
    return np.asarray(rows[~np.isnan(rows).all(axis=1)][:count])


def distinct_positions(blocks: Blocks, count: int) -> np.ndarray:
    """Return where up to `count` different rows stand, in random order."""
    return _sample(blocks, count, 0, positions=True)


def _sample(blocks: Blocks, count: int, seed: int, positions: bool) -> np.ndarray:
    def lowest(hashes: np.ndarray) -> np.ndarray:
        return np.unique(hashes, return_index=True)[1][:count]

    def draw(block: Block) -> _Sample:
        hashes = stats.row_hashes(block.rows, seed, block.threads)
        if block.rows.weights is None:
            chosen = lowest(hashes)
        else:
            counted = np.flatnonzero(block.rows.weights)
            chosen = counted[lowest(hashes[counted])]
        items = chosen if positions else values_of(block.rows, chosen) + 0.0  # -0.0 hashes as 0.0
        return _Sample(hashes[chosen], items, len(hashes))

    def merge(a: _Sample, b: _Sample) -> _Sample:
        hashes = np.concatenate([a.hashes, b.hashes])
        items = np.concatenate([a.items, b.items + a.rows_seen if positions else b.items])
        chosen = lowest(hashes)
        return _Sample(hashes[chosen], items[chosen], a.rows_seen + b.rows_seen)

    return blocks.reduce(draw, merge).items


def fingerprint(blocks: Blocks) -> int:
    """Return a hash of the table's rows and their weights that does not depend on their order."""
    unit = 1 if blocks.weights is None else blocks.weights.unit

    def total(block: Block) -> int:
        hashes = stats.row_hashes(block.rows, 0, block.threads)
        if block.rows.weights is not None:
            hashes *= stats.row_hashes(stats.Rows(block.rows.weights[:, None] * unit), 0, 1) | 1
        return int(hashes.sum())

    return sum(blocks.map(total)) % 2**64
