"""The grouping by density, with every cost worked out from the points at every step."""

from itertools import combinations

import numpy as np


def merge(points, sizes, count):
    points, shares = points - points.min(axis=0), sizes / sizes.sum()
    points = points / np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-300) ** 0.4
    squares = np.square(points[:, None] - points).sum(axis=2)
    reach = np.sort(squares)[:, 1:6].mean(axis=1)
    near = np.exp(-2 * squares / np.minimum.outer(reach, reach))
    links = shares[:, None] * near / near.sum(axis=1, keepdims=True)
    links += links.T
    groups = [[point] for point in range(len(points))]

    def cost(pair):
        a, b = pair
        first, second = (np.average(points[g], 0, shares[g]) for g in pair)
        size = 1 / (1 / shares[a].sum() + 1 / shares[b].sum())
        scrap = 0.5 / min(len(groups), 80) ** 1.5
        contact = links[np.ix_(a, b)].sum() / min(links[a].sum(), links[b].sum())
        weight = np.sqrt(size / (size + scrap)) / (contact + 0.02) ** 0.4
        return weight * np.square(first - second).sum()

    while len(groups) > count:
        a, b = min(combinations(groups, 2), key=cost)
        groups = [group for group in groups if group not in (a, b)] + [a + b]
    return {frozenset(group) for group in groups}
