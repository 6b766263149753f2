"""The rows that each node wins: their totals for a batch epoch, and their means at the end."""

from functools import partial
from typing import NamedTuple

import numpy as np

from somics._core.som import batch_totals
from somics.data import Block, FixedPoint, Ranges


class Totals(NamedTuple):
    """What a pass learns from some rows. Those of two sets of rows add exactly."""

    sums: np.ndarray  #: per node: each feature's sum in fixed point, then one count or one for each
    squares: int  #: the sum of squared distances, in the units of `stats.exact_sum`
    winners: list[np.ndarray]  #: block by block, if asked for


class Members(NamedTuple):
    """Each row's winner, and each node's hits and the mean of its rows."""

    winners: np.ndarray
    hits: np.ndarray
    means: np.ndarray


def node_totals(ranges: Ranges, nodes: np.ndarray, with_winners: bool = False) -> Totals:
    """Find each row's winner and add the row to that node's sums, in one pass."""
    of_block = partial(_block_totals, nodes, ranges.for_values, ranges.missing, with_winners)
    return ranges.blocks.reduce(of_block, _merge)


def find_members(ranges: Ranges, nodes: np.ndarray) -> Members:
    """Assign the rows to `nodes`. Where a node's rows have no value, its weight is the mean."""
    totals, weights = node_totals(ranges, nodes, with_winners=True), ranges.blocks.weights
    winners = np.concatenate(totals.winners)
    hits = np.zeros(len(nodes) + 1, dtype=np.int64)  # the unassigned land in the last place
    np.add.at(hits, winners, 1 if weights is None else weights.units.astype(np.int64))

    sums, counts = np.hsplit(totals.sums, [nodes.shape[1]])
    means = sums / np.maximum(counts, 1)
    means /= ranges.for_values.scale
    means += ranges.for_values.center
    np.copyto(means, nodes, where=counts == 0)
    return Members(winners, hits[:-1] if weights is None else hits[:-1] * weights.unit, means)


def pool(members: Members, hits: np.ndarray, means: np.ndarray) -> Members:
    """Add earlier `hits`, and the `means` of the nodes that had any, to new members."""
    total, held = members.hits + hits, hits > 0
    pooled = members.means.copy()
    pooled[held] = means + (members.hits[held] / total[held])[:, None] * (pooled[held] - means)
    return Members(members.winners, total, pooled)


def _block_totals(
    nodes: np.ndarray, fixed: FixedPoint, missing: bool, with_winners: bool, block: Block
) -> Totals:
    block.memo["winners"], sums, squares = batch_totals(
        block.rows, nodes, block.memo.get("winners"), *fixed, missing, block.threads
    )
    return Totals(sums, squares, [block.memo["winners"]] if with_winners else [])


def _merge(a: Totals, b: Totals) -> Totals:
    return Totals(a.sums + b.sums, a.squares + b.squares, a.winners + b.winners)
