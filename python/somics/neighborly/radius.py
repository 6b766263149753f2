"""Chooses the radius on the training rows."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from somics.neighborly.networks import TOLERANCE

Positions = NDArray[np.intp]
Trial = Callable[[Positions, Positions, list[list[int]], float], NDArray[np.float64]]

# The share of pairs of rows that each candidate makes neighbours. Unlike a list of radii, this
# suits any number of attributes, and bounds the number of regions however many rows there are.
# Larger shares can win a trial of few networks, but give the whole vote less to rank rows by.
_SHARES = (0.03, 0.01, 0.003)
_PAIRS = 6000
_FOLDS = 3
_ROWS = 9000


def choose_radius(
    scaled: NDArray[np.float32],
    classes: NDArray[np.int32],
    subsets: list[list[int]],
    firing: str,
    trial: Trial,
    seed: int,
) -> float:
    """Return the candidate with the best class-balanced Brier score in cross-validation.

    `trial(seen, held, subsets, radius)` trains on some rows, and gives others' probabilities.
    Each fold tries its own third of the subsets, so a candidate costs less than one fit.
    Of more than 9,000 rows, a sample is used.
    """
    random = np.random.default_rng(seed)
    radii = _candidates(scaled, subsets, firing, random)
    if len(radii) == 1 or len(classes) < _FOLDS:
        return radii[0]

    by_class = np.argsort(classes + random.random(len(classes)))
    rows = by_class[:: -(-len(classes) // _ROWS)]
    weights = 1 / np.bincount(classes)[classes]

    def loss(radius: float) -> float:
        total = 0.0
        for fold in range(_FOLDS):
            seen, held = (np.delete(rows, np.s_[fold::_FOLDS]), rows[fold::_FOLDS])
            errors = trial(np.sort(seen), held, subsets[fold::_FOLDS] or subsets, radius)
            errors[np.arange(len(errors)), classes[held]] -= 1
            total += np.sum(weights[held, None] * errors**2)
        return total

    return min(radii, key=loss)


def _candidates(
    scaled: NDArray[np.float32], subsets: list[list[int]], firing: str, random: np.random.Generator
) -> list[float]:
    """Return distinct radii, largest first."""
    count = len(scaled)
    pairs = -(-_PAIRS // len(subsets))
    distances = []
    for subset in subsets:
        values = scaled[:, subset]
        ones = random.integers(count, size=pairs)
        others = (ones + random.integers(1, max(count, 2), size=pairs)) % count
        gaps = np.abs(values[ones] - values[others], dtype=np.float64)
        gaps = gaps[~np.isnan(gaps).all(axis=1)]
        if firing == "every":
            distances.append(np.nanmax(gaps, axis=1))
        else:
            terms = np.count_nonzero(gaps > 0 if firing == "differing" else gaps >= 0, axis=1)
            distances.append(np.nansum(gaps, axis=1) / np.maximum(terms, 1))
    reaches = np.quantile(np.concatenate([[0], *distances]), _SHARES, method="lower")
    return sorted({float(reach) / TOLERANCE for reach in reaches}, reverse=True)
