"""The classifiers that the two papers measure theirs against."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.impute import SimpleImputer
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from somics._options import RandomStateLike
from somics.preprocessing import StandardizeFeatures
from somics.som.online import OnlineSOM


def tree_and_som(random_state: RandomStateLike = 0, n_jobs: int | None = None) -> dict[str, Any]:
    """Return Neighborly SOM's baselines: an entropy tree, standing in for C4.5, and a 20-node SOM.

    Both weight the classes equally, as Neighborly SOM does.
    """
    tree = DecisionTreeClassifier(
        criterion="entropy",
        min_samples_leaf=2,  # as in C4.5
        class_weight="balanced",
        random_state=random_state,
    )
    som = OnlineSOM((4, 5), init="random", random_state=random_state, n_jobs=n_jobs)
    return {
        "entropy tree": tree,
        "20-node SOM": make_pipeline(StandardizeFeatures(), LabelledSOM(som)),
    }


def nearest_neighbors(max_k: int = 5) -> dict[str, Any]:
    """Return MLMVN's baselines: k-NN on z-scores, for odd k. A missing value takes the mean."""
    return {
        f"{k}-NN": make_pipeline(
            StandardizeFeatures(),
            SimpleImputer(strategy="constant", keep_empty_features=True),
            KNeighborsClassifier(k),
        )
        for k in range(1, max_k + 1, 2)
    }


class LabelledSOM(ClassifierMixin, BaseEstimator):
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
    """

    def __init__(self, som: Any) -> None:
        self.som = som

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Train the map, and label its nodes."""
        values, labels = validate_data(self, X, y, ensure_all_finite="allow-nan")
        check_classification_targets(labels)
        self.classes_, classes = np.unique(labels, return_inverse=True)
        self.som_ = clone(self.som).fit(values)
        nodes, winners = self.som_.weights_.reshape(-1, values.shape[1]), self.som_.winners(values)

        shares = np.zeros((len(nodes), len(self.classes_)))
        np.add.at(shares, (winners, classes), (winners >= 0) / np.bincount(classes)[classes])
        fired = shares.any(axis=1)
        nearest = type(self.som_).from_weights(nodes[None, fired]).winners(nodes)
        self.node_classes_ = self.classes_[shares[fired].argmax(axis=1)[nearest]]
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return the class of each row's winner. A row without values gets the first node's."""
        check_is_fitted(self)
        values = validate_data(self, X, reset=False, ensure_all_finite="allow-nan")
        return np.asarray(self.node_classes_[np.maximum(self.som_.winners(values), 0)])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
