"""Merging and splitting groups, which is how the number of genomes is found.

One test decides both: whether the pieces of two groups lie apart. Pieces, since EM chose whole
contigs, and so has had less chance to part them by their noise.
"""

import heapq
from typing import NamedTuple

import numpy as np

from somics.binning.axes import UNIT_LENGTH, Space
from somics.binning.kernels import moments
from somics.binning.mixture import BACKGROUND

# The gap that parts two groups, in deviations. Chance and islands give small groups wide gaps, so
# it grows as the smaller one's pieces get fewer.
_LEAST_GAP, _GAP_TIMES_PIECES = 2.2, 100
# It stops at these. A cut is searched for, so chance gives it a wider gap.
_MOST_TO_MERGE, _MOST_TO_SPLIT = 5, 6
_FEWEST_PIECES = 15  # in a part that is split off
_NOISE_PIECES = 10  # the weight of plain noise in a group's shape, which few pieces would overfit
_NEIGHBORS = 5
_TRIED_AXES, _CUT_ROUNDS = 3, 6


class _Sums(NamedTuple):
    """The pieces of some groups, as `moments` gives them."""

    sizes: np.ndarray
    means: np.ndarray
    scatters: np.ndarray

    def join(self, a: int, b: int) -> None:
        """Move the pieces of `b` to `a`."""
        step, share = self.means[b] - self.means[a], self.sizes[b] / self.sizes[[a, b]].sum()
        self.scatters[a] += self.scatters[b] + np.outer(step, step) * self.sizes[a] * share
        self.means[a] += share * step
        self.sizes[a] += self.sizes[b]
        self.sizes[b] = 0

    def gaps(self, a: int, others: np.ndarray, hidden: np.ndarray, most: float) -> np.ndarray:
        """Return the gaps from `a` along Fisher's discriminant; above 1, they are two genomes.

        Each is a multiple of the gap that is needed, which is at `most` so many deviations.
        """
        unit, groups = np.eye(len(hidden)), np.r_[others, a]
        covariances = self.scatters[groups] + _NOISE_PIECES * unit
        covariances /= self.sizes[groups, None, None] + _NOISE_PIECES
        within = (covariances[:-1] + covariances[-1]) / 2 + hidden
        steps = self.means[others] - self.means[a]
        lines = np.linalg.solve(within + 0.3 * unit, steps[..., None])
        variances = (lines * (within @ lines)).sum(axis=(1, 2))
        gaps = (lines[..., 0] * steps).sum(axis=1) / np.sqrt(variances + 1e-12)
        smaller = np.minimum(self.sizes[others], self.sizes[a])
        return np.asarray(gaps / np.minimum(_LEAST_GAP + _GAP_TIMES_PIECES / smaller, most))


def _hidden_variance(space: Space) -> np.ndarray:
    """Return the variance that pieces do not show: those of one contig all have its depth."""
    return np.diag(np.arange(space.values.shape[1]) >= space.blocks[0].stop).astype(float)


def merge(space: Space, groups: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Join the groups that do not lie apart, the closest first. `weights` are the contigs'."""
    weights = space.piece_lengths / UNIT_LENGTH * (weights * (groups != BACKGROUND))[space.owners]
    count, hidden = groups.max() + 1, _hidden_variance(space)
    sums = _Sums(*moments(space.piece_values, groups[space.owners, None], weights[:, None], count))
    queue: list[tuple[float, int, int, tuple[float, ...]]] = []

    def offer(a: int) -> None:
        others = np.flatnonzero((sums.sizes > 0) & (np.arange(count) != a))
        others = others[np.square(sums.means[others] - sums.means[a]).sum(axis=1).argsort()]
        others = others[:_NEIGHBORS]
        for gap, b in zip(sums.gaps(a, others, hidden, _MOST_TO_MERGE), others, strict=True):
            if gap < 1:
                heapq.heappush(queue, (gap, a, b, tuple(sums.sizes[[a, b]])))

    for group in np.flatnonzero(sums.sizes).tolist():
        offer(group)
    merged = np.arange(count)
    while queue:
        _, a, b, sizes = heapq.heappop(queue)
        if sizes == tuple(sums.sizes[[a, b]]):  # neither has changed since
            sums.join(a, b)
            merged[merged == b] = a
            offer(a)
    return np.asarray(merged[groups])


def split(space: Space, groups: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Halve each group for as long as `merge` would not undo it."""
    groups, hidden, last = groups.copy(), _hidden_variance(space), groups.max()
    pending = list(zip(_members(groups), _members(groups[space.owners]), strict=True))[1:]
    while pending:
        contigs, pieces = pending.pop()
        piece_weights = space.piece_lengths[pieces] / UNIT_LENGTH * weights[space.owners[pieces]]
        if piece_weights.sum() < 2 * _FEWEST_PIECES:
            continue
        owners, values = np.searchsorted(contigs, space.owners[pieces]), space.piece_values[pieces]
        widest, best = 1.0, None
        for cut in _cuts(space.values[contigs], space.lengths[contigs] * weights[contigs], hidden):
            sums = _Sums(*moments(values, cut[owners, None], piece_weights[:, None], 2))
            if sums.sizes.min() >= _FEWEST_PIECES:
                (gap,) = sums.gaps(0, np.array([1]), hidden, _MOST_TO_SPLIT)
                widest, best = (gap, cut) if gap > widest else (widest, best)
        if best is not None:
            groups[contigs[best]] = last = last + 1
            pending += [(contigs[side], pieces[side[owners]]) for side in (best, ~best)]
    return groups


def _members(groups: np.ndarray) -> list[np.ndarray]:
    return np.split(np.argsort(groups, kind="stable"), np.bincount(groups).cumsum()[:-1])


def _cuts(values: np.ndarray, weights: np.ndarray, hidden: np.ndarray) -> np.ndarray:
    """Cut some contigs in two across each leading axis, and improve the cuts by 2-means."""
    values = values - np.average(values, axis=0, weights=weights)
    covariance = (values.T * weights) @ values / weights.sum()
    # Long axes are damped, since a genome has some of its own.
    metric = np.linalg.inv(covariance + hidden + 3 * np.eye(len(hidden)))
    cuts = np.linalg.eigh(covariance)[1][:, -_TRIED_AXES:].T @ values.T > 0
    for _ in range(_CUT_ROUNDS):
        a, b = ((s * weights) @ values / (s @ weights + 1e-9)[:, None] for s in (cuts, ~cuts))
        lines = (a - b) @ metric
        cuts = lines @ values.T > (lines * (a + b) / 2).sum(axis=1, keepdims=True)
    return np.asarray(cuts)
