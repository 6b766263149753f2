"""What every reader returns: numbers, with annotations of their rows and columns."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from somics.errors import InputError

MAX_VALUES = 2**32


def check_size(rows: int, columns: int, advice: str = "") -> None:
    """Refuse to expand a small file into a table that no memory holds."""
    if rows * columns > MAX_VALUES:
        raise InputError(
            f"a table of {rows:,} x {columns:,} is past the limit of {MAX_VALUES:,} values{advice}"
        )


@dataclass(frozen=True, eq=False)
class Table:
    """The numbers of a file, oriented as the file is, and everything else that it says.

    Attributes
    ----------
    data : DataFrame
        Floating-point values, NaN where missing. Row and column names are text, and may repeat.
    row_info, column_info : DataFrame
        Annotations, with one row for each row, or each column, of `data`, in the same order.
    kind : {"values", "counts", "fcs", "kmers"}
        What the format says that the numbers are. It decides the default preprocessing.
    samples : {"rows", "columns", None}
        The axis that holds the samples, where the format says.
    """

    data: pd.DataFrame
    row_info: pd.DataFrame
    column_info: pd.DataFrame
    kind: Literal["values", "counts", "fcs", "kmers"] = "values"
    samples: Literal["rows", "columns"] | None = None

    def transposed(self) -> "Table":
        """Return the table with rows and columns exchanged."""
        other: Literal["rows", "columns"] = "columns" if self.samples == "rows" else "rows"
        return Table(
            self.data.T, self.column_info, self.row_info, self.kind, self.samples and other
        )

    def set_aside(self, names: Collection[str]) -> "Table":
        """Return the table with those columns of `data` that are in `names` moved to `row_info`."""
        moved = self.data.columns.isin(list(names))
        if not moved.any():
            return self
        return replace(
            self,
            data=self.data.loc[:, ~moved],
            row_info=pd.concat([self.row_info, self.data.loc[:, moved]], axis=1),
            column_info=self.column_info.loc[~moved],
        )

    def finite(self) -> "Table":
        """Return the table itself, unless a value is infinite."""
        infinite = np.isinf(self.data.to_numpy())
        if infinite.any():
            row, column = np.argwhere(infinite)[0]
            raise InputError(f"row {row + 1}, column {self.data.columns[column]!r} is infinite")
        return self
