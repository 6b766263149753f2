"""A mixture of genomes, fitted by EM.

A genome is a Student t on the words, times another on the depths, so that a contig may be odd in
one of them: an island, or a repeat. Both widen as contigs get shorter. Group 0 is the background,
as wide as the whole assembly; it takes the contigs that no genome explains.
"""

from dataclasses import dataclass

import numpy as np

from somics.binning.axes import UNIT_LENGTH, Space
from somics.binning.kernels import moments, nearest, squared_distances

BACKGROUND = 0
_CANDIDATES = 6  # the nearest genomes, the only ones with which a contig is compared
_ROUNDS_PER_SEARCH = 3
_SMALLEST_GROUP = 30_000
_LENGTH_CLASSES = 8
_LONG = 40_000  # a longer contig is no closer to its genome's mean
_NEGLIGIBLE = 0.02  # a probability below which a contig does not move a genome
_MARGIN = 4  # keeps the background wider than a genome that is all of the assembly
_POOLED_CONTIGS = 5  # the weight of all genomes' width in that of each


@dataclass(frozen=True, eq=False)
class Membership:
    """Each contig's group, the probability of it, and how typical it is there, from 0 to 1."""

    groups: np.ndarray
    probabilities: np.ndarray
    typicality: np.ndarray


class _Block:
    """The densities of all groups on some of the axes.

    `freedom` is the degrees of freedom of each Student t, and `roundness` the weight of a sphere
    in a genome's shape, in contigs.
    """

    def __init__(self, values: np.ndarray, lengths: np.ndarray, freedom: int, roundness: float):
        self.values = np.ascontiguousarray(values)
        self.freedom, self.roundness = freedom, roundness
        self.log_lengths = np.log(np.minimum(lengths, _LONG) / UNIT_LENGTH)[:, None]
        self.decay = 0.8  # the variance goes as length ** -decay
        self.weights: np.ndarray | float = 1.0  # of each contig in each choice; low for an outlier
        precisions = 1 / self._variances()
        total, self.center, scatter = moments(values, np.zeros_like(precisions), precisions, 1)
        self.covariance = scatter[0] / total[0]

    def _variances(self) -> np.ndarray:
        return np.asarray(np.exp(-self.decay * self.log_lengths))

    def fit(self, choices: np.ndarray, shares: np.ndarray, groups: int) -> None:
        """Estimate each group's center and shape, from each contig's share in its choices."""
        weights = (
            np.where((shares > _NEGLIGIBLE) & (choices > BACKGROUND), shares, 0) * self.weights
        )
        _, self.centers, scatters = moments(
            self.values, choices, weights / self._variances(), groups
        )
        counts = np.maximum(np.bincount(choices.ravel(), weights.ravel(), groups) - 1, 0)
        sphere = np.eye(self.values.shape[1])
        squares = np.trace(scatters, axis1=1, axis2=2) / len(sphere)
        self.pooled = (squares.sum() + 1) / (counts.sum() + 1)
        widths = (squares + _POOLED_CONTIGS * self.pooled) / (counts + _POOLED_CONTIGS)
        covariances = scatters + self.roundness * widths[:, None, None] * sphere
        covariances /= (counts + self.roundness)[:, None, None]
        self.centers[BACKGROUND] = self.center[0]
        covariances[BACKGROUND] = self.covariance + _MARGIN * self.pooled * sphere
        self.whiteners = np.linalg.inv(np.linalg.cholesky(covariances)).transpose(0, 2, 1)

    def log_densities(self, choices: np.ndarray) -> np.ndarray:
        """Score each contig in its choices, of which the first is the background."""
        axes, variances = self.values.shape[1], self._variances().repeat(choices.shape[1], axis=1)
        # Only that part of the background's width which is noise grows as contigs get shorter.
        noise = self.pooled * np.square(self.whiteners[BACKGROUND]).sum() / axes
        variances[:, 0] = 1 + noise * variances[:, 0]
        self.squares = squared_distances(self.values, choices, self.centers, self.whiteners)
        self.squares = self.squares / variances
        self.weights = (self.freedom + axes) / (self.freedom + self.squares)
        heights = np.log(np.diagonal(self.whiteners, axis1=1, axis2=2)).sum(axis=1)[choices]
        tails = (self.freedom + axes) * np.log(self.weights)
        return np.asarray(heights + (tails - axes * np.log(variances)) / 2)

    def fit_decay(self, best: np.ndarray) -> None:
        """Take out any trend of distance with length. `best` is each contig's likeliest choice."""
        rows = np.flatnonzero(best)
        if len(rows):
            lengths = self.log_lengths[rows, 0] - self.log_lengths[rows].mean()
            trend = (
                lengths @ np.log(self.squares[rows, best[rows]] + 1e-3) / (lengths @ lengths + 1)
            )
            self.decay = float(np.clip(self.decay - trend, 0.2, 1))


def refine(space: Space, groups: np.ndarray, rounds: int, *, shaped: bool = False) -> Membership:
    """Fit the mixture, starting from each contig's group. The groups are numbered anew.

    Unless they are `shaped`, genomes are round in their words, so that none stretches over two.
    """
    kept = np.bincount(groups, space.lengths) >= _SMALLEST_GROUP
    kept[BACKGROUND] = False
    groups, count = (kept * kept.cumsum())[groups], 1 + int(kept.sum())
    if count == 1:
        return Membership(groups, np.ones(len(groups)), np.ones(len(groups)))
    words, *depths = (space.values[:, axes] for axes in space.blocks)
    blocks = [
        _Block(words, space.lengths, freedom=6, roundness=100 if shaped else 1e6),
        *(_Block(levels, space.lengths, freedom=4, roundness=10) for levels in depths),
    ]
    classes = np.clip(1.5 * np.log2(space.lengths / 1000), 0, _LENGTH_CLASSES - 1).astype(int)
    choices, shares = groups[:, None], np.ones((len(groups), 1))
    for done in range(rounds):
        priors = _log_priors(choices, shares, classes, count)
        for block in blocks:
            block.fit(choices, shares, count)
        if done % _ROUNDS_PER_SEARCH == 0:
            centers = np.hstack([block.centers[1:] for block in blocks])
            choices = np.pad(1 + nearest(space.values, centers, _CANDIDATES), [(0, 0), (1, 0)])
        scores = priors[choices, classes[:, None]] + sum(b.log_densities(choices) for b in blocks)
        shares = np.exp(scores - scores.max(axis=1, keepdims=True))
        shares /= shares.sum(axis=1, keepdims=True)
        best = shares.argmax(axis=1)
        for block in blocks:
            block.fit_decay(best)
    chosen = np.arange(len(best)), best
    weights = np.prod([np.asarray(block.weights)[chosen] for block in blocks], axis=0)
    return Membership(choices[chosen], shares[chosen], np.minimum(weights, 1))


def _log_priors(
    choices: np.ndarray, shares: np.ndarray, classes: np.ndarray, groups: int
) -> np.ndarray:
    """Weigh each group in each class of length: a well assembled genome has few short contigs."""
    cells = choices * _LENGTH_CLASSES + classes[:, None]
    counts = np.bincount(cells.ravel(), shares.ravel(), groups * _LENGTH_CLASSES).reshape(
        groups, -1
    )
    sizes, by_class = counts.sum(axis=1, keepdims=True), counts.sum(axis=0)
    priors = np.log(counts + 0.05 * sizes * by_class / len(classes) + 0.1)
    priors[sizes[:, 0] < 0.5] = -np.inf
    priors[BACKGROUND] = np.log(counts[BACKGROUND] + 0.01 * (by_class + 1))
    return np.asarray(priors)
