"""Steps that bring samples or features to one scale."""

import numpy as np
from scipy import sparse

from somics._options import check_choice
from somics.data import Blocks, Values, column_moments
from somics.data.blocks import row_spans
from somics.steps.base import Step, sparse_spans


class LibrarySize(Step):
    """Scale the counts of each sample so that they add up to the median sample's total.

    Parameters
    ----------
    samples : {"rows", "columns"}, default "rows"
        With "rows", each row is scaled by its own total. With "columns" the rows are genes, and
        each column is scaled by the total that it had in `fit`: a few genes from the same samples
        then get the same values as they do in the whole table.

    Attributes
    ----------
    target_ : float
        The median total of the samples that have any counts.
    sizes_ : ndarray of shape (features,)
        Each column's total, if the samples are the columns.

    Examples
    --------
    >>> LibrarySize().fit_transform([[1, 3], [6, 6]]).tolist()
    [[2.0, 6.0], [4.0, 4.0]]
    """

    def __init__(self, samples: str = "rows") -> None:
        self.samples = samples

    @property
    def mixes_features(self) -> bool:
        return self.samples == "rows"

    def _fit(self, X: Values) -> None:
        check_choice("samples", self.samples, ("rows", "columns"))
        if self.samples == "columns":
            count, mean, _ = column_moments(X)
            sizes = self.sizes_ = np.nan_to_num(count * mean)
        else:
            sizes = row_totals(X)
        self.target_ = float(np.median(sizes[sizes > 0])) if (sizes > 0).any() else 1.0

    def _keeps_zeros(self) -> bool:
        return True

    def _factors(self, X: np.ndarray | sparse.csr_array) -> np.ndarray:
        sizes = self.sizes_ if self.samples == "columns" else row_totals(X)
        return np.asarray(self.target_ / np.where(sizes > 0, sizes, self.target_))

    def _transform(self, X: np.ndarray) -> np.ndarray:
        return np.asarray(X * self._factors(X))

    def _transform_stored(self, X: sparse.csr_array) -> np.ndarray:
        factors = self._factors(X).ravel()
        each = (
            factors[X.indices] if self.samples == "columns" else factors.repeat(np.diff(X.indptr))
        )
        return np.asarray(X.data * each)


class CenterFeatures(Step):
    """Subtract from each feature its mean, `mean_`.

    Examples
    --------
    >>> CenterFeatures().fit_transform([[1, 10], [3, 30]]).tolist()
    [[-1.0, -10.0], [1.0, 10.0]]
    """

    def _fit(self, X: Values) -> None:
        self.mean_ = np.nan_to_num(column_moments(X)[1])

    def _transform(self, X: np.ndarray) -> np.ndarray:
        return np.asarray(X - self.mean_)


class StandardizeFeatures(Step):
    """Z-score each feature by its `mean_` and `scale_`. A constant feature is only centred.

    Examples
    --------
    >>> StandardizeFeatures().fit_transform([[1, 10], [3, 30]]).tolist()
    [[-1.0, -1.0], [1.0, 1.0]]
    """

    def _fit(self, X: Values) -> None:
        _, mean, variance = column_moments(X)
        self.mean_ = np.nan_to_num(mean)
        self.scale_ = _divisor(mean, variance)

    def _transform(self, X: np.ndarray) -> np.ndarray:
        return np.asarray((X - self.mean_) / self.scale_)


class StandardizeRows(Step):
    """Z-score each row over its observed values, so that only the shape of a profile counts.

    Examples
    --------
    >>> StandardizeRows().fit_transform([[1, 3], [30, 10]]).tolist()
    [[-1.0, 1.0], [1.0, -1.0]]
    """

    @property
    def mixes_features(self) -> bool:
        return True

    def _transform(self, X: np.ndarray) -> np.ndarray:
        mean, variance = row_moments(X)
        return np.asarray((X - mean) / _divisor(mean, variance))


class CenterRows(Step):
    """Subtract from each row the mean of its observed values.

    Examples
    --------
    >>> CenterRows().fit_transform([[1, 3], [10, 30]]).tolist()
    [[-1.0, 1.0], [-10.0, 10.0]]
    """

    @property
    def mixes_features(self) -> bool:
        return True

    def _transform(self, X: np.ndarray) -> np.ndarray:
        return np.asarray(X - row_moments(X)[0])


def row_moments(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the mean and population variance of each row's observed values, as columns."""
    gaps = np.isnan(X)
    count = np.maximum(X.shape[1] - np.count_nonzero(gaps, axis=1, keepdims=True), 1)
    mean = np.where(gaps, 0, X).sum(axis=1, keepdims=True, dtype=np.float64) / count
    squares = np.square(X - mean)
    squares[gaps] = 0
    return mean, squares.sum(axis=1, keepdims=True) / count


def row_totals(X: Values) -> np.ndarray:
    """Return each row's sum, added from left to right, so that sparse and dense rows agree."""
    if isinstance(X, Blocks):
        return X.stack(lambda block: row_totals(block.rows.values))
    if isinstance(X, np.ndarray):
        spans = row_spans(len(X), X.shape[1], 1 << 17)
        sums = [np.nancumsum(X[span], axis=1, dtype=np.float64)[:, -1].copy() for span in spans]
    else:
        sums = [_without_gaps(X[span]) @ np.ones(X.shape[1]) for span in sparse_spans(X)]
    return np.concatenate(sums)[:, None]


def _without_gaps(X: sparse.csr_array) -> sparse.csr_array:
    stored = X.data.astype(np.float64)
    stored[np.isnan(stored)] = 0
    return sparse.csr_array((stored, X.indices, X.indptr), X.shape)


def _divisor(mean: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """Return the standard deviation, or 1 where it is no more than the mean's rounding error."""
    deviation = np.sqrt(variance)
    return np.where(deviation > 1e-14 * np.abs(mean), deviation, 1.0)
