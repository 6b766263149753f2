"""Groups the nodes of a trained map into clusters, from what the map stores and with no data.

"connected" merges adjacent groups by Ward's criterion, weighted by hits. Its clusters are regions
of the map, of like size. "density" is made for populations of very unlike size, such as the cells
of a cytometer: see `somics.som.density`.
"""

from collections.abc import Collection

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from somics._core.som import cluster_nodes
from somics.som.density import merge_by_density
from somics.som.lattice import Lattice

GROUPINGS = ("connected", "density")

# "density" prices every pair, so the nodes of a larger map first merge into this many regions.
_MOST_REGIONS = 1024


def group_nodes(
    nodes: np.ndarray,
    hits: np.ndarray,
    means: np.ndarray,
    lattice: Lattice,
    n_clusters: int | None,
    grouping: str,
) -> np.ndarray:
    """Return each node's cluster, in the shape of `hits`. With None, each node is its own.

    `nodes` has a row for each, in the metric's space, and `means` for each that has hits. On a map
    that has seen no row, all nodes count the same. Clusters are numbered by their first nodes.
    """
    if n_clusters is None:
        return np.arange(hits.size, dtype=np.int32).reshape(hits.shape)
    nested = nested_groups(nodes, hits, means, lattice, [n_clusters], grouping)
    return nested[n_clusters].reshape(hits.shape)


def nested_groups(
    nodes: np.ndarray,
    hits: np.ndarray,
    means: np.ndarray,
    lattice: Lattice,
    counts: Collection[int],
    grouping: str,
) -> dict[int, np.ndarray]:
    """Return each node's cluster for several counts. One cluster more splits one in two."""
    sizes = hits.ravel().astype(np.float64) if hits.any() else np.ones(hits.size)
    held, edges = sizes > 0, lattice.edges()
    if max(counts) > (occupied := int(held.sum())):
        raise ValueError(
            f"`n_clusters` is {max(counts)}, but only {occupied} of the map's nodes hold rows"
        )
    if grouping == "connected" or min(counts) > _MOST_REGIONS:
        return {count: cluster_nodes(nodes, sizes, edges, count) for count in counts}

    means = means if hits.any() else nodes
    if occupied > (most := max(_MOST_REGIONS, *counts)):
        regions = cluster_nodes(nodes, sizes, edges, most)
    else:
        regions = np.cumsum(held) - 1
        regions[~held] = cdist(nodes[~held], means).argmin(axis=1)
    totals = np.bincount(regions, sizes)
    centers = np.zeros((len(totals), nodes.shape[1]))
    np.add.at(centers, regions[held], means * (sizes[held] / totals[regions[held]])[:, None])
    steps = zip(
        range(len(totals), min(counts) - 1, -1), merge_by_density(centers, totals), strict=False
    )
    return {
        count: pd.factorize(groups[regions])[0].astype(np.int32)
        for count, groups in steps
        if count in counts
    }
