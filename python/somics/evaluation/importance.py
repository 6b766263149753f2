"""Which features a model leans on, and which ones give the answer away."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.special import gammaln

from somics.data import Table
from somics.data.blocks import row_spans

_TELLTALE_ROWS = 2000
_BATCH_VALUES = 1 << 20


def permutation_losses(
    losses: Callable[[np.ndarray, np.ndarray], np.ndarray],
    X: np.ndarray,
    donors: np.ndarray,
    features: np.ndarray,
) -> np.ndarray:
    """Return how much the mean loss rises when each of `features` has the values of `donors`.

    `losses(values, rows)` gives a loss for each row of `values`, which stand for `X[rows]`.
    """
    intact = losses(X, np.arange(len(X)))
    # Only cells that change are tried. In a fingerprint, few do.
    rows, tried = np.nonzero(X[:, features] != donors[:, features])
    rises = np.empty(len(rows))
    for span in row_spans(len(rows), X.shape[1], _BATCH_VALUES):
        changed, columns = X[rows[span]], features[tried[span]]
        changed[np.arange(len(changed)), columns] = donors[rows[span], columns]
        rises[span] = losses(changed, rows[span]) - intact[rows[span]]
    return np.bincount(tried, rises, len(features)) / len(X)


def telltale_features(table: Table, y: np.ndarray, regression: bool) -> list[str]:
    """Name the features that give `y` almost alone, and more so than chance could among so many.

    Such a feature sorts the rows into their classes or, for a number, has a rank correlation with
    it of over 0.99. At most 2,000 rows are looked at.
    """
    drawn = np.random.default_rng(0).permutation(len(y))[:_TELLTALE_ROWS]
    sample, shuffled = table.take(np.sort(drawn)), drawn.argsort().argsort()
    codes = np.unique(y[drawn], return_inverse=True)[1]
    sizes = np.bincount(codes)
    # The logarithm of the chance that one of so many random features puts the rows in order.
    orders = np.log(2) if regression else gammaln(len(sizes) + 1)
    chance = orders + gammaln(sizes + 1).sum() - gammaln(len(codes) + 1) + np.log(table.shape[1])
    if chance > np.log(1e-4):
        return []

    def gives_away(values: np.ndarray) -> np.ndarray:
        if regression:
            ranks = pd.DataFrame(values).rank()
            with np.errstate(divide="ignore", invalid="ignore"):
                found = ranks.corrwith(pd.Series(codes).rank()).abs().to_numpy() > 0.99
            return np.asarray(found & (ranks.count() > len(codes) / 2))
        changes = np.count_nonzero(np.diff(codes[values.argsort(0, kind="stable")], axis=0), 0)
        by_chance = len(codes) - sizes @ sizes / len(codes)
        return np.asarray(changes - (len(sizes) - 1) <= 0.05 * (by_chance - len(sizes)))

    columns = np.arange(table.shape[1])
    parts = (
        sample.select(columns[span]) for span in row_spans(len(columns), len(drawn), _BATCH_VALUES)
    )
    return [
        name
        for part in parts
        for name in part.column_info.index[gives_away(part.array()[shuffled])]
    ]
