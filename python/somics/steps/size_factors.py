"""Bring the samples of an expression table to one level, by the genes that do not change."""

import numpy as np

from somics._options import check_choice
from somics.data import Values, as_blocks
from somics.data.sample import distinct_rows
from somics.steps.base import Step

_TRIM = 0.3  # of the ratios at either end, as in edgeR's TMM
_LEAST_GENES = 100
# The reference comes from about this many values, and from no fewer rows than these.
_FITTED_VALUES = 1 << 22
_LEAST_ROWS = 200


class SizeFactors(Step):
    """Divide each sample by the trimmed mean of its ratios to the average sample.

    Unlike a sample's total, that is not swayed by a few abundant genes. The ratios are those of
    positive values, in the genes that nearly all samples have. A sample with none becomes missing.

    Parameters
    ----------
    samples : {"rows", "columns"}, default "rows"
        With "columns" the rows are genes, and each column keeps the factor that it had in `fit`.
    logged : bool, default False
        Whether the values are logarithms already, so that ratios are differences.

    Attributes
    ----------
    reference_ : ndarray of shape (features,)
        If the samples are the rows: each gene's mean logarithm, or NaN if it is not used.
    log_factors_ : ndarray of shape (features,)
        If they are the columns: the logarithm of each one's factor.

    Examples
    --------
    >>> SizeFactors().fit_transform([[1, 2, 3, 4], [4, 8, 12, 1000]])
    array([[  2.,   4.,   6.,   8.],
           [  2.,   4.,   6., 500.]])
    """

    def __init__(self, samples: str = "rows", logged: bool = False) -> None:
        self.samples = samples
        self.logged = logged

    @property
    def mixes_features(self) -> bool:
        return self.samples == "rows"

    def _fit(self, X: Values) -> None:
        check_choice("samples", self.samples, ("rows", "columns"))
        check_choice("logged", self.logged, (False, True))
        count = max(_LEAST_ROWS, _FITTED_VALUES // X.shape[1])
        logs = self._logs(distinct_rows(as_blocks(X), count))
        if self.samples == "rows":
            self.reference_ = self._reference(logs)
        else:
            self.log_factors_ = _trimmed_means(logs.T - self._reference(logs.T))

    def _transform(self, X: np.ndarray) -> np.ndarray:
        if self.samples == "columns":
            log_factors = self.log_factors_
        else:
            used = ~np.isnan(self.reference_)
            log_factors = _trimmed_means(self._logs(X[:, used]) - self.reference_[used])[:, None]
        return np.asarray(X - log_factors if self.logged else X / np.exp2(log_factors))

    def _logs(self, X: np.ndarray) -> np.ndarray:
        if self.logged:
            return np.asarray(X, np.float64)
        values = np.where(X > 0, X, np.nan).astype(np.float64, copy=False)
        return np.log2(values, out=values)

    def _reference(self, logs: np.ndarray) -> np.ndarray:
        seen = np.count_nonzero(~np.isnan(logs), axis=0)
        means = np.nansum(logs, axis=0) / np.where(seen, seen, np.nan)
        enough = np.sort(seen)[-_LEAST_GENES:].min(initial=len(logs))
        used = seen >= max(1, min(0.9 * seen.max(initial=0), enough))
        if not self.logged and used.sum() > _LEAST_GENES:
            # A shallow sample shows only the dim genes that it overstates.
            used &= means >= np.quantile(means[used], 0.25)
        return np.where(used, means, np.nan)


def _trimmed_means(X: np.ndarray) -> np.ndarray:
    """Return the mean of the middle of each row's observed values, or NaN."""
    observed = np.count_nonzero(~np.isnan(X), axis=1, keepdims=True)
    cut, places = (_TRIM * observed).astype(int), np.arange(X.shape[1])
    middle = (cut <= places) & (places < observed - cut)
    sums = np.where(middle, np.sort(np.ascontiguousarray(X), axis=1), 0).sum(axis=1)
    return np.asarray(sums / np.where(observed, observed - 2 * cut, np.nan).ravel())
