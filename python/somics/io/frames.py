"""A Table from a DataFrame, whose columns know their own type."""

from collections.abc import Callable, Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from somics.data import Table, Values
from somics.errors import InputError
from somics.io.annotations import name_index
from somics.io.columns import name_column
from somics.io.headings import headed_as_text
from somics.io.producers import as_produced

# The names of more rows than this stay as compact as they came, and are not looked over.
_MOST_CHECKED_NAMES = 1 << 20
_TELLING_ROWS = 100_000  # are enough to find the column of names


def is_numbered(index: pd.Index) -> bool:
    """Say whether an index only counts the rows."""
    return index.name is None and isinstance(index, pd.RangeIndex)


def table_from_frame(frame: pd.DataFrame, annotations: Collection[str]) -> Table:
    """Sort the columns into values, annotations and, if the index has none, the rows' names."""
    held = holds_values(frame, annotations)
    numbers = frame if held.all() else frame.iloc[:, held]
    single = set(numbers.dtypes) == {np.dtype(np.float32)}
    dtype = np.float32 if single else np.float64
    table = assemble_frame(
        frame.iloc[:, ~held],
        list(map(str, numbers.columns)),
        annotations,
        lambda: numbers.to_numpy(dtype, na_value=np.nan),
    )
    return replace(table, named=table.features == list(numbers.columns))


def holds_values(frame: pd.DataFrame, annotations: Collection[str]) -> np.ndarray:
    """Mark the columns of measurements, by their types and headings alone."""
    before = [] if is_numbered(frame.index) else ["id"]
    header = [*before, *map(str, frame.columns)] or [""]
    as_text = headed_as_text(header, annotations)[len(before) :][: frame.shape[1]]
    return np.asarray(np.array([t.kind in "iuf" for t in frame.dtypes], bool) & ~as_text)


def assemble_frame(
    others: pd.DataFrame,
    features: list[str],
    annotations: Collection[str],
    values: Callable[[], Values],
) -> Table:
    """Make a Table of the `values` of some `features`, and of all the `others` columns."""
    if not features or not len(others.index):
        raise InputError("it holds no values")
    info = others.set_axis(list(map(str, others.columns)), axis=1)
    if isinstance(info.index, pd.MultiIndex):
        info = pd.concat(
            [info.index.to_frame(allow_duplicates=True).rename(columns=str), info], axis=1
        )
    elif is_numbered(info.index):
        start = info.iloc[:_TELLING_ROWS]
        text = {i: _text(column).tolist() for i, (_, column) in enumerate(start.items())}
        if (names := name_column(list(info.columns), text, annotations)) is not None:
            index = _row_names(info.iloc[:, names])
            info = info.iloc[:, np.arange(info.shape[1]) != names].set_axis(index)
    return as_produced(Table(values(), info, pd.DataFrame(index=name_index(features, "column"))))


def _text(column: "pd.Series[str]") -> "pd.Series[str]":
    return column.astype("string[pyarrow]").fillna("")


def _row_names(column: "pd.Series[str]") -> pd.Index:
    if len(column) > _MOST_CHECKED_NAMES:
        return pd.Index(_text(column))
    return name_index(_text(column).tolist(), "row", str(column.name))
