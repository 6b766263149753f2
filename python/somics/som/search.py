"""The exact winner search over a table."""

from functools import partial

import numpy as np

from somics._core import som
from somics.assignment import UNASSIGNED
from somics.data import Block, Blocks
from somics.data.blocks import row_spans
from somics.data.metric import distances_from_squares, values_of
from somics.som.lattice import Lattice


def search_block(nodes: np.ndarray, block: Block) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's winner and squared distance."""
    return som.find_winners(block.rows, nodes, block.threads)


def find_winners(blocks: Blocks, nodes: np.ndarray) -> np.ndarray:
    """Return the nearest of `nodes`, which are in the metric's space, for each row."""
    return blocks.stack(lambda block: search_block(nodes, block)[0])


def match(blocks: Blocks, nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's winner, and its distance in the table's metric."""
    winners, squares = blocks.gather(partial(search_block, nodes))
    return winners, distances_from_squares(blocks.metric, squares)


def two_best_nodes(
    nodes: np.ndarray, lattice: Lattice, metric: str, hints: np.ndarray | None, block: Block
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Return each row's winner, runner-up and distance, and whether the two nodes lie apart.

    `hints` has a likely winner for each row of the whole table, and changes only the time taken.
    """
    search = partial(som.find_winners, block.rows, nodes, block.threads)
    first, squares = search(hints=None if hints is None else hints[block.span])
    node = np.arange(lattice.nodes, dtype=np.int32)
    beside = np.where((node + 1) % lattice.columns, node + 1, node - 1)
    second = search(hints=beside[first], excluded=first)[0]
    torn = second != UNASSIGNED
    for span in row_spans(len(torn), 1, 1 << 16):  # `touch` makes many temporaries
        torn[span] &= ~lattice.touch(first[span], second[span])
    return first, second, distances_from_squares(metric, squares), torn


def two_best_centers(
    centers: np.ndarray, metric: str, block: Block
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Return each row's nearest centre, the next nearest, its distance and its certainty."""
    first, own = search_block(centers, block)
    second, other = som.find_winners(block.rows, centers, block.threads, excluded=first)
    other[second == UNASSIGNED] = np.inf  # there is only one cluster
    ratio = np.divide(own, other, out=np.ones_like(own), where=other > 0)
    certainty = 1 - (np.sqrt(ratio) if metric == "euclidean" else ratio)
    return first, second, distances_from_squares(metric, own), certainty


def distances_to_nodes(nodes: np.ndarray, metric: str, block: Block) -> np.ndarray:
    """Return the distance from each row to each node."""
    return distances_from_squares(metric, som.squared_distances(block.rows, nodes, block.threads))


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
