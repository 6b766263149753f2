"""Gene selection for wide tables."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from somics._options import check_integer

_GENES = 200


def default_selection(rows: int, features: int) -> int | None:
    """Return how many features to select: 200 if they outnumber the rows, and otherwise None."""
    return _GENES if features > max(rows, _GENES) else None


class AnovaSelector(SelectorMixin, BaseEstimator):
    """Keep the `k` features whose means differ most between the classes, by ANOVA's F.

    Unlike scikit-learn's `SelectKBest`, it takes missing values: they are left out of the F
    statistic, and stay missing.

    Attributes
    ----------
    scores_ : ndarray of shape (features,)
        F, or 0 where a feature is constant or has too few values.
    """

    def __init__(self, k: int = _GENES) -> None:
        self.k = k

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Score each feature on these rows."""
        check_integer("k", self.k, 1)
        values, labels = validate_data(self, X, y, dtype=np.float64, ensure_all_finite="allow-nan")
        # From the smallest value, a constant feature is exactly 0 and leaves no rounding error.
        values = values - np.fmin.reduce(values)
        by_class = [_sums(values[labels == name]) for name in np.unique(labels)]
        counts, totals, squares = np.stack(by_class, axis=1)
        count, classes = counts.sum(axis=0), np.count_nonzero(counts, axis=0)
        with np.errstate(divide="ignore", invalid="ignore"):
            offsets = totals / counts - totals.sum(axis=0) / count
            between = np.nansum(counts * offsets**2, axis=0) / (classes - 1)
            scores = between / (squares.sum(axis=0) / (count - classes))
        self.scores_ = np.where((classes > 1) & (scores > 0), scores, 0)
        return self

    def _get_support_mask(self) -> NDArray[np.bool_]:
        check_is_fitted(self)
        mask = np.zeros(len(self.scores_), bool)
        mask[np.argsort(-self.scores_, kind="stable")[: self.k]] = True
        return mask

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.required = True
        return tags


def _sums(X: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return each column's count, total, and sum of squares about its mean."""
    count, total = np.count_nonzero(~np.isnan(X), axis=0), np.nansum(X, axis=0)
    return np.array([count, total, np.nansum((X - total / np.maximum(count, 1)) ** 2, axis=0)])
