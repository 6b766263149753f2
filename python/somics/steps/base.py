"""What all steps share: they take any input, and leave a large or sparse table as it is held."""

from copy import copy
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import assert_all_finite, check_is_fitted

from somics.data import Blocks, Table, TableLike, Values, as_blocks, row_names, validate
from somics.data.blocks import row_spans

_SPARSE_VALUES = 1 << 20  # stored values at a time


class _Framed(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    def transform(self, X: TableLike, result: np.ndarray) -> np.ndarray:
        """Return `result`, which scikit-learn wraps as `set_output` asks."""
        return result


class _Streaming:
    """No subclass of scikit-learn's mixins, which would wrap blocks in a DataFrame too."""

    def transform(self: Any, X: TableLike) -> Any:
        """Apply the step to each row of `X`, with the stored parameters.

        An array or DataFrame gives an array, or what `set_output` asks for, and a `Table` gives a
        Table. A sparse matrix stays sparse if its zeros stay 0. Otherwise it gives `Blocks`, as a
        memory-mapped array and a Dask collection do: these are computed whenever they are read.
        """
        check_is_fitted(self)
        result = self._result(X)
        if isinstance(X, Table):
            return self._describe(X, result)
        if isinstance(result, np.ndarray):
            return _Framed.transform(self, X, result)
        if "feature_names_in_" not in vars(self):
            return result
        names = self.get_feature_names_out().tolist()
        if isinstance(result, Blocks):
            return replace(result, feature_names=names)
        rows = row_names(X)
        rows = pd.RangeIndex(result.shape[0]) if rows is None else rows
        return Table(result, pd.DataFrame(index=rows), pd.DataFrame(index=names))

    def fit_transform(self: Any, X: TableLike, y: Any = None) -> Any:
        """Fit the step, and apply it to the same rows."""
        return self.fit(X, y).transform(X)


class Step(_Streaming, _Framed):  # type: ignore[misc]
    """A transformer that treats each row on its own. Subclasses define `_fit` and `_transform`.

    Examples
    --------
    >>> class Negated(Step):
    ...     def _transform(self, X):
    ...         return -X
    >>> Negated().fit_transform([[1.0, -2.0]]).tolist()
    [[-1.0, 2.0]]
    """

    def fit(self, X: TableLike, y: Any = None) -> Self:
        """Learn what the step needs from the rows of `X`."""
        self._fit(validate(self, X, reset=True))
        return self

    @property
    def mixes_features(self) -> bool:
        """Whether a value of the result depends on other values of its row."""
        return False

    def _fit(self, X: Values) -> None:
        """Check the options and store the statistics, if the step has any."""

    def _transform(self, X: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _keeps_zeros(self) -> bool:
        """Say whether 0 stays 0, so that `_transform_stored` can do the work on a sparse matrix."""
        return False

    def _transform_stored(self, X: sparse.csr_array) -> np.ndarray:
        """Return the new `X.data`. This will do for a step that treats all values alike."""
        return self._transform(X.data)

    def _width(self) -> int:
        return int(self.n_features_in_)

    def _describe(self, table: Table, result: Values) -> Table:
        return replace(table, values=result)

    def _result(self, X: TableLike) -> Values:
        """Return the new values. A step that needs a Table's annotations overrides this."""
        return self._apply(validate(self, X))

    def _apply(self, X: Values) -> Values:
        if isinstance(X, sparse.csr_array) and self._keeps_zeros():
            return self._apply_sparse(X)
        # A copy, so that a later fit cannot change blocks that are yet to be read.
        blocks = as_blocks(X).then(copy(self)._apply_dense, self._width())
        return np.asarray(blocks) if isinstance(X, np.ndarray) else blocks

    def _apply_dense(self, X: np.ndarray) -> np.ndarray:
        assert_all_finite(X, allow_nan=True, input_name="X")
        result, largest = self._transform(X), np.finfo(X.dtype).max
        if result.dtype == X.dtype:
            return result
        # What would overflow stays a number, which the estimators know as extreme.
        return np.asarray(result.clip(-largest, largest).astype(X.dtype))

    def _apply_sparse(self, X: sparse.csr_array) -> sparse.csr_array:
        assert_all_finite(X.data, allow_nan=True, input_name="X")
        stored = np.empty_like(X.data)
        for span in sparse_spans(X):
            stored[X.indptr[span.start] : X.indptr[span.stop]] = self._transform_stored(X[span])
        return sparse.csr_array((stored, X.indices, X.indptr), X.shape)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


class Selector(Step):
    """A step that keeps some features. Subclasses define `_support`.

    Examples
    --------
    >>> class First(Selector):
    ...     def _support(self):
    ...         return np.array([0])
    >>> First().fit_transform([[1.0, 2.0]]).tolist()
    [[1.0]]
    """

    def get_support(self, indices: bool = False) -> np.ndarray:
        """Return a mask of the features that are kept, or with `indices` their positions."""
        check_is_fitted(self)
        kept = self._support()
        return kept if indices else np.isin(np.arange(self.n_features_in_), kept)

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> np.ndarray:
        """Return the names of the features that are kept."""
        return np.asarray(super().get_feature_names_out(input_features)[self._support()])

    def _support(self) -> np.ndarray:
        """Return the positions of the features that are kept, ascending."""
        raise NotImplementedError

    def _width(self) -> int:
        return len(self._support())

    def _describe(self, table: Table, result: Values) -> Table:
        return replace(table, values=result, column_info=table.column_info.iloc[self._support()])

    def _apply(self, X: Values) -> Values:
        kept = self._support()
        if isinstance(X, Blocks):
            return X.then(lambda rows: rows.take(kept, axis=1), len(kept))
        if isinstance(X, sparse.csr_array):
            return X[:, kept]
        assert_all_finite(X, allow_nan=True, input_name="X")
        return X.take(kept, axis=1)


def sparse_spans(X: sparse.csr_array) -> list[slice]:
    """Cut the rows of a sparse matrix into runs whose temporaries stay small."""
    return row_spans(X.shape[0], X.nnz // X.shape[0], _SPARSE_VALUES)
