"""The first groups: the basins of a map of the pieces."""

import math

import numpy as np

from somics.binning.axes import Space
from somics.som.batch import BatchSOM

_PIECES_PER_NODE = 5
# Past these sizes, time would grow faster than the assembly. Splitting finds what the map lacks.
_MOST_NODES = 4096
_MOST_PIECES = 100_000
_EPOCHS = 12
_SMOOTHING = 0.15  # a neighbour's weight, beside 1 for the node itself


def fit_map(space: Space) -> BatchSOM:
    """Map the pieces, so that a genome's territory grows with its size."""
    pieces = space.piece_values[:: 1 + len(space.owners) // _MOST_PIECES]
    nodes = min(len(pieces) / _PIECES_PER_NODE, 16 * math.sqrt(len(pieces)), _MOST_NODES)
    rows = max(2, round(math.sqrt(nodes / 1.5)))
    return BatchSOM((rows, max(2, round(nodes / rows))), epochs=_EPOCHS).fit(pieces)


def basins(som: BatchSOM) -> np.ndarray:
    """Return the node at which each node comes to rest, if it slides down the smoothed U-matrix."""
    edges, heights = som.lattice.edges(), som.u_matrix().ravel()
    nodes = np.arange(len(heights))
    start, end = np.vstack([edges, edges[:, ::-1], np.column_stack([nodes, nodes])]).T
    weights = np.where(start == end, 1, _SMOOTHING)
    heights = np.bincount(start, weights * heights[end]) / np.bincount(start, weights)
    order = np.lexsort((end, heights[end], start))
    lowest = end[order][np.searchsorted(start[order], nodes)]
    while not np.array_equal(further := lowest[lowest], lowest):
        lowest = further
    return np.asarray(lowest)
