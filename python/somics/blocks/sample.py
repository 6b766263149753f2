"""Random rows, chosen and ordered by a hash of their values, and so not by where they stand."""

from functools import partial

import numpy as np

from somics._core import stats
from somics._metric import values_of
from somics.blocks.source import Block, Blocks

_Sample = tuple[np.ndarray, np.ndarray]


def distinct_rows(blocks: Blocks, count: int, seed: int = 0) -> np.ndarray:
    """Return up to `count` different rows that have a value, normalised, in random order."""
    spare = count + 1  # the rows with no value all hash alike, and may take one place
    _, rows = blocks.reduce(partial(_sample_block, spare, seed), partial(_merge, spare))
    return np.asarray(rows[~np.isnan(rows).all(axis=1)][:count])


def _lowest(hashes: np.ndarray, count: int) -> np.ndarray:
    return np.unique(hashes, return_index=True)[1][:count]


def _sample_block(count: int, seed: int, block: Block) -> _Sample:
    hashes = stats.row_hashes(block.rows, seed, block.threads)
    chosen = _lowest(hashes, count)
    return hashes[chosen], values_of(block.rows, chosen) + 0.0  # -0.0 hashes as 0.0


def _merge(count: int, a: _Sample, b: _Sample) -> _Sample:
    hashes, rows = (np.concatenate(pair) for pair in zip(a, b, strict=True))
    chosen = _lowest(hashes, count)
    return hashes[chosen], rows[chosen]


def fingerprint(blocks: Blocks) -> int:
    """Return a hash of the table's rows that does not depend on their order."""
    sums = blocks.map(lambda block: int(stats.row_hashes(block.rows, 0, block.threads).sum()))
    return sum(sums) % 2**64
