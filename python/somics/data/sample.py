"""Random rows, chosen and ordered by a hash of their values, and so not by where they stand."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from somics._core import stats
from somics.data.blocks import Block, Blocks
from somics.data.metric import values_of

_HIGHEST = 2**64 - 1


class Lowest(NamedTuple):
    """The different rows of positive weight that have the lowest hashes, in the order of these."""

    hashes: np.ndarray
    items: np.ndarray  #: the rows, normalised, or their positions


def distinct_rows(blocks: Blocks, count: int, seed: int = 0) -> np.ndarray:
    """Return up to `count` different rows that have a value, normalised, in random order."""
    # The rows with no value all hash alike, and may take one place.
    rows = _sample(blocks, count + 1, seed, positions=False)
    return np.asarray(rows[~np.isnan(rows).all(axis=1)][:count])


def distinct_positions(blocks: Blocks, count: int) -> np.ndarray:
    """Return where up to `count` different rows stand, in random order."""
    return _sample(blocks, count, 0, positions=True)


def drawn_rows(blocks: Blocks, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return `distinct_positions`, and the rows there in that order, which is not the table's."""
    drawn = distinct_positions(blocks, count)
    return drawn, blocks.take(np.sort(drawn))[np.argsort(np.argsort(drawn))]


def _sample(blocks: Blocks, count: int, seed: int, positions: bool) -> np.ndarray:
    def draw(limit: int, block: Block) -> Lowest:
        hashes = stats.row_hashes(block.rows, seed, block.threads)
        return _rows_below(limit, block, hashes, count, positions)

    def of_table(limit: int) -> Lowest:
        lowest: Lowest = blocks.reduce(partial(draw, limit), partial(merge_lowest, count))
        return lowest

    return _enough(of_table, count, len(blocks)).items


def lowest_rows(block: Block, hashes: np.ndarray, count: int) -> Lowest:
    """Return up to `count` rows of a block."""
    return _enough(lambda limit: _rows_below(limit, block, hashes, count), count, len(hashes))


def _enough(below: Callable[[int], Lowest], count: int, rows: int) -> Lowest:
    """Hashes are uniform, so unless many rows repeat, the lowest lie in a narrow range."""
    limit = min(_HIGHEST * (2 * count + 20) // rows, _HIGHEST)
    lowest = below(limit)
    return lowest if len(lowest.hashes) == count or limit == _HIGHEST else below(_HIGHEST)


def _rows_below(
    limit: int, block: Block, hashes: np.ndarray, count: int, positions: bool = False
) -> Lowest:
    chosen = np.flatnonzero(hashes <= np.uint64(limit))
    if block.rows.weights is not None:
        chosen = chosen[block.rows.weights[chosen] > 0]
    chosen = chosen[_lowest(hashes[chosen], count)]
    # Adding 0 turns -0, which hashes as 0, into 0.
    items = chosen + block.span.start if positions else values_of(block.rows, chosen) + 0.0
    return Lowest(hashes[chosen], items)


def merge_lowest(count: int, a: Lowest, b: Lowest) -> Lowest:
    """Return the `count` lowest of two sets of rows."""
    hashes, items = map(np.concatenate, zip(a, b, strict=True))
    chosen = _lowest(hashes, count)
    return Lowest(hashes[chosen], items[chosen])


def _lowest(hashes: np.ndarray, count: int) -> np.ndarray:
    return np.unique(hashes, return_index=True)[1][:count]


def fingerprint(blocks: Blocks) -> int:
    """Return a hash of the table's rows and their weights that does not depend on their order."""
    unit = 1 if blocks.weights is None else blocks.weights.unit

    def total(block: Block) -> int:
        return hash_total(block, stats.row_hashes(block.rows, 0, block.threads), unit)

    return sum(blocks.map(total)) % 2**64


def hash_total(block: Block, hashes: np.ndarray, unit: float) -> int:
    """Return a block's part of the `fingerprint`. `unit` is that of the weights."""
    if block.rows.weights is not None:
        weights = stats.Rows(block.rows.weights[:, None] * unit)
        hashes = hashes * (stats.row_hashes(weights, 0, 1) | 1)
    return int(hashes.sum())
