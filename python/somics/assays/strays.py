"""Cells that are no measurements: words, codes such as -9999, and extreme numbers."""

import re
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from somics._text import count_of, quoted
from somics.assays.evidence import Evidence, pooled
from somics.data import Blocks, Table, as_blocks, extreme_cells
from somics.data.table import as_text
from somics.io.files import reading
from somics.steps.missing import is_among

_CODE = re.compile(r"-9|-?(99+(\.9+)?|888+|777+)|-999\.25")
_FAR = 10  # times the range of the other values
_LARGEST = 1e140  # whose square the kernels can still sum
_JUDGED_APART = 300  # features, which may each have their own unit
_MOST_PLACES = 10


def with_missing(table: Table, missing: Sequence[str], above: float | None = None) -> Table:
    """Take as missing the numbers, words and globs in `missing`, and the values `above` a limit."""
    numbers = _numbers(missing)
    unread = tuple(cell for cell in table.unread if not _is_named(cell.text, missing))
    table = replace(table, unread=unread, missing=tuple(map(float, filter(np.isfinite, numbers))))
    if numbers:
        table = _masked(table, lambda values, _: is_among(values, numbers))
    if above is not None:
        table = _masked(table, lambda values, _: values > np.float64(above))
    return table


def answers_with_missing(answers: "pd.Series[Any]", missing: Sequence[str]) -> "pd.Series[Any]":
    """Do as `with_missing` does for classes or a target. Among those, 0 is always an answer."""
    numbers = set(_numbers(missing)) - {0}
    words = [word for word in missing if not _numbers([word]) and word.casefold() != "none"]
    if not numbers and not words:
        return answers
    distinct = pd.Series(answers.dropna().unique(), dtype=object)
    named = distinct.map(lambda answer: _is_named(str(answer), words))
    unknown = distinct[named | pd.to_numeric(distinct, errors="coerce").isin(numbers)]
    return answers.mask(answers.isin(unknown))


def _numbers(words: Sequence[str]) -> list[float]:
    return pd.to_numeric(pd.Series(words, dtype=object), errors="coerce").dropna().tolist()


def _is_named(text: str, words: Sequence[str]) -> bool:
    folded = text.casefold()
    return any(folded == word or fnmatchcase(folded, word) for word in map(str.casefold, words))


def require_computable(table: Table) -> None:
    """Name all cells that are no numbers, or too large to compute with. Kernels check blocks."""
    with reading(table.name):
        values = table.finite().values
    if isinstance(values, Blocks) or values.dtype == np.float32:
        return
    stored = values if isinstance(values, np.ndarray) else values.data
    if (stored > _LARGEST).any() or (stored < -_LARGEST).any():
        rows, columns, numbers = sparse.find(values)
        huge = np.abs(numbers) > _LARGEST
        places = _places(table, rows[huge], columns[huge], numbers[huge])
        raise ValueError(
            f"too large to compute with: {places}. Read such values as missing with `missing` or "
            "`missing_above`, or `ignore` the column"
        )


def without_codes(table: Table, values: Evidence) -> Table:
    """Take codes such as -9999 as missing, in the columns in which they are far from all else."""
    apart = table.shape[1] <= _JUDGED_APART
    X = values.X if apart else values.X.reshape(-1, 1)
    low, high = np.transpose([_fence(column) for column in X.T])
    rows, columns = np.nonzero((X != 0) & ((low > X) | (high < X)))
    far = pd.DataFrame({"column": columns, "value": X[rows, columns]})
    for code in far["value"][_are_codes(far)].unique().tolist() if len(far) else ():
        at = (code < low) | (code > high)
        table = _masked(table, partial(_holds, code, np.broadcast_to(at, table.shape[1])))
        holders = np.unique(columns[far["value"] == code])
        where = f" in {quoted(table.column_info.index[holders])}" if apart else ""
        table = _said(table, f"Read {code:.10g} as missing{where}: it is far from all other values")
        if at.all():
            table = replace(table, missing=(*table.missing, code))
    return table


def without_unlogged_zeros(table: Table, values: Evidence) -> Table:
    """Take 0 as missing among the logarithms of intensities."""
    faintest, brightest = pooled(values.positive, [0.005, 0.995])
    if 10 < faintest < brightest < 40 and values.zeros > 0.01 and not values.whole:
        table = _masked(replace(table, missing=(*table.missing, 0.0)), lambda X, _: X == 0)
        table = _said(table, "Read 0 as missing: the other values are logarithms above 10")
    return table


def without_extremes(table: Table, beyond: float = 0) -> Table:
    """Take the extreme cells as missing, if their size is `beyond` this, and name them."""
    found = extreme_cells(table)
    rows, columns, numbers = (array[np.abs(found.values) > beyond] for array in found)
    if not len(rows):
        return table
    limits = np.full(table.shape[1], np.inf)
    np.minimum.at(limits, columns, np.abs(numbers))
    table = _masked(table, lambda values, at: np.abs(values) >= limits[at])
    places = _places(table, rows, columns, numbers, digits=6)
    return _said(table, f"Read as missing, being over 1,000 times the other values: {places}")


def _said(table: Table, done: str) -> Table:
    warnings.warn(f"{done}. With `missing=none` such values stay", stacklevel=3)
    return replace(table, history=(*table.history, done))


def _fence(values: np.ndarray) -> tuple[float, float]:
    """Return the bounds of what is near a column's other values."""
    # Among distinct values a code is one value, however many cells hold it.
    distinct = np.unique(values[~np.isnan(values)])
    for end in (0, -1):
        if len(distinct) > 2 and _is_spelled_as_code(distinct[end]):
            distinct = np.delete(distinct, end)
    if len(distinct) < 2:
        return -np.inf, np.inf
    trimmed = max(min(3, len(distinct) // 10), len(distinct) // 500)
    low, high = distinct[trimmed], distinct[-1 - trimmed]
    reach = _FAR * (high - low)
    return max(low - reach, -8) if distinct[0] >= 0 else low - reach, high + reach


def _is_spelled_as_code(value: float) -> bool:
    return bool(_CODE.fullmatch(f"{value:.10g}") or _CODE.fullmatch(f"{value:.7g}"))


def _are_codes(far: pd.DataFrame) -> "pd.Series[bool]":
    """Mark the far cells that hold a code: one that looks it, or one value in several columns."""
    value, column = far["value"], far["column"]
    repeats = value.groupby([column, value]).transform("size")
    alone = 2 * repeats >= value.groupby([column, value > 0]).transform("size")  # no long tail
    spelled = value.isin(list(filter(_is_spelled_as_code, value[alone].unique())))
    # A rare gene may well have a count of 99.
    spelled &= (value < 0) | (value >= 9999) | (repeats > 2)
    columns = column.where(alone & (repeats > 1)).groupby(value).transform("nunique")
    return alone & (spelled | ((columns > 2) & (value.abs() >= 100)))


def _holds(code: float, at: np.ndarray, values: np.ndarray, columns: np.ndarray) -> np.ndarray:
    return np.asarray((values == code) & at[columns])


def _masked(table: Table, marks: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> Table:
    """Make missing the cells that `marks` finds, given values and their columns' positions."""
    values, width = table.values, table.shape[1]
    if isinstance(values, sparse.csr_array) and not marks(np.zeros(1), np.zeros(1, int))[0]:
        values = values.copy()
        values.data[marks(values.data, values.indices)] = np.nan
        return replace(table, values=values)

    def mask(rows: np.ndarray) -> np.ndarray:
        return np.where(marks(rows, np.arange(width)), np.nan, rows)

    masked = mask(values) if isinstance(values, np.ndarray) else as_blocks(values).then(mask, width)
    return replace(table, values=masked)


def _places(
    table: Table, rows: np.ndarray, columns: np.ndarray, values: np.ndarray, digits: int = 15
) -> str:
    names = as_text(table.row_info.index[rows[:_MOST_PLACES]])
    places = "; ".join(
        f"{value:.{digits}g} in row {name!r}, column {table.column_info.index[column]!r}"
        for name, column, value in zip(names, columns, values, strict=False)
    )
    more = len(rows) - len(names)
    return places + (f" and {count_of(more, 'other cell')}" if more else "")
