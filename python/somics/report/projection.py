"""Rows on their first two principal components."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from somics.data.metric import normalized
from somics.report.listing import sample
from somics.report.shown import Shown

MAX_POINTS = 3000
MAX_FEATURES = 2000


class Projection(NamedTuple):
    rows: NDArray[np.intp]  # Positions among the rows that were offered.
    scores: NDArray[np.float64]  # Of shape (2, rows).
    shares: NDArray[np.float64]  # Of the variance.
    features: int  # The most variable ones are used.


def project(shown: Shown, offered: NDArray[np.intp]) -> Projection:
    """Project some of the offered rows that have a cluster, in the model's metric."""
    from sklearn.utils.extmath import randomized_svd

    clusters = shown.assignments["cluster"].to_numpy()[offered]
    assigned = np.flatnonzero(clusters >= 0)
    rows, features = (
        assigned[sample(clusters[assigned], MAX_POINTS)],
        shown.most_variable(MAX_FEATURES),
    )
    if not len(rows):
        return Projection(rows, np.zeros((2, 0)), np.zeros(2), len(features))
    metric = vars(shown.estimator)["metric"]
    table = pd.DataFrame(normalized(metric, shown.values[np.ix_(offered[rows], features)]))
    values = np.nan_to_num(table.to_numpy() - table.mean().to_numpy())
    unit = abs(values).max() or 1
    values /= unit
    left, lengths, _ = randomized_svd(values, 2, n_iter=4, random_state=0)
    scores = np.zeros((2, len(rows)))
    scores[: len(lengths)] = (left * lengths).T
    shares = (scores**2).sum(axis=1) / ((values**2).sum() or 1)
    return Projection(rows, unit * scores, shares, len(features))
