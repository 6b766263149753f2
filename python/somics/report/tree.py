"""The minimum spanning tree of a map's nodes, laid out in the plane."""

from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import breadth_first_order, minimum_spanning_tree, shortest_path
from scipy.spatial.distance import cdist

from somics.som.base import BaseSOM

MOST_NODES = 1000  # The layout weighs every pair.
_ROUNDS = 60


class Tree(NamedTuple):
    """The `nodes` that hold rows, where each lies, and the position of each one's parent."""

    nodes: np.ndarray
    places: np.ndarray
    parents: np.ndarray


def spanning_tree(som: BaseSOM) -> Tree:
    """Join the nodes' member means. Distances in the picture follow those along the tree."""
    nodes = np.flatnonzero(som.hits_)
    if len(nodes) < 2:
        return Tree(nodes, np.zeros((len(nodes), 2)), np.zeros(len(nodes), np.intp))
    distances = cdist(som.member_means_, som.member_means_)
    # Roots leave room in the crowded populations. To SciPy, a length of 0 is no edge.
    edges = minimum_spanning_tree(np.sqrt(distances / (distances.max() or 1)) + 0.01)
    along = shortest_path(edges, directed=False)
    root = int(along.max(axis=1).argmin())
    order, parents = breadth_first_order(edges, root, directed=False)
    parents[root] = root
    places = _relaxed(_fanned(order, parents, along), along)
    places -= places.mean(axis=0)
    return Tree(nodes, places @ np.linalg.svd(places, full_matrices=False)[2].T, parents)


def _fanned(order: np.ndarray, parents: np.ndarray, along: np.ndarray) -> np.ndarray:
    """Give each branch a share of the circle by its size, so that no edges cross."""
    sizes = np.ones(len(order))
    for node in order[:0:-1]:
        sizes[parents[node]] += sizes[node]
    starts, places = np.zeros(len(order)), np.zeros(len(order), complex)
    for node in order[1:]:
        parent = parents[node]
        starts[node] = starts[parent]
        starts[parent] += sizes[node]
        turn = (starts[node] + sizes[node] / 2) / len(order)
        places[node] = places[parent] + along[node, parent] * np.exp(2j * np.pi * turn)
    return np.column_stack([places.real, places.imag])


def _relaxed(places: np.ndarray, along: np.ndarray) -> np.ndarray:
    """Lower Kamada and Kawai's stress by majorization."""
    weights = np.divide(1, along**2, out=np.zeros_like(along), where=along > 0)
    inverse = np.linalg.inv(np.diag(weights.sum(axis=1)) - weights + 1)
    for _ in range(_ROUNDS):
        pulls = weights * along / np.maximum(cdist(places, places), 1e-9)
        places = inverse @ (pulls.sum(axis=1)[:, None] * places - pulls @ places)
    return places
