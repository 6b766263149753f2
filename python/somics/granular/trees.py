"""Trial clusterings by Ward's method, thousands of which choose a number of clusters.

It lowers the same squared error as the estimators do, gives every count from one tree, and has no
starts whose luck would count as doubt. Each result here has an entry for 2 to `most` clusters.
"""

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

RESAMPLED = 0.8  # of the rows


def distances_of(points: np.ndarray) -> np.ndarray:
    """Return the square matrix of Euclidean distances, by one product."""
    products = points @ points.T
    squares = products.diagonal()
    return np.asarray(np.sqrt(np.maximum(squares[:, None] + squares - 2 * products, 0)))


def tree_of(distances: np.ndarray) -> np.ndarray:
    """Return the linkage matrix of a square matrix of distances."""
    return np.asarray(linkage(squareform(distances, checks=False), "ward"))


def log_spread(tree: np.ndarray, most: int) -> np.ndarray:
    """Return the logarithm of the share of the variance that lies within the clusters."""
    within = np.cumsum(tree[:, 2] ** 2)[::-1]
    return np.asarray(np.log(np.maximum(within[1:most] / within[0], np.finfo(float).eps)))


def smaller_halves(tree: np.ndarray, most: int) -> np.ndarray:
    """Return the size of the smaller cluster of the two that each count adds."""
    sizes = np.concatenate([np.ones(len(tree) + 1), tree[:, 3]])
    return np.asarray(sizes[tree[:-most:-1, :2].astype(np.intp)].min(axis=1))


def agreement(distances: np.ndarray, most: int, random: np.random.Generator) -> np.ndarray:
    """Return the adjusted Rand index of two resamples' clusters, on the rows that both have."""
    order, size = random.permutation(len(distances)), round(RESAMPLED * len(distances))
    first, second = (
        cuts(tree_of(distances[rows][:, rows]), most) for rows in (order[:size], order[-size:])
    )
    shared = 2 * size - len(order)
    cells = (np.arange(most - 1)[:, None] * most + first[:, -shared:]) * most + second[:, :shared]
    tables = np.bincount(cells.ravel(), minlength=(most - 1) * most**2).reshape(-1, most, most)
    both, ours, theirs = (
        (sizes * (sizes - 1)).reshape(most - 1, -1).sum(axis=1)
        for sizes in (tables, tables.sum(axis=1), tables.sum(axis=2))
    )
    chance = ours * theirs / (shared * (shared - 1))
    room = (ours + theirs) / 2 - chance
    return np.asarray(np.divide(both - chance, room, out=np.ones(most - 1), where=room > 0))


def cuts(tree: np.ndarray, most: int) -> np.ndarray:
    """Return each row's cluster, below `most`. SciPy's `cut_tree` would take most of the time."""
    rows, children = len(tree) + 1, tree[:, :2].astype(np.intp)
    merges = rows - most
    roots = np.arange(2 * rows - 1)
    roots[children[:merges]] = rows + np.arange(merges)[:, None]
    for _ in range(rows.bit_length()):
        roots = roots[roots]
    nodes, clusters = np.unique(roots[:rows], return_inverse=True)
    numbers, found = dict(zip(nodes.tolist(), range(most), strict=True)), [clusters]
    for node, (kept, gone) in enumerate(children[merges:-1].tolist(), rows + merges):
        numbers[node] = numbers[kept]
        found.append(np.where(found[-1] == numbers[gone], numbers[kept], found[-1]))
    return np.array(found[::-1])
