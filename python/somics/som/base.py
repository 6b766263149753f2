"""A fitted map: everything that does not depend on how it was trained."""

from copy import deepcopy
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    TransformerMixin,
)
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from somics._options import check_choice, check_integer
from somics.assignment import UNASSIGNED, NodeAssignment, mean_distance
from somics.data import Blocks, validate_array, validate_blocks
from somics.data.metric import METRICS, distances_from_squares, normalized
from somics.som import search
from somics.som.grouping import GROUPINGS, group_nodes
from somics.som.lattice import Lattice
from somics.som.layers import Layered, Layers, LayerWeights, as_fitted
from somics.som.members import Members
from somics.som.start import check_weights


class BaseSOM(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator):
    """What `BatchSOM` and `OnlineSOM` offer once they are fitted.

    A row with no observed value, or with no direction under the cosine and correlation metrics, is
    unassigned: its winner and cluster are -1, and the error measures leave it out.
    """

    n_clusters: int | None
    grouping: str
    topology: str
    toroidal: bool
    metric: str
    layers: Layers
    layer_weights: LayerWeights
    n_jobs: int | None
    #: Only on a map whose clusters were given names.
    cluster_names_: list[str]
    unnamed_clusters_: np.ndarray

    @classmethod
    def from_weights(cls, weights: ArrayLike, **options: Any) -> Self:
        """Return a fitted map with these weights, of shape (rows, columns, features).

        `options` are the constructor's. With `n_clusters`, all nodes count the same.
        """
        som = cls(**{"shape": np.shape(weights)[:2], "init": weights, **options})
        som._check_map_options()
        if som.layers is not None or som.layer_weights is not None:
            raise ValueError("`layers` are scaled by their data, so only `fit` takes them")
        array = check_weights("weights", weights, som.metric)
        som._lattice(array.shape).check(array.shape[2])
        som.hits_ = np.zeros(array.shape[:2], dtype=np.int64)
        som.member_means_ = np.empty((0, array.shape[2]))
        som.node_clusters_ = som._group(array, som.hits_, som.member_means_)
        som.convergence_ = np.empty(0)
        som.n_features_in_ = array.shape[2]
        som.weights_ = array
        return som

    @property
    def lattice(self) -> Lattice:
        """The geometry of the fitted map."""
        check_is_fitted(self, "weights_")
        return self._lattice(self.weights_.shape)

    def assign(self, X: Layered) -> NodeAssignment:
        """Place the rows of `X` on the map, in one pass.

        Returns
        -------
        NodeAssignment
            Each row's two best nodes, its distance and its cluster.

        Examples
        --------
        >>> from somics import BatchSOM
        >>> som = BatchSOM.from_weights([[[0.0], [10.0], [20.0]]])
        >>> found = som.assign([[1.0], [18.0]])
        >>> found.winners.tolist(), found.quality()["quantization_error"]
        ([0, 2], 1.5)
        """
        blocks, nodes = self._read(X)
        lattice = self.lattice
        # As many rows as in training are most likely the same ones. Dask would have to ship these.
        known = getattr(self, "winners_", ())
        hints = np.asarray(known) if len(known) == len(blocks) and not blocks.on_dask else None
        winners, runners_up, distances, torn = blocks.gather(
            partial(search.two_best_nodes, nodes, lattice, self.metric, hints)
        )
        clusters, shape = self.clusters_of(winners), (lattice.rows, lattice.columns)
        return NodeAssignment(winners, runners_up, distances, clusters, torn, shape)

    def winners(self, X: Layered) -> np.ndarray:
        """Return each row's nearest node, as `row * columns + column`. Ties go to the lowest."""
        return search.find_winners(*self._read(X))

    def match(self, X: Layered) -> tuple[np.ndarray, np.ndarray]:
        """Return each row's winner, and its distance to it in the map's metric."""
        return search.match(*self._read(X))

    def predict(self, X: Layered) -> np.ndarray:
        """Return each row's cluster."""
        return self.clusters_of(self.winners(X))

    def transform(self, X: Layered) -> np.ndarray:
        """Return the distance from each row to each node, in the map's metric.

        Returns
        -------
        ndarray of shape (rows, nodes)
            NaN for an unassigned row. `get_feature_names_out` names the columns.

        Examples
        --------
        >>> from somics import BatchSOM
        >>> BatchSOM.from_weights([[[0.0], [10.0]]]).transform([[1.0]]).tolist()
        [[1.0, 9.0]]
        """
        blocks, nodes = self._read(X)
        return blocks.stack(partial(search.distances_to_nodes, nodes, self.metric))

    def regroup(self, n_clusters: int | None) -> Self:
        """Return a fitted copy whose nodes are grouped anew. It takes no data and no training.

        Parameters
        ----------
        n_clusters : int or None
            The number of clusters. With None, each node is a cluster.

        Examples
        --------
        >>> from sklearn.datasets import load_iris
        >>> from somics import BatchSOM
        >>> som = BatchSOM((6, 10)).fit(load_iris().data)
        >>> np.unique(som.regroup(3).labels_).tolist()
        [0, 1, 2]
        """
        check_is_fitted(self, "weights_")
        som = deepcopy(self)
        som.n_clusters = n_clusters
        som._check_map_options()
        som.node_clusters_ = som._group(som.weights_, som.hits_, som.member_means_)
        if "winners_" in vars(som):
            som.labels_ = som.clusters_of(som.winners_)
        elif "labels_" in vars(som):  # the rows' nodes are unknown, so their clusters cannot follow
            del som.labels_
        return som

    def clusters_of(self, winners: np.ndarray) -> np.ndarray:
        """Return the cluster of each of these nodes."""
        of_node = self.node_clusters_.ravel()
        if np.array_equal(of_node, np.arange(len(of_node))):
            return np.asarray(winners, np.int32)  # millions of rows then hold one array, not two
        return np.asarray(np.r_[of_node, np.int32(UNASSIGNED)][winners])

    def impute(self, X: Layered) -> np.ndarray:
        """Return `X` with each missing value taken from its row's winner, in the units of `X`."""
        blocks, nodes = self._read(X)
        if self._scales is None:
            return blocks.stack(partial(search.impute_block, nodes, self.metric))
        values = validate_array(None, as_fitted(self, X))
        guesses = np.vstack([self.weights_.reshape(nodes.shape), np.full(nodes.shape[1], np.nan)])
        return np.where(np.isnan(values), guesses[search.find_winners(blocks, nodes)], values)

    def quantization_error(self, X: Layered) -> float:
        """Return the mean distance from a row to its winner, in the map's metric."""
        return mean_distance(self.match(X)[1])

    def topographic_error(self, X: Layered) -> float:
        """Return the share of rows whose two best nodes do not touch. Corners count as touching."""
        return self.assign(X).quality()["topographic_error"]

    def score(self, X: Layered, y: Any = None) -> float:
        """Return minus the quantization error, so that higher is better."""
        return -self.quantization_error(X)

    def u_matrix(self) -> np.ndarray:
        """Return each node's mean distance to the nodes that share an edge with it."""
        lattice, nodes = self.lattice, self._nodes(self.weights_)
        edges = lattice.edges()
        pieces = np.array_split(edges, 1 + nodes.size // 2**18)
        squares = [np.square(nodes[part[:, 0]] - nodes[part[:, 1]]).sum(axis=1) for part in pieces]
        lengths = distances_from_squares(self.metric, np.concatenate(squares))
        total = np.bincount(edges.ravel(), lengths.repeat(2), lattice.nodes)
        count = np.bincount(edges.ravel(), minlength=lattice.nodes)
        return np.asarray(total / np.maximum(count, 1)).reshape(lattice.rows, lattice.columns)

    def _check_map_options(self) -> None:
        check_choice("grouping", self.grouping, GROUPINGS)
        check_choice("topology", self.topology, ("rectangular", "hexagonal"))
        check_choice("toroidal", self.toroidal, (False, True))
        check_choice("metric", self.metric, METRICS)
        if self.n_clusters is not None:
            check_integer("n_clusters", self.n_clusters, 1)

    def _lattice(self, shape: tuple[int, ...]) -> Lattice:
        return Lattice(shape[0], shape[1], self.topology == "hexagonal", bool(self.toroidal))

    def _nodes(self, weights: np.ndarray) -> np.ndarray:
        return normalized(self.metric, self._scaled(weights).reshape(-1, weights.shape[2]))

    @property
    def _scales(self) -> np.ndarray | None:
        """With layers, distances are taken after each feature is multiplied by its scale."""
        return vars(self).get("feature_scales_")

    def _scaled(self, weights: np.ndarray) -> np.ndarray:
        return weights if self._scales is None else weights * self._scales

    def _unscaled(self, weights: np.ndarray) -> np.ndarray:
        return weights if self._scales is None else weights / self._scales

    def _scaled_blocks(self, blocks: Blocks) -> Blocks:
        if self._scales is None:
            return blocks
        return blocks.cut().then(partial(np.multiply, self._scales), blocks.shape[1])

    def _blocks(self, X: Layered, reset: bool) -> Blocks:
        table = as_fitted(self, X)
        blocks = validate_blocks(self, table, reset=reset, metric=self.metric, n_jobs=self.n_jobs)
        return blocks.uncut()

    def _read(self, X: Layered) -> tuple[Blocks, np.ndarray]:
        if not hasattr(self, "weights_"):  # the check itself would be a fifth of a small search
            check_is_fitted(self, "weights_")
        return self._scaled_blocks(self._blocks(X, reset=False)), self._nodes(self.weights_)

    def _settle(self, weights: np.ndarray, members: Members) -> None:
        """Take these as the final weights, with the rows that they win."""
        hits, winners = members.hits.reshape(weights.shape[:2]), members.winners
        means = members.means[members.hits > 0]
        self.node_clusters_ = self._group(weights, hits, means)
        self.weights_, self.hits_, self.winners_ = weights, hits, winners
        self.member_means_ = means
        self.labels_ = self.clusters_of(winners)

    def _group(self, weights: np.ndarray, hits: np.ndarray, means: np.ndarray) -> np.ndarray:
        for name in ("cluster_names_", "unnamed_clusters_"):  # they were those of other clusters
            self.__dict__.pop(name, None)
        lattice = self._lattice(hits.shape)
        return group_nodes(
            self._nodes(weights), hits, means, lattice, self.n_clusters, self.grouping
        )

    @property
    def _n_features_out(self) -> int:
        return int(self.hits_.size)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags
