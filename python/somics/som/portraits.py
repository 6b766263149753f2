"""Portraits of samples on a map of genes, and the spots that are high in them.

The ideas are oposSOM's (Wirth et al. 2011); the rule for a spot's extent is our own.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from somics.som.lattice import Lattice

MAX_SPOTS = 15
MIN_GENES = 10
_NEIGHBOR_WEIGHT = 0.25  # steadies a node with few genes, and fills an empty one
_LOWEST_PEAK = 0.2  # as a share of the highest
# As shares of a peak: how low a dip must go, and where its spot ends.
_DIP, _EDGE = 0.7, 1 / 3
_LEAST_CORRELATION = 0.7


def portraits(centered: np.ndarray, winners: np.ndarray, lattice: Lattice) -> np.ndarray:
    """Return each node's mean value in each sample, as (nodes, samples), or NaN if it has none.

    `centered` has a row per gene, less its mean, and `winners` each gene's node or -1. The genes
    of the adjacent nodes count too, a quarter as much as a node's own.
    """
    placed = np.flatnonzero(winners >= 0)
    members = sparse.csr_array(
        (np.ones(len(placed)), (winners[placed], placed)), (lattice.nodes, len(winners))
    )
    weights = sparse.eye_array(lattice.nodes) + _NEIGHBOR_WEIGHT * _adjacency(lattice)
    sums = weights @ (members @ np.nan_to_num(centered))
    counts = weights @ (members @ ~np.isnan(centered))
    return np.asarray(sums / np.where(counts > 0, counts, np.nan))


def find_spots(levels: np.ndarray, hits: np.ndarray, lattice: Lattice) -> np.ndarray:
    """Return each node's spot, or -1. Spots are numbered from the one that holds most variance.

    `levels` are portraits, as (nodes, groups), and `hits` the number of genes on each node. A node
    is a peak if, in the portrait in which it is highest, a dip parts it from any higher node. Its
    spot is the connected region of free nodes that are high there and have a profile like its own.
    """
    levels, adjacency = np.nan_to_num(levels), _adjacency(lattice)
    tops, heights = levels.argmax(axis=1), levels.max(axis=1)
    shapes = levels - levels.mean(axis=1, keepdims=True)
    swings = np.linalg.norm(shapes, axis=1)
    shapes /= np.maximum(swings, np.finfo(float).tiny)[:, None]

    def region(peak: int, allowed: np.ndarray) -> np.ndarray:
        nodes = np.union1d(np.flatnonzero(allowed), [peak])
        parts = connected_components(adjacency[nodes][:, nodes], directed=False)[1]
        return np.asarray(nodes[parts == parts[nodes.searchsorted(peak)]])

    node, neighbor = adjacency.nonzero()
    peaks = (hits > 0) & (heights > _LOWEST_PEAK * heights.max())
    peaks[node[levels[neighbor, tops[node]] > heights[node]]] = False

    spots, count = np.full(lattice.nodes, -1), 0
    for peak in sorted(np.flatnonzero(peaks).tolist(), key=lambda peak: -heights[peak]):
        shares = levels[:, tops[peak]] / heights[peak]
        alike = shapes @ shapes[peak] >= _LEAST_CORRELATION
        if spots[peak] >= 0 or shares[region(peak, alike & (shares >= _DIP))].max() > 1:
            continue
        spot = region(peak, alike & (shares >= _EDGE) & (spots < 0))
        if hits[spot].sum() >= MIN_GENES:
            spots[spot] = count
            count += 1
        if count == MAX_SPOTS:
            break
    variances = np.bincount(spots + 1, hits * swings**2, count + 1)[1:]
    return np.asarray(np.r_[np.argsort(-variances, kind="stable").argsort(), -1][spots])


def _adjacency(lattice: Lattice) -> sparse.csr_array:
    first, second = lattice.edges().T
    upper = sparse.csr_array((np.ones(len(first)), (first, second)), (lattice.nodes,) * 2)
    return sparse.csr_array(upper + upper.T)
