"""How tight and how far apart clusters are, in Euclidean distance."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial.distance import cdist

from somics._threads import map_in_threads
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


class _Spread(NamedTuple):
    """One cluster's observed values and their sum by feature, and how far its rows lie out."""

    counts: NDArray[np.intp]
    sums: NDArray[np.float64]
    squares: float
    distances: NDArray[np.float64]


class _Partition:
    """The rows of each cluster, its centre, and their distances to it."""

    def __init__(self, X: TableLike, clusters: ArrayLike) -> None:
        self.values = validate_array(None, X)
        codes, _ = encode_clusters(clusters, len(self.values), row_names(X))
        kept = np.flatnonzero((codes >= 0) & ~np.isnan(self.values).all(axis=1))
        if not kept.size:
            raise ValueError("no row has both a cluster and an observed value")
        kept = kept[np.argsort(codes[kept], kind="stable")]
        self.members = np.split(kept, np.flatnonzero(np.diff(codes[kept])) + 1)

        spreads = map_in_threads(self._spread, self.members)
        counts = np.array([spread.counts for spread in spreads])
        sums = np.array([spread.sums for spread in spreads])
        mean = sums.sum(axis=0) / np.maximum(counts.sum(axis=0), 1)
        self.centers = np.where(counts > 0, sums / np.maximum(counts, 1), mean)
        self.between = (counts * (self.centers - mean) ** 2).sum()
        self.within = sum(spread.squares for spread in spreads)
        self.distances = [spread.distances for spread in spreads]

    def _spread(self, members: NDArray[np.intp]) -> _Spread:
        rows = self.values[members].astype(np.float64, order="C", copy=False)
        gaps = np.isnan(rows)
        rows[gaps] = 0
        counts, sums = len(rows) - gaps.sum(axis=0), rows.sum(axis=0)
        center = sums / np.maximum(counts, 1)
        np.copyto(rows, center, where=gaps)
        squares = cdist(rows, center[None], "sqeuclidean")[:, 0]
        return _Spread(counts, sums, squares.sum(), np.sqrt(squares / (1 - gaps.mean(axis=1))))

    def beta(self) -> float:
        return 1 + _ratio(self.between, self.within)

    def davies_bouldin(self) -> float:
        if len(self.members) < 2:
            return np.nan
        spreads = np.array([distances.mean() for distances in self.distances])
        worst = []
        for spread, center in zip(spreads, self.centers, strict=True):
            apart = cdist(center[None], self.centers)[0]
            worst.append(np.max((spread + spreads) / np.where(apart > 0, apart, np.inf)))
        return float(np.mean(worst))

    def dunn(self, rows: int | None = None) -> float:
        if len(self.members) < 2:
            return np.nan
        members = self.members
        if rows is not None and (step := -(-sum(map(len, members)) // rows)) > 1:
            # At even steps from the outside in, which the order of the table cannot change.
            orders = (np.argsort(-distances) for distances in self.distances)
            members = [own[order[::step]] for own, order in zip(members, orders, strict=True)]
        groups = [
            np.where(np.isnan(group := self.values[own]), center, group)
            for own, center in zip(members, self.centers, strict=True)
        ]
        return _ratio(smallest_separation(groups), largest_diameter(groups, self.centers))

    def quantization_error(self) -> float:
        return float(np.concatenate(self.distances).mean())


def _ratio(numerator: float, denominator: float) -> float:
    with np.errstate(divide="ignore", invalid="ignore"):
        return float(np.divide(numerator, denominator))
