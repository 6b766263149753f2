"""The exact winner search over a table, and the error measures that rest on it."""

from functools import partial

import numpy as np

from somics._core import som, stats
from somics.data import Block, Blocks
from somics.data.metric import distances_from_squares, values_of
from somics.data.sums import EXACT_SUM_UNIT
from somics.som.lattice import Lattice

UNASSIGNED = -1


def search_block(nodes: np.ndarray, block: Block) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's winner and squared distance. The winners speed up the next search."""
    hints = block.memo.get("winners")
    winners, squares = som.find_winners(block.rows, nodes, block.threads, hints=hints)
    block.memo["winners"] = winners
    return winners, squares


def find_winners(blocks: Blocks, nodes: np.ndarray) -> np.ndarray:
    """Return the nearest of `nodes`, which are in the metric's space, for each row."""
    return blocks.stack(lambda block: search_block(nodes, block)[0])


def match(blocks: Blocks, nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's winner, and its distance in the table's metric."""
    winners, squares = zip(*blocks.map(partial(search_block, nodes)), strict=True)
    return np.concatenate(winners), distances_from_squares(blocks.metric, np.concatenate(squares))


def quantization_error(blocks: Blocks, nodes: np.ndarray) -> float:
    """Return the mean distance to the winner over the assigned rows."""
    metric = blocks.metric

    def total_and_count(block: Block) -> tuple[int, int]:
        winners, squares = search_block(nodes, block)
        total = stats.exact_sum(distances_from_squares(metric, squares))
        return total, int(np.count_nonzero(winners != UNASSIGNED)) * EXACT_SUM_UNIT

    return _ratio(blocks.map(total_and_count))


def topographic_error(blocks: Blocks, nodes: np.ndarray, lattice: Lattice) -> float:
    """Return the share of the assigned rows whose two best nodes do not touch."""
    node = np.arange(lattice.nodes, dtype=np.int32)
    beside = np.where((node + 1) % lattice.columns, node + 1, node - 1)

    def torn_and_count(block: Block) -> tuple[int, int]:
        first = search_block(nodes, block)[0]
        second, _ = som.find_winners(
            block.rows, nodes, block.threads, hints=beside[first], excluded=first
        )
        torn = (second != UNASSIGNED) & ~lattice.touch(first, second)
        return int(np.count_nonzero(torn)), int(np.count_nonzero(first != UNASSIGNED))

    return _ratio(blocks.map(torn_and_count))


def _ratio(parts: list[tuple[int, int]]) -> float:
    total, count = map(sum, zip(*parts, strict=True))
    return total / count if count else float("nan")


def impute_block(nodes: np.ndarray, metric: str, block: Block) -> np.ndarray:
    """Return the block with each missing value taken from its row's winner."""
    filled = block.rows.values.copy()
    winners = search_block(nodes, block)[0]
    which = np.flatnonzero(np.isnan(filled).any(axis=1) & (winners != UNASSIGNED))
    rows, guesses = filled[which], nodes[winners[which]]
    gaps = np.isnan(rows)
    if block.rows.scaling is not None:
        # Bring the winner to the row's own level and size, as seen on the observed features.
        seen = np.where(gaps, np.nan, guesses)
        if metric == "correlation":
            level = np.nanmean(seen, axis=1, keepdims=True)
            guesses, seen = guesses - level, seen - level
        own = np.nansum(values_of(block.rows, which) ** 2, axis=1, keepdims=True)
        size = np.nansum(seen**2, axis=1, keepdims=True)
        stretch = np.sqrt(np.divide(own, size, out=np.ones_like(own), where=size > 0))
        offset, scale = np.hsplit(block.rows.scaling[which], 2)
        guesses = offset + guesses * stretch / scale
    filled[which] = np.where(gaps, guesses, rows)
    return filled
