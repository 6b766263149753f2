"""Average the replicates of each condition."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from somics._text import quoted
from somics.data import Table, TableLike, Values, validate
from somics.data.design import Design, group_means
from somics.steps.base import Step


class AverageReplicates(Step):
    """Replace the columns by the means of their groups, over the observed values.

    Parameters
    ----------
    columns : str or list of str, default "group"
        The annotations of the columns whose combinations are the groups. So `fit` needs a `Table`.

    Attributes
    ----------
    groups_ : ndarray of shape (groups,)
        Their names.
    codes_ : ndarray of shape (features,)
        The position of each column's group.

    Examples
    --------
    >>> import pandas as pd
    >>> sheet, genes = pd.DataFrame({"group": list("aabb")}), pd.DataFrame(index=["gene"])
    >>> table = Table(np.array([[1.0, 3, 11, 13]]), genes, sheet)
    >>> AverageReplicates().fit_transform(table).data
            a     b
    gene  2.0  12.0
    """

    def __init__(self, columns: str | Sequence[str] = "group") -> None:
        self.columns = columns

    @property
    def mixes_features(self) -> bool:
        return True

    def fit(self, X: TableLike, y: Any = None) -> Self:
        """Learn the group of each column of `X`."""
        validate(self, X, reset=True)
        if not isinstance(X, Table):
            raise ValueError("X must be a Table, with each column's group in `column_info`")
        design = Design.of(X.column_info, self.columns, "average")
        if (design.codes < 0).any():
            lacking = quoted(X.column_info.index[design.codes < 0])
            raise ValueError(f"`average` finds no {' or '.join(design.columns)} for {lacking}")
        self.groups_, self.codes_ = np.array(design.names, object), design.codes
        return self

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> np.ndarray:
        """Return the names of the groups."""
        return self.groups_

    def _width(self) -> int:
        return len(self.groups_)

    def _transform(self, X: np.ndarray) -> np.ndarray:
        return group_means(X, self.codes_, len(self.groups_))

    def _describe(self, table: Table, result: Values) -> Table:
        """Keep the annotations that hold for all of a group."""
        grouped = table.column_info.groupby(self.codes_)
        shared = (grouped.nunique(dropna=False) == 1).all().to_numpy()
        info = grouped.first().loc[:, shared].set_axis(self.groups_)
        metadata = tuple(name for name in table.metadata if name in info)
        return replace(table, values=result, column_info=info, metadata=metadata)
