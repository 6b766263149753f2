"""What every reader returns and every workflow takes: numbers, with all that is known of them."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, Literal, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import sparse

from somics._text import listing
from somics.data.blocks import Blocks, Values, dense
from somics.errors import InputError

MAX_VALUES = 2**32
_MOST_PLACES = 8


def check_size(rows: int, columns: int, advice: str = "") -> None:
    """Refuse to expand a small file into a table that no memory holds."""
    if rows * columns > MAX_VALUES:
        raise InputError(
            f"a table of {rows:,} x {columns:,} is past the limit of {MAX_VALUES:,} values{advice}"
        )


def as_text(names: pd.Index) -> pd.Index:
    """Spell out the names of rows. The levels of a MultiIndex are joined by colons."""
    if names.inferred_type == "string":
        return names
    levels = [map(str, names.get_level_values(level).tolist()) for level in range(names.nlevels)]
    text = list(map(":".join, zip(*levels, strict=True)))
    return pd.Index(text, dtype=object, name=names.names[-1])


class Unread(NamedTuple):
    """The first cell of a column that holds some text which is no number."""

    column: str
    text: str
    complaint: str  #: its place, and what is wrong with it
    advice: str


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """Numbers, oriented as their file is, and everything else that is known of them.

    Attributes
    ----------
    values : ndarray, sparse CSR array or Blocks, of shape (rows, features)
        Floating-point values, NaN where missing. `data` has them as a DataFrame.
    row_info, column_info : DataFrame
        Annotations of the rows, and of the columns, in order. Their indexes hold the names, which
        may repeat.
    kind : str
        The assay, if the format says which: a key of `somics.assays.ASSAYS`. Otherwise "values".
    samples : {"rows", "columns", None}
        The axis that holds the samples, where the format says.
    name : str
        What to call the table in messages and titles.
    labels : Series, optional
        The known class of each row, missing where there is none.
    unused : dict
        The names of the columns that were set aside, by reason.
    named : bool
        False if the features have only been numbered, as those of a bare array.
    chosen : list of str, optional
        The features that a model is to use, where the others are kept to be summed up.
    history : tuple of str
        What the reader did to the values, or chose among them, in words.
    metadata : tuple of str
        The annotations that came from a sample sheet. They are in `column_info` if `samples` is
        "columns", and otherwise in `row_info`.
    expected : str, optional
        The kind of values that the table's producer writes; they may have been transformed since.
    missing : tuple of float
        The numbers that were read as missing in all columns. A model does the same to new rows.
    unread : tuple of Unread
        Cells that are no numbers, and stand as NaN. `finite` refuses those in the columns left.

    Examples
    --------
    >>> samples = pd.DataFrame({"group": ["a", "b"]}, index=["s1", "s2"])
    >>> Table(np.eye(2), samples, pd.DataFrame(index=["TP53", "MYC"])).features
    ['TP53', 'MYC']
    """

    values: Values
    row_info: pd.DataFrame
    column_info: pd.DataFrame
    kind: str = "values"
    samples: Literal["rows", "columns"] | None = None
    name: str = "table"
    labels: "pd.Series[Any] | None" = None
    unused: Mapping[str, list[str]] = field(default_factory=dict)
    named: bool = True
    chosen: list[str] | None = None
    history: tuple[str, ...] = ()
    metadata: tuple[str, ...] = ()
    expected: str | None = None
    missing: tuple[float, ...] = ()
    unread: tuple[Unread, ...] = ()

    def __post_init__(self) -> None:
        if isinstance(self.values, pd.DataFrame):
            object.__setattr__(self, "values", self.values.to_numpy())

    def __repr__(self) -> str:
        return "<Table {!r}: {:,} rows x {:,} features>".format(self.name, *self.shape)

    def __len__(self) -> int:
        return len(self.row_info)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self.array(), dtype, copy=copy or None)

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and of features."""
        return len(self.row_info), len(self.column_info)

    @property
    def features(self) -> list[str]:
        """The names of the columns."""
        return self.column_info.index.tolist()

    @cached_property
    def data(self) -> pd.DataFrame:
        """All values, dense and in memory, under their names."""
        return pd.DataFrame(self.array(), self.row_info.index, self.column_info.index, copy=False)

    def array(self) -> np.ndarray:
        """Return all values, dense and in memory."""
        if isinstance(self.values, np.ndarray):
            return self.values
        check_size(*self.shape, "; choose fewer features with `top`")
        return np.asarray(self.values) if isinstance(self.values, Blocks) else dense(self.values)

    def transposed(self) -> Self:
        """Return the table with rows and columns exchanged. One on disk is read whole."""
        other: Literal["rows", "columns"] = "columns" if self.samples == "rows" else "rows"
        values = self.values
        if isinstance(values, sparse.csr_array):
            values = values.T.tocsr()
        else:
            values = np.ascontiguousarray(self.array().T)  # once, and not in each later pass
        return replace(
            self,
            values=values,
            row_info=self.column_info,
            column_info=self.row_info.set_axis(as_text(self.row_info.index)),
            samples=self.samples and other,
            labels=None,
        )

    def take(self, rows: np.ndarray) -> Self:
        """Return the rows at these positions, which are ascending. They are held in memory."""
        values = self.values
        return replace(
            self,
            values=values.take(rows) if isinstance(values, Blocks) else values[rows],
            row_info=self.row_info.iloc[rows],
            labels=None if self.labels is None else self.labels.iloc[rows],
        )

    def select(self, columns: Sequence[int] | np.ndarray) -> Self:
        """Return the columns at these positions."""
        positions, values = np.asarray(columns, np.intp), self.values
        if np.array_equal(positions, np.arange(self.shape[1])):
            return self
        if isinstance(values, Blocks):
            values = values.then(partial(np.take, indices=positions, axis=1), len(positions))
        elif isinstance(values, np.ndarray):
            values = values.take(positions, axis=1)
        else:
            values = values[:, positions]
        return replace(self, values=values, column_info=self.column_info.iloc[positions])

    def with_columns(self, numbers: np.ndarray, names: Iterable[str]) -> Self:
        """Return the table with more columns at its end, in the precision of the others."""
        column_info = pd.concat([self.column_info, pd.DataFrame(index=list(names))])
        values = self.values
        if isinstance(values, Blocks):
            values = values.joined_with(numbers, _joined, len(column_info))
        elif isinstance(values, np.ndarray):
            values = _joined(values, numbers)
        else:
            values = sparse.hstack([values, sparse.csr_array(numbers)], "csr", values.dtype)
        return replace(self, values=values, column_info=column_info)

    def set_aside(self, names: Collection[str], reason: str | None = None) -> Self:
        """Return the table with the columns in `names` moved to `row_info`.

        With a `reason` they are listed in `unused`.
        """
        moved = self.column_info.index.isin(list(names))
        if not moved.any():
            return self
        row_info = pd.concat([self.row_info, self.select(np.flatnonzero(moved)).data], axis=1)
        return replace(self.without(names, reason), row_info=row_info)

    def without(self, names: Collection[str], reason: str | None = None) -> Self:
        """Do as `set_aside` does, but drop the columns' values."""
        dropped = self.column_info.index.isin(list(names))
        unused = dict(self.unused)
        if reason and dropped.any():
            unused[reason] = [*unused.get(reason, ()), *self.column_info.index[dropped]]
        return replace(self.select(np.flatnonzero(~dropped)), unused=unused)

    def finite(self) -> Self:
        """Return the table itself, unless a cell is no finite number. The kernels check blocks."""
        if self.unread:
            self._refuse_unread()
        values = self.values
        if isinstance(values, Blocks):
            return self
        if np.isinf(values if isinstance(values, np.ndarray) else values.data).any():
            rows, columns, numbers = sparse.find(values)
            first = np.isinf(numbers).argmax()
            place = f"row {rows[first] + 1}, column {self.features[columns[first]]!r}"
            raise InputError(f"{place} is infinite")
        return self

    def _refuse_unread(self) -> None:
        firsts = {cell.column: cell for cell in reversed(self.unread)}
        cells = [firsts[name] for name in self.features if name in firsts]
        if cells:
            places = "; ".join(cell.complaint for cell in cells[:_MOST_PLACES])
            if others := [repr(cell.column) for cell in cells[_MOST_PLACES:]]:
                places += f"; so too in {listing(others, 50)}"
            raise InputError(". ".join([places, *dict.fromkeys(cell.advice for cell in cells)]))


def _joined(rows: np.ndarray, more: np.ndarray) -> np.ndarray:
    return np.hstack([rows, more], dtype=rows.dtype)
