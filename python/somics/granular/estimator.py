"""The self-organizing map with granular competitive learning."""

from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from somics import _core
from somics._core.granular import NodeDistance
from somics._options import RandomStateLike, check_choice, check_integer, check_real, draw_seed
from somics.assignment import ClusterAssignment, mean_distance
from somics.data import Blocks, TableLike, validate_blocks
from somics.data.extent import measure_extent
from somics.data.extremes import without_extreme_rows
from somics.data.metric import METRICS, normalized, values_of
from somics.granular.certainty import members_of, without_own_pull
from somics.som import search
from somics.som.trainable import MAX_EPOCHS

MAX_CLUSTERS = 2000
MAX_STARTS = 100_000


class GranularSOM(ClusterMixin, BaseEstimator):
    """Cluster rows by SOMGCL: a self-organizing map with one node per cluster.

    After one ordinary epoch, fuzzy-rough approximations of the clusters give the nodes new weights,
    and decide in each later epoch which nodes are neighbours. Single rows then change cluster while
    that lowers the squared error, and the best of several starts is kept. No cluster is empty.

    `X` may have missing values (NaN). A row with none observed, or with no direction under the
    cosine and correlation metrics, is unassigned: -1. Features are never rescaled.

    Parameters
    ----------
    n_clusters : int, default 4
    metric : {"euclidean", "cosine", "correlation"}, default "euclidean"
        Under the last two, rows and centres are normalised, so only a profile's shape counts.
    n_init : int, default 10
        Starts. Each after the first has a narrower neighbourhood and a lower learning rate.
    epochs : int, default 10
        Passes over the rows in each start.
    learning_rate : float, default 0.3
        That of the first start's first epoch. It falls to about a fifteenth.
    fuzzy_init : bool, default True
        Restart from the fuzzy initial weights after the first epoch.
    node_distance : {"fuzzy", "lower", "lattice"}, default "fuzzy"
        What makes nodes neighbours: their clusters' lower approximations and boundaries; the lower
        approximations alone, which is GSOM; or their places on the map, which without `fuzzy_init`
        is an ordinary SOM.
    condense : bool, default True
        Let the starts learn from a smaller stand-in for a large table: 1,000 random rows per
        cluster, or the 2,000 most variable features and the principal coordinates of all others,
        which keeps every distance. The final means and all attributes come from the whole table.
    random_state : int, RandomState or None, default 0
    n_jobs : int, optional
        Threads. By default all that OpenMP allows. The result is the same for any number.

    Attributes
    ----------
    labels_ : ndarray of shape (rows,)
    cluster_centers_ : ndarray of shape (clusters, features)
    certainty_ : ndarray of shape (rows,)
        How certainly each row belongs to its cluster; see `certainty`.
    dependency_ : ndarray of shape (clusters, features)
        How well each feature alone sets each cluster apart, from 0 to about 0.5; see
        `somics.fuzzy_rough.granules`. A cluster's highest are its markers, raised or lowered.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> som = GranularSOM(3).fit(load_iris().data)
    >>> som.cluster_centers_.shape
    (3, 4)
    """

    def __init__(
        self,
        n_clusters: int = 4,
        *,
        metric: str = "euclidean",
        n_init: int = 10,
        epochs: int = 10,
        learning_rate: float = 0.3,
        fuzzy_init: bool = True,
        node_distance: str = "fuzzy",
        condense: bool = True,
        random_state: RandomStateLike = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.n_init = n_init
        self.epochs = epochs
        self.learning_rate = learning_rate
        self.fuzzy_init = fuzzy_init
        self.node_distance = node_distance
        self.condense = condense
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: TableLike, y: Any = None) -> Self:
        """Cluster the rows of `X`. `y` is ignored."""
        self.fit_assign(X)
        return self

    def fit_assign(self, X: TableLike) -> ClusterAssignment:
        """Do as `fit(X).assign(X)` does, with no second search."""
        self._check_options()
        blocks = self._blocks(X, reset=True)
        rows, count = blocks.whole(), self.n_clusters
        plain = rows.scaling is None
        table = np.asarray(rows.values, np.float64) if plain else values_of(rows)
        usable = np.isfinite(table[:, 0])
        usable[~usable] = ~np.isnan(table[~usable]).all(axis=1)
        if weights := without_extreme_rows(blocks, measure_extent(blocks)).weights:
            usable &= weights.units > 0
        table = table if usable.all() else table[usable]
        if len(table) < count:
            raise ValueError(
                f"n_clusters is {count}, but X has only {len(table)} samples to assign"
            )

        centers = _core.granular.find_centers(
            table,
            blocks.threads,
            clusters=count,
            starts=self.n_init,
            condense=self.condense,
            epochs=self.epochs,
            learning_rate=self.learning_rate,
            fuzzy_init=self.fuzzy_init,
            node_distance=NodeDistance.__members__[self.node_distance],
            unit=not plain,
            seed=draw_seed(self.random_state),
        )
        centers = normalized(self.metric, centers, fallback=centers)
        assignment = _assign(blocks, centers)
        labels = assignment.clusters
        if len(np.unique(labels[usable])) < count:
            raise ValueError(
                f"n_clusters is {count}, but X has fewer distinct rows ({self.metric} metric)"
            )
        triangular = _core.fuzzy_rough.Relation.triangular
        lower = _core.fuzzy_rough.granules(
            table, labels[usable], count, triangular, blocks.threads
        )[1]
        self.cluster_centers_, self.labels_ = centers, labels
        self.dependency_ = np.nan_to_num(lower)
        self.members_ = members_of(blocks, assignment, usable)
        assignment = without_own_pull(self.members_, blocks, assignment)
        self.certainty_ = assignment.certainty
        return assignment

    def assign(self, X: TableLike) -> ClusterAssignment:
        """Place the rows of `X` in the clusters, in one pass.

        Returns
        -------
        ClusterAssignment
            Each row's two nearest centres, its distance and its certainty.

        Examples
        --------
        >>> som = GranularSOM(2).fit([[-1.0], [1.0], [9.0], [11.0]])
        >>> som.assign([[0.0], [2.0]]).certainty.tolist()
        [1.0, 0.75]
        """
        blocks, centers = self._read(X)
        assignment, members = _assign(blocks, centers), vars(self).get("members_")
        return assignment if members is None else without_own_pull(members, blocks, assignment)

    def predict(self, X: TableLike) -> np.ndarray:
        """Return each row's nearest cluster."""
        return search.find_winners(*self._read(X))

    def match(self, X: TableLike) -> tuple[np.ndarray, np.ndarray]:
        """Return each row's cluster, and its distance to that centre in the metric."""
        return search.match(*self._read(X))

    def certainty(self, X: TableLike) -> np.ndarray:
        """Return 1 - (distance to a row's own centre) / (distance to the next nearest).

        That is 1 at a centre, 0 on the border between two clusters, and NaN for an unassigned row.
        A row that the model was fitted to is left out of its own centre, so that it scores as a new
        row would, and noise scores about 0. So does every row if there is only one cluster.
        """
        return self.assign(X).certainty

    def markers(self, count: int = 20) -> pd.DataFrame:
        """Return the features on which each cluster depends most.

        `shift` is the cluster's centre less the mean of the other rows' centres.
        """
        check_is_fitted(self, "cluster_centers_")
        centers, sizes = (
            self.cluster_centers_,
            np.bincount(self.labels_[self.labels_ >= 0])[:, None],
        )
        others = ((sizes * centers).sum(axis=0) - sizes * centers) / np.maximum(
            sizes.sum() - sizes, 1
        )
        ranks = np.argsort(-self.dependency_, kind="stable")[:, : check_integer("count", count, 1)]
        cluster, feature = np.indices(ranks.shape)[0].ravel(), ranks.ravel()
        names = getattr(self, "feature_names_in_", np.arange(self.n_features_in_))
        columns = {
            "feature": names[feature],
            "dependency": self.dependency_[cluster, feature],
            "shift": (centers - others)[cluster, feature],
        }
        return pd.DataFrame(columns, pd.Index(cluster, name="cluster"))

    def quantization_error(self, X: TableLike) -> float:
        """Return the mean distance from a row to its cluster's centre, in the metric."""
        return mean_distance(self.match(X)[1])

    def score(self, X: TableLike, y: Any = None) -> float:
        """Return minus the quantization error, so that higher is better."""
        return -self.quantization_error(X)

    def _check_options(self) -> None:
        check_integer("n_clusters", self.n_clusters, 1, MAX_CLUSTERS)
        check_choice("metric", self.metric, METRICS)
        check_integer("n_init", self.n_init, 1, MAX_STARTS)
        check_integer("epochs", self.epochs, 1, MAX_EPOCHS)
        check_real("learning_rate", self.learning_rate, 0, 1, above=True)
        check_choice("fuzzy_init", self.fuzzy_init, (False, True))
        check_choice("node_distance", self.node_distance, tuple(NodeDistance.__members__))
        check_choice("condense", self.condense, (False, True))

    def _blocks(self, X: TableLike, reset: bool) -> Blocks:
        return validate_blocks(self, X, reset=reset, metric=self.metric, n_jobs=self.n_jobs)

    def _read(self, X: TableLike) -> tuple[Blocks, np.ndarray]:
        check_is_fitted(self, "cluster_centers_")
        return self._blocks(X, reset=False), self.cluster_centers_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags


def _assign(blocks: Blocks, centers: np.ndarray) -> ClusterAssignment:
    return ClusterAssignment(
        *blocks.gather(partial(search.two_best_centers, centers, blocks.metric))
    )
