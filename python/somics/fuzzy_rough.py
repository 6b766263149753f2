"""Fuzzy-rough sets: how well each feature, on its own, tells a set of rows from the others.

Each feature is scaled to [0, 1], and gives a fuzzy relation between rows x and y with values a:

- "order": `R = max(0, a(y) - a(x))`. SOMGCL learns with this one.
- "triangular": `R = max(0, 1 - |a(y) - a(x)| / s)`, with s the feature's standard deviation. This
  is a similarity, and the one by which to rank features.
"""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from somics._core import fuzzy_rough as kernels
from somics._options import RandomStateLike, check_choice, check_integer, thread_count
from somics.data.gate import TableLike, validate_array
from somics.data.labels import validate_labels
from somics.granular import GranularSOM
from somics.steps.scored import ScoreSelector

__all__ = ["DependencySelector", "Granules", "approximations", "granules"]

MAX_GRANULES = 2**28  # classes x features


def _relation(name: str) -> kernels.Relation:
    check_choice("relation", name, tuple(kernels.Relation.__members__))
    return kernels.Relation.__members__[name]


def approximations(
    X: TableLike,
    membership: ArrayLike,
    relation: str = "order",
    *,
    connectives: str = "lukasiewicz",
    pairwise: bool = False,
    n_jobs: int | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the lower and upper approximations of one fuzzy set d, under each feature.

    `lower(x) = min over y of I(R(x, y), d(y))` is how surely x belongs, and
    `upper(x) = max over y of T(R(x, y), d(y))` is how possibly. Each is shaped like `X`, and is NaN
    where `X` is.

    Parameters
    ----------
    X : table of shape (rows, features)
    membership : array-like of shape (rows,)
        Each row's degree in the set, from 0 to 1. A Series is joined to the rows by its index.
    relation : {"order", "triangular"}, default "order"
    connectives : {"lukasiewicz", "godel", "product"}, default "lukasiewicz"
        The implication I and the t-norm T; "product" goes with Kleene and Dienes's implication.
        Lukasiewicz's take a time linear in the rows, up to a sort. The others compare all pairs.
    pairwise : bool, default False
        Compare all pairs under Lukasiewicz's connectives too. The result is the same.
    n_jobs : int, optional
        Threads. By default all that OpenMP allows.

    Examples
    --------
    >>> lower, upper = approximations([[0.0], [0.1], [1.0]], [1, 1, 0], "triangular")
    >>> lower.ravel()
    array([1., 1., 0.])
    """
    check_choice("connectives", connectives, tuple(kernels.Connectives.__members__))
    check_choice("pairwise", pairwise, (False, True))
    table = validate_array(None, X, dtype=np.float64)
    degrees = np.ascontiguousarray(
        validate_labels(X, membership, len(table), "membership"), np.float64
    )
    if not ((degrees >= 0) & (degrees <= 1)).all():
        raise ValueError(f"membership must hold a number from 0 to 1 for each of {len(table)} rows")
    rules = _relation(relation), kernels.Connectives.__members__[connectives], pairwise
    lower, upper = kernels.approximations(table, degrees, *rules, thread_count(n_jobs))
    return lower.T, upper.T


class Granules(NamedTuple):
    """What `granules` finds. The matrices are classes x features, and NaN where no value is."""

    classes: np.ndarray
    membership: np.ndarray  #: each row's, in its own class
    dependency: np.ndarray  #: the mean lower approximation of a class's own rows
    boundary: np.ndarray  #: the mean upper approximation, less the dependency


def granules(
    X: TableLike, labels: ArrayLike, relation: str = "triangular", *, n_jobs: int | None = None
) -> Granules:
    """Make each class a fuzzy set, and approximate it by each feature.

    A row belongs to its own class to the degree `1 / (1 + Z**2)`, with Z its root mean square
    z-score within that class, and to the others not at all. So a typical row has about 0.5, and
    so has the dependency on a feature that sets a class wholly apart.

    Examples
    --------
    >>> granules([[0.0], [1.0], [9.0], [10.0]], ["a", "a", "b", "b"]).dependency.round(2).tolist()
    [[0.5], [0.5]]
    """
    table = validate_array(None, X, dtype=np.float64)
    classes, codes = np.unique(
        validate_labels(X, labels, len(table), "labels"), return_inverse=True
    )
    if len(classes) * table.shape[1] > MAX_GRANULES:
        raise ValueError(f"classes x features is limited to {MAX_GRANULES:,}")
    membership, lower, upper = kernels.granules(
        table, codes.astype(np.int32), len(classes), _relation(relation), thread_count(n_jobs)
    )
    return Granules(classes, membership, lower, upper - lower)


class DependencySelector(ScoreSelector):
    """Select the features on which the classes, or the clusters found, depend most.

    A feature scores high where rows of different classes have different values, whatever the shape
    of their distributions. Missing values are passed over.

    Parameters
    ----------
    k : int, default 50
        The features to keep, or all if there are fewer.
    n_clusters : int, default 2
        Without labels, `fit` takes this many clusters from `GranularSOM` for the classes.
    random_state : int, RandomState or None, default 0
        Only the clustering draws.
    n_jobs : int, optional
        Threads. By default all that OpenMP allows.

    Attributes
    ----------
    scores_ : ndarray of shape (features,)
        The dependency under the triangular relation, averaged over the classes.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> DependencySelector(k=2).fit(*load_iris(return_X_y=True)).get_support(indices=True)
    array([2, 3])
    """

    def __init__(
        self,
        k: int = 50,
        *,
        n_clusters: int = 2,
        random_state: RandomStateLike = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.k = k
        self.n_clusters = n_clusters
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: TableLike, y: ArrayLike | None = None) -> Self:
        """Score each feature of `X` by the classes `y`, or else by clusters."""
        check_integer("k", self.k, 1)
        table = validate_array(self, X, reset=True, dtype=np.float64)
        if y is None:
            som = GranularSOM(self.n_clusters, random_state=self.random_state, n_jobs=self.n_jobs)
            dependency = som.fit(table).dependency_
        else:
            labels = validate_labels(X, y, len(table))
            dependency = np.nan_to_num(granules(table, labels, n_jobs=self.n_jobs).dependency)
        if y is not None and len(dependency) < 2:
            raise ValueError("y has only one class, so no feature can tell classes apart")
        self.scores_ = dependency.mean(axis=0)
        return self
