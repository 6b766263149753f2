"""Agreement of clusters with known classes. Rows without a class are left out."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import linear_sum_assignment
from sklearn import metrics

from somics.data.gate import count_rows, row_names
from somics.data.labels import categories, encode_clusters


def external_indices(labels: ArrayLike, clusters: ArrayLike) -> dict[str, float]:
    """Compare clusters with known classes by the four pair-counting indices.

    Parameters
    ----------
    labels, clusters : array-like of shape (rows,)
        Names or numbers. Two Series are joined by index, and anything else by position.

    Returns
    -------
    dict
        `rand`, `adjusted_rand`, `jaccard` and `fowlkes_mallows`. 1 is full agreement. Only the
        adjusted Rand index is 0 for a random clustering, so prefer it across cluster counts.

    Examples
    --------
    >>> external_indices(["a", "a", "b", "b"], [0, 0, 1, 2])["jaccard"]
    0.5
    """
    indices = (rand, adjusted_rand, jaccard, fowlkes_mallows)
    codes = _paired_codes(labels, clusters)
    return {index.__name__: index(*codes) for index in indices}


def rand(labels: ArrayLike, clusters: ArrayLike) -> float:
    """The share of pairs of rows that both partitions join, or both separate.

    Examples
    --------
    >>> round(rand(["a", "a", "b", "b"], [0, 0, 1, 2]), 2)
    0.83
    """
    return float(metrics.rand_score(*_paired_codes(labels, clusters)))


def adjusted_rand(labels: ArrayLike, clusters: ArrayLike) -> float:
    """The Rand index, rescaled so that chance gives 0.

    Examples
    --------
    >>> round(adjusted_rand(["a", "a", "b", "b"], [0, 0, 1, 2]), 2)
    0.57
    """
    return float(metrics.adjusted_rand_score(*_paired_codes(labels, clusters)))


def jaccard(labels: ArrayLike, clusters: ArrayLike) -> float:
    """Of the pairs of rows that either partition joins, the share that both join.

    Examples
    --------
    >>> round(jaccard(["a", "a", "b", "b"], [0, 0, 1, 2]), 2)
    0.5
    """
    pairs = metrics.pair_confusion_matrix(*_paired_codes(labels, clusters))
    joined = pairs.sum() - pairs[0, 0]
    return float(pairs[1, 1] / joined) if joined else 1.0


def fowlkes_mallows(labels: ArrayLike, clusters: ArrayLike) -> float:
    """The geometric mean of precision and recall over pairs of rows.

    Examples
    --------
    >>> round(fowlkes_mallows(["a", "a", "b", "b"], [0, 0, 1, 2]), 2)
    0.71
    """
    return float(metrics.fowlkes_mallows_score(*_paired_codes(labels, clusters)))


def purity(labels: ArrayLike, clusters: ArrayLike) -> float:
    """The share of rows that are of their cluster's commonest class.

    Examples
    --------
    >>> round(purity(["a", "a", "b", "b"], [0, 0, 1, 2]), 2)
    1.0
    """
    counts = metrics.cluster.contingency_matrix(*_paired_codes(labels, clusters), sparse=True)
    return float(counts.max(axis=0).sum() / counts.sum())


def matched_confusion(labels: ArrayLike, clusters: ArrayLike) -> pd.DataFrame:
    """Count the rows of each class (index) in each cluster (columns).

    Classes and clusters are paired so that the diagonal holds as many rows as it can. Those
    without a partner come last.

    Examples
    --------
    >>> matched_confusion(["a", "a", "b", "b"], [1, 1, 1, 0]).to_numpy().tolist()
    [[2, 0], [1, 1]]
    """
    pairs = _pairs(labels, clusters)
    counts = pairs.groupby(["class", "cluster"], observed=True).size().unstack(fill_value=0)
    rows, columns = (
        np.concatenate([matched, np.setdiff1d(np.arange(size), matched)])
        for matched, size in zip(
            linear_sum_assignment(counts.to_numpy(), maximize=True), counts.shape, strict=True
        )
    )
    return pd.DataFrame(
        counts.to_numpy()[np.ix_(rows, columns)],
        index=pd.Index(list(counts.index[rows]), name="class"),
        columns=pd.Index(list(counts.columns[columns]), name="cluster"),
    )


def _pairs(labels: ArrayLike, clusters: ArrayLike) -> pd.DataFrame:
    rows = count_rows(clusters)
    classes = categories(labels, rows, row_names(clusters), "labels")
    groups = pd.Categorical.from_codes(*encode_clusters(clusters, rows))
    pairs = pd.DataFrame({"class": classes, "cluster": groups}).dropna()
    if pairs.empty:
        raise ValueError("no row has both a label and a cluster")
    return pairs


def _paired_codes(
    labels: ArrayLike, clusters: ArrayLike
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    pairs = _pairs(labels, clusters)
    classes, groups = (np.asarray(pairs[name].cat.codes, np.intp) for name in pairs)
    return classes, groups
