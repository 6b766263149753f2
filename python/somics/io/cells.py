"""Spell values as the cells of a tab-separated file, in Arrow arrays."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

_TEXT = pa.large_string()

# A spreadsheet runs a cell that starts with one of these signs, unless it is a plain number or
# follows an apostrophe. Text that already has such apostrophes gains one more, so that the
# escape can always be undone.
_FORMULA = r"(?![+-](?:(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)?\Z)'*\s*[=+\-@]"
_TO_ESCAPE = re.compile(_FORMULA)
_ESCAPED = re.compile(f"'{_FORMULA}")
_TO_QUOTE = re.compile('["\\t\\n]')
# All text that `_spell` could change, and a little more: Arrow's patterns cannot look ahead.
_SUSPECT = r"""^['\pZ\pC]*[=+\-@]|["\t\n\r]"""


def escape_formula(value: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run, such as `=1+1`."""
    return f"'{value}" if isinstance(value, str) and _TO_ESCAPE.match(value) else value


def unescape_formula(text: str) -> str:
    """Undo `escape_formula`."""
    return text[1:] if _ESCAPED.match(text) else text


def join(columns: list[pa.Array], separator: str) -> pa.Array:
    """Join the columns' text, row by row."""
    return pc.binary_join_element_wise(*columns, pa.scalar(separator, _TEXT))


def lines(columns: list[pa.Array]) -> pa.Buffer:
    """Return the bytes of the lines that hold these cells."""
    rows = join([column.fill_null("NA") for column in columns], "\t")
    if len(columns) == 1:  # readers skip an empty line
        rows = pc.if_else(pc.equal(rows, ""), '""', rows)
    rows = join([rows, pa.scalar("", _TEXT)], "\n")
    return rows.buffers()[2][: pc.sum(pc.binary_length(rows)).as_py()]


def cells(column: "pd.Series[Any] | pd.Index[Any]") -> pa.Array:
    """Spell a column. A missing value is null."""
    dtype = column.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        codes, used = pd.factorize(column)
        return cells(used.astype(dtype.categories.dtype)).take(pa.array(codes, mask=codes < 0))
    if isinstance(dtype, pd.SparseDtype):
        return cells(pd.Series(np.asarray(column)))
    if dtype.kind == "b":
        return pc.if_else(_arrow(column), "True", "False").cast(_TEXT)
    if dtype.kind in "iu":
        return _arrow(column).cast(_TEXT)
    if dtype.type in (np.float32, np.float64):
        text = _arrow(column).cast(_TEXT)
        # Arrow writes 2.0 as 2, which would be read as an integer.
        whole = pc.ascii_is_decimal(pc.ascii_ltrim(text, "-")).fill_null(False)
        dotted = join([text.filter(whole), pa.scalar("0", _TEXT)], ".")
        return pc.replace_with_mask(text, whole, dotted)
    if pd.api.types.infer_dtype(column) == "string":
        return _safe(_arrow(column.astype(object)).cast(_TEXT))
    return pa.array(list(map(_spell, column.array)), _TEXT, mask=np.asarray(column.isna()))


def joined_names(names: pd.MultiIndex, step: int) -> Iterator[pa.Array]:
    """Spell the names of `step` rows at a time, as `as_text` does."""
    # A missing name has the code -1, and so takes the last value of its level.
    levels = [
        level.insert(len(level), np.nan) if codes.min(initial=0) < 0 else level
        for level, codes in zip(names.levels, names.codes, strict=True)
    ]
    for start in range(0, len(names), step):
        codes = (level_codes[start : start + step] for level_codes in names.codes)
        yield _safe(join(list(map(_level_text, levels, codes)), ":"))


def _level_text(level: "pd.Index[Any]", codes: np.ndarray) -> pa.Array:
    if isinstance(level.dtype, np.dtype) and level.dtype.kind in "iu":
        return _arrow(level.take(codes)).cast(_TEXT)
    places, used = pd.factorize(codes)
    return pa.array(list(map(str, level.take(used).tolist())), _TEXT).take(places)


def _arrow(column: "pd.Series[Any] | pd.Index[Any]") -> pa.Array:
    array = pa.array(column, from_pandas=True)
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def _safe(text: pa.Array) -> pa.Array:
    suspect = pc.match_substring_regex(text, _SUSPECT).fill_null(False)
    spelled = pa.array(list(map(_spell, text.filter(suspect).to_pylist())), _TEXT)
    return pc.replace_with_mask(text, suspect, spelled)


def _spell(value: Any) -> str:
    # Some readers start a new row at a carriage return, even between quotes.
    text = str(escape_formula(value)).replace("\r", "\n")
    return '"{}"'.format(text.replace('"', '""')) if _TO_QUOTE.search(text) else text
