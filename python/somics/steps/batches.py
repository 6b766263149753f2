"""Remove a known batch effect."""

from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd

from somics._options import check_choice
from somics._text import quoted
from somics.data import Table, TableLike, Values, as_blocks, column_moments, validate
from somics.steps.base import Step
from somics.steps.scaling import row_moments


class RemoveBatch(Step):
    """Shift each batch of samples, so that every gene has the same mean in all batches.

    This suits logged values, and a design in which each batch has a like share of each condition.
    Whatever else differs between the batches is removed too.

    Parameters
    ----------
    column : str, default "batch"
        The annotation that names each sample's batch. So `X` must be a `Table`.
    samples : {"rows", "columns"}, default "rows"
        With "columns" the rows are genes, and each column stays in the batch that it had in `fit`.

    Attributes
    ----------
    batches_ : ndarray of shape (batches,)
    shifts_ : ndarray of shape (batches, features)
        If the samples are the rows: each batch's mean, less that of all.
    codes_ : ndarray of shape (features,)
        If they are the columns: the position of each one's batch.

    Examples
    --------
    >>> sheet, genes = pd.DataFrame({"batch": list("aabb")}), pd.DataFrame(index=["gene"])
    >>> table = Table(np.array([[1.0], [3], [11], [13]]), sheet, genes)
    >>> RemoveBatch().fit_transform(table).array().ravel()
    array([6., 8., 6., 8.])
    """

    def __init__(self, column: str = "batch", samples: str = "rows") -> None:
        self.column = column
        self.samples = samples

    @property
    def mixes_features(self) -> bool:
        return self.samples == "columns"

    def fit(self, X: TableLike, y: Any = None) -> Self:
        """Learn the batches of the samples of `X`."""
        check_choice("samples", self.samples, ("rows", "columns"))
        validate(self, X, reset=True)
        table, names = self._batches(X)
        batches, codes, sizes = np.unique(names, return_inverse=True, return_counts=True)
        self.batches_ = batches
        if (sizes == 1).any():
            raise ValueError(
                f"`batch={self.column}` has a single sample in {quoted(batches[sizes == 1])}, "
                "so what is the batch's cannot be told from what is the sample's"
            )
        if self.samples == "columns":
            self.codes_ = codes
        else:
            members = (table.take(np.flatnonzero(codes == code)) for code in range(len(batches)))
            means = np.array([column_moments(batch)[1] for batch in members])
            self.shifts_ = np.nan_to_num(means - column_moments(table)[1])
        return self

    def _result(self, X: TableLike) -> Values:
        if self.samples == "columns":
            return super()._result(X)
        validate(self, X)
        table, names = self._batches(X)
        codes = pd.Index(self.batches_).get_indexer(pd.Index(names))
        if (codes < 0).any():
            unknown = quoted(np.unique(names[codes < 0]))
            raise ValueError(f"the model has no correction for the {self.column} {unknown}")
        shifts = self.shifts_  # a later fit must not change blocks that are yet to be read

        def shifted(rows: np.ndarray, batches: np.ndarray) -> np.ndarray:
            return np.asarray(rows - shifts.astype(rows.dtype)[batches])

        if isinstance(table.values, np.ndarray):
            return shifted(table.values, codes)
        return as_blocks(table.values).joined_with(codes, shifted, table.shape[1])

    def _transform(self, X: np.ndarray) -> np.ndarray:
        members = map(partial(np.equal, self.codes_), range(len(self.batches_)))
        means = np.hstack([row_moments(np.ascontiguousarray(X[:, each]))[0] for each in members])
        return np.asarray(X - means[:, self.codes_] + row_moments(X)[0])

    def _batches(self, X: TableLike) -> tuple[Table, np.ndarray]:
        if not isinstance(X, Table):
            raise ValueError(f"X must be a Table, with each sample's {self.column!r} beside it")
        known = X.row_info if self.samples == "rows" else X.column_info
        if self.column not in known:
            raise ValueError(
                f"the samples' batches are taken from {self.column!r}, which is none of their "
                f"annotations ({quoted(known.columns) or 'they have none'}); a sample sheet is "
                "given with `metadata`"
            )
        batches = known[self.column]
        if batches.isna().any():
            raise ValueError(
                f"{self.column!r} is missing for {quoted(known.index[batches.isna()])}"
            )
        return X, batches.to_numpy(str)
