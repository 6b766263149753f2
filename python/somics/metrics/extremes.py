"""The closest pair of rows across clusters and the farthest pair within one, for Dunn's index.

Geometric bounds rule out most rows. The rest are screened in tiles by a float32 matrix product,
and only pairs that could set a record are measured in float64. So the results are exact, and do
not depend on the BLAS or its threads.
"""

from itertools import combinations
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

Floats: TypeAlias = NDArray[np.float64]

_TILE = 768
_BUNDLES = 8
_ROUNDING = 1e-9  # the relative room that a float64 bound leaves for its own error


def largest_diameter(groups: list[Floats], centers: Floats) -> float:
    """The greatest distance between two rows of one group."""
    radii = [cdist(rows, center[None])[:, 0] for rows, center in zip(groups, centers, strict=True)]
    best = max(
        cdist(rows, rows[None, radius.argmax()]).max()
        for rows, radius in zip(groups, radii, strict=True)
    )
    for rows, radius, center in zip(groups, radii, centers, strict=True):
        # Two rows are no farther apart than their radii add up to, so start from the outside.
        order = np.argsort(-radius)
        radius = radius[order] * (1 + _ROUNDING)
        if 2 * radius[0] <= best:
            continue
        outer = _Screen(rows[order[radius + radius[0] > best]], center, radius[0])
        for first in range(0, len(outer.rows), _TILE):
            for second in range(first, len(outer.rows), _TILE):
                if radius[first] + radius[second] > best:
                    best = outer.record(first, outer, second, best, sign=-1)
    return float(best)


def smallest_separation(groups: list[Floats], best: float = np.inf) -> float:
    """The least distance between rows of two groups, if it is below `best`."""
    if len(groups) > _BUNDLES and sum(map(len, groups)) < _TILE * len(groups):
        # Many small groups make too many pairs: search within bundles of them, then between.
        size = -(-len(groups) // _BUNDLES)
        bundles = [groups[first : first + size] for first in range(0, len(groups), size)]
        for bundle in bundles:
            best = smallest_separation(bundle, best)
        groups = [np.concatenate(bundle) for bundle in bundles]
    centered = [(rows, rows.mean(axis=0)) for rows in groups]
    for (left, start), (right, end) in combinations(centered, 2):
        best = _closest(left, right, start, end, best)
    return float(best)


def _closest(left: Floats, right: Floats, start: Floats, end: Floats, best: float) -> float:
    """Lower `best` to the least distance between two groups, whose centres are given."""
    # Rows are at least as far apart as their shadows on the line through the centres.
    axis = (end - start) / (np.linalg.norm(end - start) or 1)
    left_at, right_at = (left - start) @ axis, (right - start) @ axis
    best = min(best, cdist(left[None, left_at.argmax()], right[None, right_at.argmin()])[0, 0])
    reach = best * (1 + _ROUNDING)
    ours = np.flatnonzero(right_at.min() - left_at <= reach)
    theirs = np.flatnonzero(right_at - left_at.max() <= reach)
    if not (best and ours.size and theirs.size):
        return best
    ours, theirs = ours[np.argsort(-left_at[ours])], theirs[np.argsort(right_at[theirs])]
    left, right = left[ours], right[theirs]
    origin = left.mean(axis=0)
    scale = max(cdist(rows, origin[None]).max() for rows in (left, right))
    near, far = _Screen(left, origin, scale), _Screen(right, origin, scale)
    for first in _tiles(left):
        for second in _tiles(right):
            if right_at[theirs[second]] - left_at[ours[first]] < best * (1 + _ROUNDING):
                best = near.record(first, far, second, best, sign=1)
    return best


def _tiles(rows: Floats) -> range:
    return range(0, len(rows), _TILE)


class _Screen:
    """Rows, and a float32 copy of them moved into the unit ball."""

    def __init__(self, rows: Floats, origin: Floats, scale: float) -> None:
        self.rows = rows
        self.scale = scale
        # With a column of ones and one of squared lengths, a single product gives the distances.
        self.coarse = np.ones((len(rows), rows.shape[1] + 2), np.float32)
        moved = self.coarse[:, :-2]
        np.divide(rows - origin, scale, out=moved, casting="same_kind")
        self.coarse[:, -1] = np.einsum("ij,ij->i", moved, moved)

    def record(self, first: int, other: "_Screen", second: int, best: float, sign: int) -> float:
        """Improve `best` over a tile of each: downwards for `sign` 1, upwards for -1."""
        ours, theirs = slice(first, first + _TILE), slice(second, second + _TILE)
        left, right = self.coarse[ours], other.coarse[theirs]
        factors = sign * np.column_stack([-2 * left[:, :-2], left[:, -1], left[:, -2]])
        per_row = (right @ factors.T).min(axis=0)
        lengths = left[:, -1].max() + right[:, -1].max()
        error = 2 * (left.shape[1] + 8) * np.finfo(np.float32).eps * lengths
        limit = min(sign * (best / self.scale) ** 2, per_row.min() + error) + error
        close = self.rows[ours][per_row <= limit]
        return sign * float((sign * cdist(close, other.rows[theirs])).min(initial=sign * best))
