"""Fit several numbers of clusters, and judge each by the data alone."""

from collections.abc import Iterable
from typing import NamedTuple

import pandas as pd
from sklearn.base import clone

from somics import metrics
from somics.assignment import ClusterAssignment, mean_distance
from somics.data import Blocks, TableLike, validate_array
from somics.data.gate import unpack
from somics.data.metric import normalized
from somics.granular.consensus import choose_count
from somics.granular.estimator import GranularSOM
from somics.som.trainable import Progress

#: Dunn's index compares nearly all pairs of rows, so it is taken on no more than these.
DUNN_ROWS = 5000


class CountComparison(NamedTuple):
    """What `compare_counts` finds."""

    table: pd.DataFrame  #: that of `choose_count` with the internal indices, indexed by `k`
    models: dict[int, GranularSOM]  #: each fitted on all rows
    best: int  #: as `choose_count` has it; 1 if there is no evidence of clusters


def internal_indices(
    som: GranularSOM, X: TableLike, assignment: ClusterAssignment | None = None
) -> dict[str, float]:
    """Judge the clusters that `som` gives the rows of `X`, in the space of its metric.

    Of more than 5,000 rows, Dunn's index is that of a sample. Pass `som.assign(X)` as `assignment`
    if it is at hand, which saves the search.

    Examples
    --------
    >>> X = [[0.0], [2.0], [10.0], [12.0]]
    >>> round(internal_indices(GranularSOM(2).fit(X), X)["dunn"], 2)
    4.0
    """
    values = validate_array(som, X)
    assignment = assignment or som.assign(X)
    values = values if som.metric == "euclidean" else normalized(som.metric, values)
    indices = metrics.internal_indices(values, assignment.clusters, dunn_rows=DUNN_ROWS)
    return indices | {"quantization_error": mean_distance(assignment.distances)}


def compare_counts(
    som: GranularSOM,
    X: TableLike,
    counts: Iterable[int] | None = None,
    *,
    resamples: int | None = None,
    progress: Progress | None = None,
) -> CountComparison:
    """Choose a number of clusters as `choose_count` does, and fit a copy of `som` with each.

    Examples
    --------
    >>> from sklearn.datasets import make_blobs
    >>> X, _ = make_blobs(200, n_features=10, centers=4, random_state=0)
    >>> compare_counts(GranularSOM(), X, range(2, 7)).best
    4
    """
    unread, names = unpack(X)
    values = validate_array(None, unread)
    X = Blocks([values], (len(values), values.shape[1]), names)  # read once, for all the fits
    choice = choose_count(
        X, counts, metric=som.metric, resamples=resamples, random_state=som.random_state
    )
    models, indices = fit_counts(som, X, sorted({*choice.table.index, choice.best}), progress)
    return CountComparison(choice.table.join(indices), models, choice.best)


def fit_counts(
    som: GranularSOM, X: TableLike, counts: list[int], progress: Progress | None = None
) -> tuple[dict[int, GranularSOM], pd.DataFrame]:
    """Return a fitted copy of `som` for each count, and their internal indices."""
    models, rows = {}, []
    for count in counts:
        models[count] = model = clone(som).set_params(n_clusters=count)
        rows.append(internal_indices(model, X, model.fit_assign(X)))
        if progress:
            progress(len(rows), len(counts))
    return models, pd.DataFrame(rows, pd.Index(counts, name="k"))
