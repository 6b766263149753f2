"""How many clusters? Compare counts by the data alone."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone

from somics import metrics
from somics._options import check_integer, draw_seed
from somics.assignment import UNASSIGNED, ClusterAssignment, mean_distance
from somics.data import Blocks, TableLike, validate_array
from somics.data.gate import unpack
from somics.data.metric import normalized
from somics.granular.estimator import GranularSOM
from somics.som.trainable import Progress

_SHARE = 0.8  # of the rows, in each resample
_MOST_ROWS = 10_000  # in a resample
_AS_STABLE = 0.05  # a smaller difference in stability is within its own noise


class CountComparison(NamedTuple):
    """What `compare_counts` finds."""

    table: pd.DataFrame  #: the stability and the internal indices, indexed by `k`
    models: dict[int, GranularSOM]  #: each fitted on all rows
    best: int  #: the most clusters that are about as stable as any


def internal_indices(
    som: GranularSOM, X: TableLike, assignment: ClusterAssignment | None = None
) -> dict[str, float]:
    """Judge the clusters that `som` gives the rows of `X`, in the space of its metric.

    Pass `som.assign(X)` as `assignment` if it is at hand, which saves the search.
    """
    values = validate_array(som, X)
    assignment = assignment or som.assign(X)
    indices = metrics.internal_indices(normalized(som.metric, values), assignment.clusters)
    return indices | {"quantization_error": mean_distance(assignment.distances)}


def compare_counts(
    som: GranularSOM,
    X: TableLike,
    counts: Iterable[int],
    *,
    resamples: int = 10,
    progress: Progress | None = None,
) -> CountComparison:
    """Fit copies of `som` with each number of clusters, and measure how stable the clusters are.

    Stability is the mean adjusted Rand index between the clusters of a random 80% of the rows, and
    those that the same rows have in the whole table. Real clusters come back in every resample.

    Examples
    --------
    >>> from sklearn.datasets import make_blobs
    >>> X, _ = make_blobs(200, n_features=10, centers=4, random_state=0)
    >>> compare_counts(GranularSOM(), X, range(2, 7)).best
    4
    """
    check_integer("resamples", resamples, 1, 10_000)
    ordered = sorted({check_integer("each count", count, 2) for count in counts})
    if not ordered:
        raise ValueError("counts is empty")
    unread, names = unpack(X)
    values = validate_array(None, unread)
    X = Blocks([values], (len(values), values.shape[1]), names)  # read once, for all the fits
    random = np.random.default_rng(draw_seed(som.random_state))
    size = min(round(_SHARE * len(values)), _MOST_ROWS)
    if ordered[-1] > size:
        raise ValueError(f"a resample has {size} rows, too few for {ordered[-1]} clusters")
    draws = [random.choice(len(values), size, replace=False) for _ in range(resamples)]

    models, rows = {}, []
    for count in ordered:
        models[count] = whole = clone(som).set_params(n_clusters=count)
        assignment = whole.fit_assign(X)
        agreement = [_agreement(whole, values, draw) for draw in draws]
        rows.append({"stability": np.mean(agreement), **internal_indices(whole, X, assignment)})
        if progress:
            progress(len(rows), len(ordered))
    table = pd.DataFrame(rows, pd.Index(ordered, name="k"))
    stable = table.index[table["stability"] >= table["stability"].max() - _AS_STABLE]
    return CountComparison(table, models, int(stable[-1]))


def _agreement(whole: GranularSOM, values: np.ndarray, draw: np.ndarray) -> float:
    labels = whole.labels_[draw]
    if len(np.unique(labels[labels != UNASSIGNED])) < whole.n_clusters:
        return 0.0  # a cluster that a resample can miss altogether is not stable
    return metrics.adjusted_rand(labels, clone(whole).fit(values[draw]).labels_)
