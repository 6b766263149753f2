"""The preprocessing steps, as scikit-learn transformers.

They all keep three promises. A missing value stays missing, and no number becomes missing. What
`fit` stores is the same to the bit for any row order. And `transform` treats each row on its own,
so a large table can go through it in blocks.
"""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import assert_all_finite, check_is_fitted

from somics._options import check_choice, check_integer, check_real
from somics.data import (
    Blocks,
    TableLike,
    as_blocks,
    column_moments,
    validate_array,
    validate_blocks,
)


class _Step(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Validates input for subclasses, which define `_fit` and `_transform`."""

    def fit(self, X: TableLike, y: Any = None) -> Self:
        """Learn what the step needs from the rows of `X`."""
        if isinstance(X, Blocks):
            self._fit(validate_blocks(self, X, reset=True))
        else:
            self._fit(as_blocks(self._validate(X, reset=True)))
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Apply the step to each row of `X`, with the stored parameters."""
        check_is_fitted(self)
        X = self._validate(X, reset=False)
        return self._transform(X).astype(X.dtype, copy=False)

    def transform_blocks(self, X: Blocks) -> Blocks:
        """Do the same to a table on disk, in float64, each time that a block is read."""
        check_is_fitted(self)
        names = list(self.get_feature_names_out())
        blocks = validate_blocks(self, X, reset=False).then(
            lambda values: self._transform(np.ascontiguousarray(values, np.float64)), len(names)
        )
        blocks.feature_names = names
        return blocks

    def _validate(self, X: ArrayLike, reset: bool) -> np.ndarray:
        # In C order, since NumPy adds up a row in an order that depends on the layout.
        array = validate_array(self, X, reset=reset)
        assert_all_finite(array, allow_nan=True, input_name="X")
        return array

    def _fit(self, X: Blocks) -> None:
        """Check the options and store the statistics, if the step has any."""

    def _transform(self, X: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


class Log2(_Step):
    """Take `log2(max(x, floor) + offset)`.

    The default suits raw intensities, which can be 0 or negative after background correction.
    Use `Log2(floor=0, offset=1)` for counts.
    """

    def __init__(self, floor: float = 1.0, offset: float = 0.0) -> None:
        self.floor = floor
        self.offset = offset

    def _fit(self, X: Blocks) -> None:
        offset = check_real("offset", self.offset, 0)
        check_real("floor", self.floor, 0, above=offset == 0)

    def _transform(self, X: np.ndarray) -> np.ndarray:
        values: np.ndarray = np.maximum(X, self.floor, dtype=np.float64)
        values += self.offset
        np.log2(values, out=values)
        return values


class Arcsinh(_Step):
    """Take `arcsinh(x / cofactor)`: linear near 0, and a logarithm far from it on either side.

    The usual cofactors are 150 for flow cytometry and 5 for mass cytometry.
    """

    def __init__(self, cofactor: float = 150.0) -> None:
        self.cofactor = cofactor

    def _fit(self, X: Blocks) -> None:
        check_real("cofactor", self.cofactor, 0, above=True)

    def _transform(self, X: np.ndarray) -> np.ndarray:
        return np.asarray(np.arcsinh(X / self.cofactor))


class LibrarySize(_Step):
    """Scale the counts of each sample so that they add up to the median sample's total.

    Parameters
    ----------
    samples : {"rows", "columns"}
        With "rows", each row is scaled by its own total. With "columns" the rows are genes, and
        each column is scaled by the total that it had in `fit`: a few genes from the same samples
        then get the same values as they do in the whole table.

    Attributes
    ----------
    target_ : float
        The median total of the samples that have any counts.
    sizes_ : ndarray of shape (features,)
        Each column's total, if the samples are the columns.
    """

    def __init__(self, samples: str = "rows") -> None:
        self.samples = samples

    def _fit(self, X: Blocks) -> None:
        check_choice("samples", self.samples, ("rows", "columns"))
        if self.samples == "columns":
            count, mean, _ = column_moments(X)
            sizes = self.sizes_ = np.nan_to_num(count * mean)
        else:
            sizes = X.stack(lambda block: _row_sums(block.rows.values))
        self.target_ = float(np.median(sizes[sizes > 0])) if (sizes > 0).any() else 1.0

    def _transform(self, X: np.ndarray) -> np.ndarray:
        sizes = self.sizes_ if self.samples == "columns" else _row_sums(X)
        return np.asarray(X * (self.target_ / np.where(sizes > 0, sizes, self.target_)))


class CenterFeatures(_Step):
    """Subtract from each feature its mean, `mean_`."""

    def _fit(self, X: Blocks) -> None:
        self.mean_ = np.nan_to_num(column_moments(X)[1])

    def _transform(self, X: np.ndarray) -> np.ndarray:
        return np.asarray(X - self.mean_)


class StandardizeFeatures(_Step):
    """Z-score each feature by its `mean_` and `scale_`. A constant feature is only centred."""

    def _fit(self, X: Blocks) -> None:
        _, mean, variance = column_moments(X)
        self.mean_ = np.nan_to_num(mean)
        self.scale_ = _divisor(mean, variance)

    def _transform(self, X: np.ndarray) -> np.ndarray:
        return np.asarray((X - self.mean_) / self.scale_)


class StandardizeRows(_Step):
    """Z-score each row over its observed values, so that only the shape of a profile counts."""

    def _transform(self, X: np.ndarray) -> np.ndarray:
        count = np.maximum(_row_sums(~np.isnan(X)), 1)
        mean = _row_sums(X) / count
        centered = X - mean
        return np.asarray(centered / _divisor(mean, _row_sums(centered**2) / count))


class MostVariable(_Step):
    """Keep the `k` features of highest variance, whose positions are `selected_`."""

    def __init__(self, k: int = 1000) -> None:
        self.k = k

    def _fit(self, X: Blocks) -> None:
        k = check_integer("k", self.k, 1)
        self.selected_ = np.sort(np.argsort(-column_moments(X)[2], kind="stable")[:k])

    def _transform(self, X: np.ndarray) -> np.ndarray:
        return X[:, self.selected_]

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> np.ndarray:
        """Return the names of the features that are kept."""
        return np.asarray(super().get_feature_names_out(input_features)[self.selected_])


def _row_sums(X: np.ndarray) -> np.ndarray:
    return np.asarray(np.nansum(X, axis=1, keepdims=True, dtype=np.float64))


def _divisor(mean: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """Return the standard deviation, or 1 where it is no more than the mean's rounding error."""
    deviation = np.sqrt(variance)
    return np.where(deviation > 1e-14 * np.abs(mean), deviation, 1.0)
