"""How tight and how far apart clusters are, in Euclidean distance."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial.distance import cdist

from somics.data.gate import TableLike, row_names, validate_array
from somics.data.labels import encode_clusters
from somics.metrics.extremes import largest_diameter, smallest_separation


def internal_indices(
    X: TableLike, clusters: ArrayLike, *, dunn_rows: int | None = None
) -> dict[str, float]:
    """Judge a clustering by the data alone.

    Parameters
    ----------
    X : table of shape (rows, features)
        The data as it was clustered. NaN is a missing value.
    clusters : array-like of shape (rows,)
        A Series is joined to the rows by its index.
    dunn_rows : int, optional
        Take Dunn's index on about this many rows, which overstates it. By default it is exact,
        and can take a time that grows with the square of the rows.

    Returns
    -------
    dict
        `beta` and `dunn` (higher is better), `davies_bouldin` and `quantization_error` (lower is
        better). An index that compares clusters is NaN when there is only one.

    Examples
    --------
    >>> internal_indices([[0.0], [2.0], [10.0], [12.0]], [0, 0, 1, 1])
    {'beta': 26.0, 'davies_bouldin': 0.2, 'dunn': 4.0, 'quantization_error': 1.0}
    """
    partition = _Partition(X, clusters)
    return {
        "beta": partition.beta(),
        "davies_bouldin": partition.davies_bouldin(),
        "dunn": partition.dunn(dunn_rows),
        "quantization_error": partition.quantization_error(),
    }


def beta(X: TableLike, clusters: ArrayLike) -> float:
    """The total sum of squares over the sum of squares within clusters.

    Examples
    --------
    >>> beta([[0.0], [2.0], [10.0], [12.0]], [0, 0, 1, 1])
    26.0
    """
    return _Partition(X, clusters).beta()


def davies_bouldin(X: TableLike, clusters: ArrayLike) -> float:
    """The mean over clusters of the worst ratio of two spreads to the distance between centres.

    Examples
    --------
    >>> davies_bouldin([[0.0], [2.0], [10.0], [12.0]], [0, 0, 1, 1])
    0.2
    """
    return _Partition(X, clusters).davies_bouldin()


def dunn(X: TableLike, clusters: ArrayLike) -> float:
    """The least distance between rows of two clusters over the greatest within one.

    It is exact. A missing value counts as its cluster's mean.

    Examples
    --------
    >>> dunn([[0.0], [2.0], [10.0], [12.0]], [0, 0, 1, 1])
    4.0
    """
    return _Partition(X, clusters).dunn()


def quantization_error(X: TableLike, clusters: ArrayLike) -> float:
    """The mean distance from a row to the mean of its cluster.

    Examples
    --------
    >>> quantization_error([[0.0], [2.0], [10.0], [12.0]], [0, 0, 1, 1])
    1.0
    """
    return _Partition(X, clusters).quantization_error()


class _Partition:
    """The rows of each cluster with their gaps filled, and their distances to its centre."""

    def __init__(self, X: TableLike, clusters: ArrayLike) -> None:
        values = validate_array(None, X)
        codes, _ = encode_clusters(clusters, len(values), row_names(X))
        kept = np.flatnonzero((codes >= 0) & ~np.isnan(values).all(axis=1))
        if not kept.size:
            raise ValueError("no row has both a cluster and an observed value")
        kept = kept[np.argsort(codes[kept], kind="stable")]
        rows = values[kept].astype(np.float64, order="C", copy=False)
        starts = np.flatnonzero(np.diff(codes[kept])) + 1
        self.groups: list[NDArray[np.float64]] = np.split(rows, starts)

        gaps = np.split(np.isnan(rows), starts)
        for group, gap in zip(self.groups, gaps, strict=True):
            group[gap] = 0
        counts = np.array([len(gap) - gap.sum(axis=0) for gap in gaps])
        sums = np.array([group.sum(axis=0) for group in self.groups])
        mean = sums.sum(axis=0) / np.maximum(counts.sum(axis=0), 1)
        self.centers = np.where(counts > 0, sums / np.maximum(counts, 1), mean)
        self.between = (counts * (self.centers - mean) ** 2).sum()

        self.within = np.float64(0)
        self.distances = []
        for group, gap, center in zip(self.groups, gaps, self.centers, strict=True):
            np.copyto(group, center, where=gap)
            squares = cdist(group, center[None], "sqeuclidean")[:, 0]
            self.within += squares.sum()
            self.distances.append(np.sqrt(squares / (1 - gap.mean(axis=1))))

    def beta(self) -> float:
        return 1 + _ratio(self.between, self.within)

    def davies_bouldin(self) -> float:
        if len(self.groups) < 2:
            return np.nan
        spreads = np.array([distances.mean() for distances in self.distances])
        worst = []
        for spread, center in zip(spreads, self.centers, strict=True):
            apart = cdist(center[None], self.centers)[0]
            worst.append(np.max((spread + spreads) / np.where(apart > 0, apart, np.inf)))
        return float(np.mean(worst))

    def dunn(self, rows: int | None = None) -> float:
        if len(self.groups) < 2:
            return np.nan
        groups = self.groups
        if rows is not None and (step := -(-sum(map(len, groups)) // rows)) > 1:
            # At even steps from the outside in, which the order of the table cannot change.
            orders = (np.argsort(-distances) for distances in self.distances)
            groups = [group[order[::step]] for group, order in zip(groups, orders, strict=True)]
        return _ratio(smallest_separation(groups), largest_diameter(groups, self.centers))

    def quantization_error(self) -> float:
        return float(np.concatenate(self.distances).mean())


def _ratio(numerator: float, denominator: float) -> float:
    with np.errstate(divide="ignore", invalid="ignore"):
        return float(np.divide(numerator, denominator))
