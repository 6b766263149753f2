"""Principal components, in bounded memory."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.utils.extmath import randomized_svd
from threadpoolctl import threadpool_limits

from somics._options import check_integer
from somics.data import Table, Values, as_blocks
from somics.data.sample import drawn_rows
from somics.steps.base import Step, sparse_spans

_FITTED_VALUES = 20_000_000
_LEAST_ROWS = 500


class PrincipalComponents(Step):
    """Replace the features by their first `k` principal components, `PC1` and so on.

    The axes come from a sample of 20 million values: 10,000 cells of 2,000 genes. A missing value
    counts as its feature's mean. A row with no value but 0, such as an empty droplet, has no place
    among the others, and becomes missing.

    Attributes
    ----------
    mean_ : ndarray of shape (features,)
    components_ : ndarray of shape (components, features)

    Examples
    --------
    >>> PrincipalComponents(1).fit_transform([[1, 1], [4, 5]]).round(1)
    array([[-2.5],
           [ 2.5]])
    """

    def __init__(self, k: int = 50) -> None:
        self.k = k

    @property
    def mixes_features(self) -> bool:
        return True

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> np.ndarray:
        """Return the names of the components."""
        super().get_feature_names_out(input_features)
        return np.array([f"PC{number + 1}" for number in range(self._width())], dtype=object)

    def _fit(self, X: Values) -> None:
        k = check_integer("k", self.k, 1)
        _, rows = drawn_rows(as_blocks(X), max(_LEAST_ROWS, _FITTED_VALUES // X.shape[1]))
        observed = np.count_nonzero(~np.isnan(rows), axis=0)
        self.mean_ = np.nansum(rows, axis=0, dtype=np.float64) / np.maximum(observed, 1)
        rows -= self.mean_
        with threadpool_limits(1):  # the BLAS rounds differently on more threads
            axes = randomized_svd(np.nan_to_num(rows, copy=False), k, n_iter=4, random_state=0)[2]
        peaks = np.take_along_axis(axes, np.abs(axes).argmax(axis=1)[:, None], axis=1)
        self.components_ = (axes * np.sign(peaks)).astype(np.float64)

    def _transform(self, X: np.ndarray) -> np.ndarray:
        return self._project(sparse.csr_array(X))

    def _project(self, X: sparse.csr_array) -> np.ndarray:
        # A sparse product adds each row's terms in order, whatever other rows come with it.
        gaps = np.isnan(X.data)
        stored = np.where(gaps, self.mean_[X.indices], X.data)
        filled, seen = (
            sparse.csr_array((values, X.indices, X.indptr), X.shape)
            for values in (stored, ~gaps & (X.data != 0))
        )
        scores = filled @ self.components_.T - (self.components_ * self.mean_).sum(axis=1)
        return np.where(seen.sum(axis=1)[:, None] > 0, scores, np.nan)

    def _apply(self, X: Values) -> Values:
        if not isinstance(X, sparse.csr_array):
            return super()._apply(X)
        return np.vstack([self._project(X[span]).astype(X.dtype) for span in sparse_spans(X)])

    def _width(self) -> int:
        return len(self.components_)

    def _describe(self, table: Table, result: Values) -> Table:
        names = pd.DataFrame(index=self.get_feature_names_out())
        return replace(table, values=result, column_info=names)
