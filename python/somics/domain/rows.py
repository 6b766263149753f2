"""The applicability domain: which new rows are unlike all the training rows.

A row is outside if it is far from every one of some prototypes, or if one of its values lies far
beyond its feature's range. Both limits come from training rows that were held out, since a row is
always close to a prototype that it helped to make.
"""

import math
from typing import TypedDict

import numpy as np
from scipy.special import stdtrit

from somics._core.stats import Rows, row_hashes
from somics.data import Block, TableLike, column_moments, validate_blocks
from somics.data.metric import normalized
from somics.som.batch import BatchSOM

_ORDINARY = 0.985  # the share of held-out rows that each limit lets in, at least
_ROWS_PER_PROTOTYPE = 3
_MOST_PROTOTYPES = 144
_QUICK_PCA = 256
_FOLDS = 4
_ENOUGH_HELD_OUT = 500


class Domain(TypedDict):
    """The training rows' extent. The arrays have an entry per feature."""

    metric: str
    centre: np.ndarray
    unit: np.ndarray | None  #: each feature's deviation, for a model that scales for itself
    low: np.ndarray
    high: np.ndarray
    prototypes: np.ndarray  #: (rows, columns, features)
    distance: float  #: the limit for the distance to the nearest prototype
    excess: float  #: the limit for a value beyond its feature's range, in widths of that range


def fit_domain(sample: np.ndarray, metric: str | None) -> Domain:
    """Sum up a sample of the training rows. With no `metric`, each feature has its own scale."""
    if np.isin(sample, (0, 1)).all() and 0 < sample.mean() < 0.5:
        # Between fingerprints, other distances mostly count the bits that are set.
        metric = "cosine"
    rows = normalized(metric or "euclidean", sample)
    rows = rows[~np.isnan(rows).all(axis=1)]
    rows = rows[np.argsort(row_hashes(Rows(rows), 0, 1))]  # the folds then ignore the rows' order
    domain = _extent(rows, metric)
    if len(rows) < _FOLDS:
        return domain
    fold = np.arange(len(rows)) % _FOLDS
    tested = range(min(_FOLDS, math.ceil(_ENOUGH_HELD_OUT * _FOLDS / len(rows))))
    scores = [_scores(_extent(rows[fold != n], metric), rows[fold == n]) for n in tested]
    distances, excesses = map(np.concatenate, zip(*scores, strict=True))
    domain["distance"] = float(np.quantile(distances, _ORDINARY, method="higher"))
    if len(distances) < _ENOUGH_HELD_OUT:
        # A few rows show no tail, so go by their spread as well, and allow for its error.
        lower, median, upper = np.quantile(distances, [0.16, 0.5, 0.84])
        reach = max((upper - lower) / 2, upper - median) * stdtrit(len(distances), 0.998)
        domain["distance"] = max(domain["distance"], float(median + reach))
    domain["excess"] = max(1.0, float(np.quantile(excesses, _ORDINARY, method="higher")))
    return domain


def outside(domain: Domain, X: TableLike) -> np.ndarray:
    """Say of each row whether it is outside. A row with no value is not."""

    def test(block: Block) -> np.ndarray:
        distances, excesses = _scores(domain, normalized(domain["metric"], block.rows.values))
        return np.asarray((distances > domain["distance"]) | (excesses > domain["excess"]))

    return validate_blocks(None, X, one_pass=True).stack(test)


def _extent(rows: np.ndarray, metric: str | None) -> Domain:
    _, mean, variance = column_moments(rows)
    domain = Domain(
        metric=metric or "euclidean",
        centre=np.nan_to_num(mean),
        # Models ignore a feature that was constant, and so does this.
        unit=None if metric else np.where(variance > 0, np.sqrt(variance), np.inf),
        low=np.fmin.reduce(rows),
        high=np.fmax.reduce(rows),
        prototypes=np.empty(0),
        distance=math.inf,
        excess=math.inf,
    )
    side = math.isqrt(min(max(len(rows) // _ROWS_PER_PROTOTYPE, 1), _MOST_PROTOTYPES))
    # With many rows and features, the principal axes would take longer than the training.
    init = "pca" if min(rows.shape) <= _QUICK_PCA else "random"
    som = BatchSOM((side, side + 1), epochs=6, final_radius=0.4, init=init)
    som.fit(_scaled(domain, rows))
    domain["prototypes"] = som.weights_.astype(np.float32) if metric is None else som.weights_
    return domain


def _scaled(domain: Domain, rows: np.ndarray) -> np.ndarray:
    if domain["unit"] is None:
        return rows
    # Descriptors have long tails, and without arcsinh the longest would be all that counts.
    return np.asarray(np.arcsinh((rows - domain["centre"]) / domain["unit"]))


def _scores(domain: Domain, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's distance to the nearest prototype, and its values' largest excess."""
    distances = BatchSOM.from_weights(domain["prototypes"]).match(_scaled(domain, rows))[1]
    width = domain["high"] - domain["low"]
    from_middle = rows - (domain["low"] + width / 2)  # the one copy of the rows
    np.abs(from_middle, out=from_middle)
    from_middle /= np.where(width > 0, width, np.inf)
    return np.nan_to_num(distances), np.fmax.reduce(from_middle, axis=1, initial=0.5) - 0.5
