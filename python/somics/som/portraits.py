"""Portraits of samples on a map of genes, and the spots that are high in them.

The ideas are oposSOM's (Wirth et al. 2011); the rule for a spot's extent is our own.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from somics.som.lattice import Lattice

MAX_SPOTS = 24
MIN_GENES = 10
_NEIGHBOR_WEIGHT = 0.25  # steadies a node with few genes, and fills an empty one
_LOWEST_PEAK = 0.25  # as a share of the highest
_LOWEST_SLOPE = 0.5  # a spot ends at this share of its peak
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
    """Return each node's spot, or -1. Spots are numbered from the highest peak down.

    `levels` are portraits, as (nodes, groups), and `hits` the number of genes on each node. A peak
    is a node that no neighbour exceeds in the portrait in which it is highest. Its spot is the
    connected region of free nodes that have half its height there, and a profile like its own.
    """
    levels, adjacency = np.nan_to_num(levels), _adjacency(lattice)
    tops, heights = levels.argmax(axis=1), levels.max(axis=1)
    shapes = levels - levels.mean(axis=1, keepdims=True)
    shapes /= np.maximum(np.linalg.norm(shapes, axis=1, keepdims=True), np.finfo(float).tiny)

    node, neighbor = adjacency.nonzero()
    peaks = (hits > 0) & (heights > _LOWEST_PEAK * heights.max())
    peaks[node[levels[neighbor, tops[node]] > heights[node]]] = False

    spots, count = np.full(lattice.nodes, -1), 0
    for peak in sorted(np.flatnonzero(peaks), key=lambda peak: -heights[peak]):
        if spots[peak] >= 0:
            continue
        high = levels[:, tops[peak]] >= _LOWEST_SLOPE * heights[peak]
        alike = shapes @ shapes[peak] >= _LEAST_CORRELATION
        free = np.union1d(np.flatnonzero(high & alike & (spots < 0)), [peak])
        regions = connected_components(adjacency[free][:, free], directed=False)[1]
        region = free[regions == regions[free.searchsorted(peak)]]
        if hits[region].sum() >= MIN_GENES and count < MAX_SPOTS:
            spots[region] = count
            count += 1
    return spots


def _adjacency(lattice: Lattice) -> sparse.csr_array:
    first, second = lattice.edges().T
    upper = sparse.csr_array((np.ones(len(first)), (first, second)), (lattice.nodes,) * 2)
    return sparse.csr_array(upper + upper.T)
