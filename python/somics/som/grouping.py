"""Groups the nodes of a trained map into clusters, from what the map stores and with no data."""

import numpy as np

from somics._core.som import cluster_nodes
from somics.som.lattice import Lattice

GROUPINGS = ("connected",)


def group_nodes(
    nodes: np.ndarray,
    hits: np.ndarray,
    means: np.ndarray,
    lattice: Lattice,
    n_clusters: int | None,
    grouping: str,
) -> np.ndarray:
    """Return each node's cluster, in the shape of `hits`. With None, each node is its own.

    `nodes` has a row for each, in the metric's space. Adjacent groups merge by Ward's criterion,
    weighted by hits. On a map that has seen no row, all nodes count the same.
    """
    if n_clusters is None:
        return np.arange(hits.size, dtype=np.int32).reshape(hits.shape)
    sizes = hits.ravel().astype(np.float64) if hits.any() else np.ones(hits.size)
    if n_clusters > (occupied := np.count_nonzero(sizes)):
        raise ValueError(
            f"`n_clusters` is {n_clusters}, but only {occupied} of the map's nodes hold rows"
        )
    return cluster_nodes(nodes, sizes, lattice.edges(), n_clusters).reshape(hits.shape)
