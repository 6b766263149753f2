"""Merges nodes into populations, which may be large or rare.

Ward's criterion cuts a large population in two before it spares a small one. Here the cost of a
merge is the squared distance between two groups, lowered where they run into each other, and
lowered for a group that is only a scrap. Beyond that, size does not count.
"""

from collections.abc import Iterator

import numpy as np
from scipy.spatial.distance import cdist

# Bright populations are wider than dim ones, so lengths from the dimmest corner take this power.
_COMPRESSION = 0.6
_NEIGHBOURS = 5  # A node's reach is its mean squared distance to so many others.
_CONTACT_POWER = 0.4
_LEAST_CONTACT = 0.02
_SCRAP = 0.5  # Among g groups, one with less than this / g^1.5 of the rows merges cheaply.
_MANY_GROUPS = 80  # Among more groups than this, a scrap is as small as among this many.


def merge_by_density(centers: np.ndarray, sizes: np.ndarray) -> Iterator[np.ndarray]:
    """Merge points of these positive `sizes`, one pair of groups at a time.

    Yields each point's group, as the position of one of its points: first with each on its own,
    and last with all in one.
    """
    groups = np.arange(len(sizes))
    yield groups
    centers, shares = _compressed(centers), sizes / sizes.sum()
    links = _links(centers, shares)
    volumes, alive = links.sum(axis=1), np.ones(len(sizes), bool)
    costs = np.full(links.shape, np.inf)
    stale = groups.copy()

    for left in range(len(sizes), 1, -1):
        others = np.flatnonzero(alive)
        stale = others if left <= _MANY_GROUPS else stale
        pairs = np.ix_(stale, others)
        size = 1 / np.add.outer(1 / shares[stale], 1 / shares[others])
        contact = links[pairs] / np.minimum.outer(volumes[stale], volumes[others])
        costs[pairs] = (
            cdist(centers[stale], centers[others], "sqeuclidean")
            * np.sqrt(size / (size + _SCRAP / min(left, _MANY_GROUPS) ** 1.5))
            / (contact + _LEAST_CONTACT) ** _CONTACT_POWER
        )
        costs[:, stale] = costs[stale].T
        costs[stale, stale] = np.inf

        a, b = divmod(int(costs.argmin()), len(sizes))
        shares[a] += shares[b]
        centers[a] += shares[b] / shares[a] * (centers[b] - centers[a])
        volumes[a] += volumes[b]
        links[a] += links[b]
        links[:, a] += links[:, b]
        costs[b] = costs[:, b] = np.inf
        groups, alive[b], stale = np.where(groups == b, a, groups), False, np.array([a])
        yield groups


def _compressed(centers: np.ndarray) -> np.ndarray:
    raised = centers - centers.min(axis=0)
    raised /= raised.max() or 1  # No cost's rank depends on the unit, and now none can overflow.
    lengths = np.linalg.norm(raised, axis=1, keepdims=True)
    return np.asarray(raised / np.where(lengths > 0, lengths, 1) ** (1 - _COMPRESSION))


def _links(centers: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Spread each point's share over the points within its reach, and add both directions."""
    squares = cdist(centers, centers, "sqeuclidean")
    reach = np.sort(squares)[:, 1 : _NEIGHBOURS + 1].mean(axis=1) + np.finfo(float).eps
    # The shorter reach counts, or a lone point would touch all, just for being far from them.
    nearness = np.exp(-2 * squares / np.minimum.outer(reach, reach))
    spread = nearness * (shares / nearness.sum(axis=1))[:, None]
    return np.asarray(spread + spread.T)
