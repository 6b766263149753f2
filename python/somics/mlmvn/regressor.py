"""Numbers as angles on an arc of the unit circle."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin
from sklearn.utils import Tags

from somics._options import RandomStateLike, check_real
from somics.assignment import ValueAssignment
from somics.data import TableLike, validate_array, validate_targets
from somics.mlmvn.base import BaseMLMVN, Floats, center_and_scale
from somics.supervised import regression_score


class MLMVNRegressor(RegressorMixin, BaseMLMVN):
    """A multilayer network of multi-valued neurons that predicts one or more numbers.

    The output neurons are continuous, and the angle of each is a target. The other parameters and
    the attributes are those of `MLMVNClassifier`; here every network sees every row.

    Parameters
    ----------
    margin : float, default 0.0
        A row teaches nothing once its output is within this angle of its target.
    init_scale : float, default 0.3
    learning_rate : float or None, default 1.0
    tol : float, "auto" or None, default 0.01

    Attributes
    ----------
    target_center_, target_scale_ : ndarray shaped like a row of y
        A prediction is `target_center_ + target_scale_ * angle`.

    Examples
    --------
    >>> X = np.linspace(0, 1, 30).reshape(-1, 1)
    >>> MLMVNRegressor().fit(X, X[:, 0] ** 2).score(X, X[:, 0] ** 2) > 0.9
    True
    """

    def __init__(
        self,
        hidden_layer_sizes: int | Sequence[int] | None = None,
        *,
        solver: str = "backprop",
        rule: str = "least_change",
        hidden_sectors: int | None = None,
        phase_range: float | None = None,
        margin: float = 0.0,
        n_networks: int | None = None,
        init_scale: float = 0.3,
        learning_rate: float | None = 1.0,
        alpha: float = 1.0,
        max_iter: int = 300,
        tol: float | str | None = 0.01,
        random_state: RandomStateLike = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.hidden_layer_sizes = hidden_layer_sizes
        self.solver = solver
        self.rule = rule
        self.hidden_sectors = hidden_sectors
        self.phase_range = phase_range
        self.margin = margin
        self.n_networks = n_networks
        self.init_scale = init_scale
        self.learning_rate = learning_rate
        self.alpha = alpha
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: TableLike, y: ArrayLike) -> Self:
        """Train the networks on rows `X` with targets `y`, of shape (rows,) or (rows, targets)."""
        margin = check_real("margin", self.margin, 0, 1)
        values = validate_array(self, X, reset=True, dtype=np.float64)
        targets = validate_targets(X, y, len(values))
        columns = validate_array(None, targets.reshape(len(values), -1), dtype=np.float64)
        center, two_deviations = center_and_scale(columns, threads=1)
        # A deviation is a quarter of a radian, or less, so that every target stays within a
        # quarter turn of the mean and far from where the circle closes.
        scale = np.maximum(2 * two_deviations, abs(columns - center).max(axis=0) / (np.pi / 2))
        self.target_center_ = center.reshape(targets.shape[1:])
        self.target_scale_ = np.where(np.isinf(scale), 0, scale).reshape(targets.shape[1:])
        seen_by_all = np.full(len(values), -1, np.int64)
        self._train(values, np.exp(1j * ((columns - center) / scale)), seen_by_all, 0, margin)
        return self

    def assign(self, X: TableLike) -> ValueAssignment:
        """Return the mean of the networks' predictions, in one pass over `X`."""
        angles = self._answers(X, lambda sums: np.angle(sums).mean(axis=1))
        angles = angles.reshape(-1, *self.target_center_.shape)
        return ValueAssignment(self.target_center_ + self.target_scale_ * angles)

    def predict(self, X: TableLike) -> Floats:
        """The mean of the networks' predictions, or NaN for a row with no value."""
        return self.assign(X).values

    def score(self, X: TableLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Return R² against the targets `y`. A row with no value counts as the training mean."""
        return regression_score(X, y, self.predict(X), self.target_center_, sample_weight)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags
