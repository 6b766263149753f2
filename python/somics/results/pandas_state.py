"""Take pandas objects apart into arrays, plain values and smaller pandas objects, and back."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.extensions import ExtensionArray

_MASKED: dict[str, Any] = {
    "b": pd.arrays.BooleanArray,
    "i": pd.arrays.IntegerArray,
    "u": pd.arrays.IntegerArray,
    "f": pd.arrays.FloatingArray,
}
_KEPT_CELLS = frozenset({str, int, float, bool, type(None), type(pd.NA), type(pd.NaT)})


def take_apart(value: Any) -> tuple[str, list[Any]] | None:
    """Return a tag and the parts of `value`, or None if it is no pandas object."""
    if value is pd.NA or value is pd.NaT:
        return "missing", [value is pd.NaT]
    match value:
        case pd.DataFrame() if _is_matrix(value):
            return "matrix", [value.to_numpy(), value.index, value.columns]
        case pd.DataFrame():
            columns = [_values(column) for _, column in value.items()]
            return "frame", [columns, value.index, value.columns]
        case pd.Series():
            return "series", [_values(value), value.index, value.name]
        case pd.RangeIndex():
            return "range", [value.start, value.stop, value.step, value.name]
        case pd.MultiIndex():
            return "levels", [list(value.levels), list(value.codes), list(value.names)]
        case pd.DatetimeIndex() | pd.TimedeltaIndex() if value.freq:
            return "regular", [_values(value), value.name, value.freqstr]
        case pd.Index():
            return "index", [_values(value), value.name]
        case pd.Categorical():
            return "categorical", [value.codes, value.categories, value.ordered]
        case pd.arrays.BooleanArray() | pd.arrays.IntegerArray() | pd.arrays.FloatingArray():
            dtype = np.dtype(value.dtype.type)
            return "masked", [value.to_numpy(dtype, na_value=dtype.type(0)), value.isna()]
        case pd.arrays.DatetimeArray(tz=zone) if zone:
            # Arrow has one spelling for the zones of zoneinfo, pytz and dateutil.
            return "zoned", [np.asarray(value.tz_convert(None)), pa.array(value[:0]).type.tz]
        case pd.arrays.IntervalArray():
            return "intervals", [value.left, value.right, value.closed]
        case ExtensionArray(dtype=pd.StringDtype() as text):
            options = [text.storage] if text.na_value is pd.NA else [text.storage, np.nan]
            return "text", [
                np.where(value.isna(), np.array(None), np.asarray(value, object)),
                options,
            ]
    return None


def put_together(tag: str, parts: list[Any]) -> Any:
    """Undo `take_apart`. No array is copied, and none is broadcast to a length that it lacks."""
    entry: list[Any] = [tag, *parts]
    match entry:
        case "missing", bool(is_time):
            return pd.NaT if is_time else pd.NA
        case "matrix", np.ndarray() as values, pd.Index() as index, pd.Index() as names:
            return pd.DataFrame(values, index, names, copy=False)
        case "frame", list(columns), pd.Index() as index, pd.Index() as names if all(
            column.shape == (len(index),) for column in columns
        ):
            series = dict(enumerate(map(_series, columns)))
            frame = pd.DataFrame(series, pd.RangeIndex(len(index)), copy=False)
            frame.index, frame.columns = index, names
            return frame
        case "series", values, pd.Index() as index, name:
            column = _series(values)
            column.index, column.name = index, name
            return column
        case "range", int(start), int(stop), int(step), name:
            return pd.RangeIndex(start, stop, step, name=name)
        case "levels", list(levels), list(codes), list(names):
            return pd.MultiIndex(levels, codes, names=names)
        case "regular", values, name, str(frequency):
            kind = pd.DatetimeIndex if values.dtype.kind == "M" else pd.TimedeltaIndex
            return kind(values, freq=frequency, name=name)
        case "index", values, name:
            return pd.Index(values, dtype=values.dtype, name=name, copy=False, tupleize_cols=False)
        case "categorical", np.ndarray() as codes, pd.Index() as categories, bool(ordered):
            return pd.Categorical.from_codes(codes, categories, ordered)
        case "masked", np.ndarray() as values, np.ndarray() as missing:
            return _MASKED[values.dtype.kind](values, missing)
        case "zoned", np.ndarray() as values, str(zone):
            return pd.DatetimeIndex(values, tz="UTC").tz_convert(zone).array
        case "intervals", pd.Index() as left, pd.Index() as right, closed:
            return pd.arrays.IntervalArray.from_arrays(left, right, closed)
        case "text", np.ndarray() as values, list(options):
            return pd.array(values, pd.StringDtype(*options))
    raise ValueError(f"a malformed entry, {tag!r}")


def _is_matrix(frame: pd.DataFrame) -> bool:
    """Say whether all columns are numbers of one type: thousands of them then take one array."""
    dtypes = set(frame.dtypes)
    return len(dtypes) == 1 and all(isinstance(d, np.dtype) and d.kind in "biuf" for d in dtypes)


def _series(values: Any) -> "pd.Series[Any]":
    # Without the dtype, pandas would infer another for objects.
    column: pd.Series[Any] = pd.Series(values, dtype=values.dtype, copy=False)
    return column


def _values(column: "pd.Series[Any] | pd.Index[Any]") -> Any:
    if isinstance(column.dtype, np.dtype) and not column.dtype.hasobject:
        return column.to_numpy()
    return column.array if take_apart(column.array[:0]) else _cells(column.to_numpy(object))


def _cells(values: Any) -> np.ndarray:
    cells = (cell if type(cell) in _KEPT_CELLS else _cell(cell) for cell in values)
    return np.fromiter(cells, object, len(values))


def _cell(cell: Any) -> Any:
    """Keep what can be stored. A user's annotation may be any object; that becomes its text."""
    match cell:
        case list():
            return list(map(_cell, cell))
        case tuple():
            return tuple(map(_cell, cell))
        case dict():
            return dict(map(_cell, cell.items()))
    return cell if type(cell) in _KEPT_CELLS or isinstance(cell, np.generic) else str(cell)
