"""The models to measure ours against: those of the two papers, a forest and a linear model."""

from dataclasses import replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.validation import check_is_fitted
from threadpoolctl import threadpool_limits

from somics._options import RandomStateLike
from somics.assignment import UNASSIGNED, ClassAssignment
from somics.data import Blocks, TableLike, validate_blocks
from somics.som.batch import BatchSOM
from somics.som.online import OnlineSOM
from somics.steps import StandardizeFeatures
from somics.supervised import BaseClassifier

FOREST, LOGISTIC = "random forest", "logistic regression"
_SQUARED_LENGTH = 30  # of a typical row, as the linear models see it


def forest_and_linear(
    regression: bool = False, trees: int = 100, random_state: RandomStateLike = 0
) -> dict[str, Pipeline]:
    """Return a random forest, and a logistic or ridge regression on z-scores.

    Parameters
    ----------
    regression : bool, default False
        Whether they are to predict numbers, not classes.
    trees : int, default 100
    random_state : int, RandomState or None, default 0

    Examples
    --------
    >>> list(forest_and_linear())
    ['random forest', 'logistic regression']
    """
    if regression:
        forest = RandomForestRegressor(trees, max_features=1 / 3, random_state=random_state)
        name, linear = "ridge regression", RidgeCV(_SQUARED_LENGTH * np.logspace(-4, 3, 15))
    else:
        forest = RandomForestClassifier(trees, random_state=random_state)
        name, linear = LOGISTIC, LogisticRegression(max_iter=1000)
    return {
        FOREST: _within_float32(forest),
        name: make_pipeline(StandardizeFeatures(), FunctionTransformer(_bounded), linear),
    }


def _within_float32(trees: BaseEstimator) -> Pipeline:
    """scikit-learn's trees refuse what float32 cannot hold, as RDKit's descriptor Ipc can be."""
    return make_pipeline(FunctionTransformer(lambda X: np.clip(X, -1e30, 1e30)), trees)


def _bounded(z_scores: ArrayLike) -> np.ndarray:
    """Fill the gaps, draw in outliers, and scale so that the default penalty suits any width."""
    values = np.clip(np.asarray(z_scores), -5, 5)
    values[np.isnan(values)] = 0
    return np.asarray(values * np.sqrt(_SQUARED_LENGTH / values.shape[1]))


def tree_and_som(
    random_state: RandomStateLike = 0, n_jobs: int | None = None
) -> dict[str, Pipeline]:
    """Return Neighborly SOM's baselines: an entropy tree, standing in for C4.5, and a 20-node SOM.

    Both weight the classes equally, as Neighborly SOM does.

    Examples
    --------
    >>> list(tree_and_som())
    ['entropy tree', '20-node SOM']
    """
    tree = DecisionTreeClassifier(
        criterion="entropy",
        min_samples_leaf=2,  # as in C4.5
        class_weight="balanced",
        random_state=random_state,
    )
    som = OnlineSOM((4, 5), init="random", random_state=random_state, n_jobs=n_jobs)
    return {
        "entropy tree": _within_float32(tree),
        "20-node SOM": make_pipeline(StandardizeFeatures(), LabelledSOM(som)),
    }


def nearest_neighbors(max_k: int = 5) -> dict[str, Pipeline]:
    """Return MLMVN's baselines: k-NN on z-scores, for odd k. A missing value takes the mean.

    Examples
    --------
    >>> list(nearest_neighbors())
    ['1-NN', '3-NN', '5-NN']
    """
    return {
        f"{k}-NN": make_pipeline(
            StandardizeFeatures(),
            SimpleImputer(strategy="constant", keep_empty_features=True),
            KNeighborsClassifier(k),
        )
        for k in range(1, max_k + 1, 2)
    }


def neighbor_votes(X: np.ndarray, y: np.ndarray, new: np.ndarray) -> dict[str, ClassAssignment]:
    """Return what all of `nearest_neighbors` say of the `new` rows, from a single search."""
    models = nearest_neighbors(min(5, len(X)))
    widest = list(models.values())[-1].fit(X, y)
    with threadpool_limits(1):  # the threads would decide among equally near rows
        nearest = widest[-1].kneighbors(widest[:-1].transform(new), return_distance=False)
    votes = y[nearest, None] == widest.classes_
    shares = {name: votes[:, : m[-1].n_neighbors].mean(axis=1) for name, m in models.items()}
    return {n: ClassAssignment(widest.classes_, p.argmax(axis=1), p) for n, p in shares.items()}


class LabelledSOM(BaseClassifier):
    """An ordinary map as a classifier: a row gets the dominant class of the node that it fires.

    The classes weigh equally, whatever their sizes. A node that no training row fires takes the
    class of the nearest node that one does.

    Parameters
    ----------
    som : BatchSOM or OnlineSOM

    Attributes
    ----------
    som_ : the fitted map
    node_classes_ : ndarray of shape (nodes,)

    Examples
    --------
    >>> model = LabelledSOM(BatchSOM((1, 2))).fit([[0.0], [1.0], [9.0], [10.0]], list("aabb"))
    >>> model.predict([[8.0]]).tolist()
    ['b']
    """

    def __init__(self, som: BatchSOM | OnlineSOM) -> None:
        self.som = som

    def fit(self, X: TableLike, y: ArrayLike) -> Self:
        """Train the map, and label its nodes."""
        values = self._unnamed(X, reset=True)
        classes = self._learn_classes(X, y, len(values))
        self.som_ = clone(self.som).fit(values)
        nodes, winners = self.som_.weights_.reshape(-1, values.shape[1]), self.som_.winners(values)

        shares = np.zeros((len(nodes), len(self.classes_)))
        np.add.at(shares, (winners, classes), (winners >= 0) / np.bincount(classes)[classes])
        fired = shares.any(axis=1)
        nearest = type(self.som_).from_weights(nodes[None, fired]).winners(nodes)
        self.node_classes_ = self.classes_[shares[fired].argmax(axis=1)[nearest]]
        return self

    def assign(self, X: TableLike) -> ClassAssignment:
        """Return the class of each row's winner, with no probabilities. An empty row has none."""
        check_is_fitted(self)
        choices = np.r_[self.classes_.searchsorted(self.node_classes_), UNASSIGNED]
        return ClassAssignment(self.classes_, choices[self.som_.winners(self._unnamed(X))])

    def _unnamed(self, X: TableLike, reset: bool = False) -> Blocks:
        """Check the features' names here, so that the map need not know them."""
        blocks = validate_blocks(self, X, reset=reset, one_pass=not reset)
        return replace(blocks, feature_names=None)
