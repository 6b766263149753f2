"""Certainty without a row's pull on its own centre, by which clusters of noise look sure."""

from dataclasses import replace
from typing import TypedDict

import numpy as np

from somics._core import stats
from somics.assignment import ClusterAssignment
from somics.data import Blocks

_LARGE = 1000  # rows, in a cluster whose centre no single one moves


class Members(TypedDict):
    """The rows that made the centres."""

    hashes: np.ndarray  #: of those in small clusters, by which they are known again
    sizes: np.ndarray  #: of each cluster
    lengths: np.ndarray  #: of the sum of each cluster's rows, if these have length 1


def members_of(blocks: Blocks, assignment: ClusterAssignment, used: np.ndarray) -> Members:
    """Sum up the rows that a fit has `used`."""
    clusters = assignment.clusters[used]
    sizes = np.bincount(clusters)
    return Members(
        hashes=np.unique(_hashes(blocks)[used][sizes[clusters] < _LARGE]),
        sizes=sizes,
        lengths=np.bincount(clusters, 1 - assignment.distances[used]),
    )


def without_own_pull(
    members: Members, blocks: Blocks, assignment: ClusterAssignment
) -> ClusterAssignment:
    """Measure the certainty of each member against the centre of its cluster's other rows."""
    certainty = assignment.certainty.copy()
    if len(members["sizes"]) == 1:
        certainty[assignment.clusters >= 0] = 0
    elif members["hashes"].size:
        rows = np.flatnonzero(np.isin(_hashes(blocks), members["hashes"]))
        clusters, own = assignment.clusters[rows], assignment.distances[rows]
        size, length = members["sizes"][clusters], members["lengths"][clusters]
        with np.errstate(divide="ignore", invalid="ignore"):
            if blocks.metric == "euclidean":
                farther = size / (size - 1)
            else:
                along = length * (1 - own)
                cosine = (along - 1) / np.sqrt(length**2 - 2 * along + 1)
                farther = np.where(own > 0, (1 - cosine) / own, 1)
            lowered = np.fmax(1 - (1 - certainty[rows]) * farther, 0)
        certainty[rows] = np.where(size > 1, lowered, 0)
    return replace(assignment, certainty=certainty)


def _hashes(blocks: Blocks) -> np.ndarray:
    return blocks.stack(lambda block: stats.row_hashes(block.rows, 0, block.threads))
