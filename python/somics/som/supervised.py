"""Maps that predict: the class or the target is one more layer in training, and unknown after."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from somics._options import check_real
from somics.assignment import ClassAssignment, ValueAssignment
from somics.data import TableLike, column_moments, extreme_cells, validate_array, validate_blocks
from somics.data.labels import validate_labels
from somics.som.batch import BatchSOM
from somics.som.layers import (
    Layered,
    Layers,
    LayerWeights,
    as_fitted,
    find_layers,
    join_layers,
    layer_scales,
)
from somics.som.search import find_winners
from somics.som.start import Shape
from somics.supervised import BaseClassifier, regression_score

_MAP_OPTIONS = ("shape", "epochs", "topology", "final_radius", "subsample", "n_jobs")


class _TargetMap(BaseEstimator):
    """Trains a map on the features and the targets together, and answers from the features."""

    def __init__(
        self,
        shape: Shape = None,
        *,
        target_weight: float = 0.5,
        layers: Layers = None,
        layer_weights: LayerWeights = None,
        epochs: int = 30,
        topology: str = "rectangular",
        final_radius: float = 0.5,
        subsample: bool = True,
        n_jobs: int | None = None,
    ) -> None:
        self.shape = shape
        self.target_weight = target_weight
        self.layers = layers
        self.layer_weights = layer_weights
        self.epochs = epochs
        self.topology = topology
        self.final_radius = final_radius
        self.subsample = subsample
        self.n_jobs = n_jobs

    def _features(self, X: Layered) -> tuple[TableLike, np.ndarray]:
        """Begin a fit: record the features and their layers. Return the table, and its values."""
        check_real("target_weight", self.target_weight, 1e-12, 1e12)
        table, of_tables = join_layers(X)
        values = validate_array(self, table, reset=True)
        everything = {"features": np.arange(values.shape[1])}
        self.layers_ = find_layers(self, self.layers, of_tables) or everything
        return table, values

    def _fit_map(self, values: np.ndarray, targets: np.ndarray) -> None:
        """Train the map. `targets` has a row for each of `values`."""
        count, means, variances = column_moments(values)
        if not count.any():
            raise ValueError("no row of X has a value")
        varies = np.sqrt(variances) > 1e-14 * np.abs(means)  # by more than rounding
        scales = layer_scales(self.layers_, self.layer_weights, varies)
        scales[varies] /= np.sqrt(variances[varies])
        target_scale = np.sqrt(self.target_weight / (column_moments(targets)[2].sum() or 1))

        shared = {name: vars(self)[name] for name in _MAP_OPTIONS}
        both = np.hstack([values, targets], dtype=np.float64)
        both *= np.r_[scales, np.full(targets.shape[1], target_scale)]
        joint, left_out = BatchSOM(**shared).fit(both), extreme_cells(both).rows
        del both
        weights, expected = np.split(joint.weights_, [len(scales)], axis=2)

        # The same nodes without the targets, and the rows that they win so.
        self.map_ = som = BatchSOM(**shared)
        som.layers_, som.feature_scales_ = self.layers_, scales
        som._adopt(weights, som._ranges(som._blocks(values, reset=True)))
        som.convergence_ = joint.convergence_
        if "feature_names_in_" in vars(self):
            som.feature_names_in_ = self.feature_names_in_

        # A node's own weights count as one row more, so that an empty node has an answer too.
        totals, won = expected.reshape(som.hits_.size, -1) / target_scale, som.winners_ >= 0
        won[left_out] = False
        np.add.at(totals, som.winners_[won], targets[won])
        totals /= np.bincount(som.winners_[won], minlength=len(totals))[:, None] + 1
        self.node_targets_ = totals.reshape(expected.shape)

    def _answers(self, X: Layered) -> np.ndarray:
        """Return the targets of each row's winner, or NaN for a row with no value."""
        check_is_fitted(self, "node_targets_")
        som, blocks = self.map_, validate_blocks(self, as_fitted(self, X), n_jobs=self.n_jobs)
        winners = find_winners(som._scaled_blocks(blocks), som._nodes(som.weights_))
        targets = self.node_targets_.reshape(som.hits_.size, -1)
        return np.asarray(np.vstack([targets, np.full(targets.shape[1], np.nan)])[winners])


class SupervisedSOM(_TargetMap, BaseClassifier):
    """A map that classifies, like `xyf` and `supersom` in R's kohonen.

    In training the class is a layer, so rows of one class gather on the map. A new row finds its
    node by its features alone, and gets the shares of the classes there. Features are z-scored,
    and may be missing (NaN). `X` may be a dict of tables, as for `BatchSOM`.

    `epochs`, `topology`, `final_radius`, `subsample` and `n_jobs` are as in `BatchSOM`.

    Parameters
    ----------
    shape : (int, int), int or None, default None
        As in `BatchSOM`: by default about 5 sqrt(rows) nodes.
    target_weight : float, default 0.5
        The weight of the class in training, where all features together have 1.
    layers, layer_weights : dict or list, default None
        As in `BatchSOM`. By default all features are one layer.

    Attributes
    ----------
    map_ : BatchSOM
        The map of the features alone, in their own units, for the viewer and the figures.
    node_targets_ : ndarray of shape (map rows, map columns, classes)
        Each class's share among the training rows that a node wins by their features.
    layers_ : dict of ndarray
        The positions of each layer's features.
    classes_ : ndarray of shape (classes,)

    See Also
    --------
    SupervisedSOMRegressor : The same for a numeric target.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> X, y = load_wine(return_X_y=True)
    >>> SupervisedSOM().fit(X[::2], y[::2]).score(X[1::2], y[1::2]) > 0.9
    True
    """

    def fit(self, X: Layered, y: ArrayLike) -> Self:
        """Train the map on the rows of `X` and their classes `y`."""
        table, values = self._features(X)
        codes = self._learn_classes(table, y, len(values))
        self._fit_map(values, (codes[:, None] == np.arange(len(self.classes_))).astype(float))
        shares = np.maximum(self.node_targets_, 0)  # an untrained node may lie beyond the data
        self.node_targets_ = shares / shares.sum(axis=2, keepdims=True)
        return self

    def assign(self, X: Layered) -> ClassAssignment:
        """Return each row's class and probabilities, in one pass over `X`."""
        choices, probabilities = self._decide(self._answers(X))
        return ClassAssignment(self.classes_, choices, probabilities)

    def predict_proba(self, X: Layered) -> np.ndarray:
        """Return each class's probability for each row, or NaN for a row with no value."""
        return np.asarray(self.assign(X).probabilities)

    def score(self, X: Layered, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Return the share of rows that get their class `y`. An unassigned row counts as wrong."""
        return super().score(as_fitted(self, X), y, sample_weight)


class SupervisedSOMRegressor(RegressorMixin, _TargetMap):
    """A map that predicts a number: the mean of the training rows on a row's node.

    The parameters and attributes are those of `SupervisedSOM`, with one column in `node_targets_`.

    Examples
    --------
    >>> X = np.random.default_rng(0).uniform(size=(1000, 2))
    >>> y = np.sin(6 * X[:, 0]) + X[:, 1]
    >>> SupervisedSOMRegressor().fit(X[:800], y[:800]).score(X[800:], y[800:]) > 0.9
    True
    """

    def fit(self, X: Layered, y: ArrayLike) -> Self:
        """Train the map on the rows of `X` and their targets `y`."""
        table, values = self._features(X)
        targets = validate_labels(table, y, len(values))
        self._fit_map(values, validate_array(None, targets[:, None], dtype=np.float64))
        return self

    def assign(self, X: Layered) -> ValueAssignment:
        """Return each row's prediction, in one pass over `X`."""
        return ValueAssignment(self._answers(X)[:, 0])

    def predict(self, X: Layered) -> np.ndarray:
        """Return each row's prediction, or NaN for a row with no value."""
        return self.assign(X).values

    def score(self, X: Layered, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Return R² against the targets `y`. A row with no value counts as the training mean."""
        table = as_fitted(self, X)
        mean = np.average(self.node_targets_[..., 0], weights=self.map_.hits_)
        return regression_score(table, y, self.predict(table), mean, sample_weight)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags
