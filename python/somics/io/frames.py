"""A Table from a DataFrame, whose columns know their own type."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from somics.data.table import Table
from somics.errors import InputError
from somics.io.columns import assemble, name_column
from somics.io.headings import headed_as_text


def _index_levels(frame: pd.DataFrame) -> int:
    """An unnamed range only numbers the rows."""
    indexed = frame.index.name is not None or not isinstance(frame.index, pd.RangeIndex)
    return frame.index.nlevels if indexed else 0


def flatten(frame: pd.DataFrame) -> pd.DataFrame:
    """Make the index the first columns, and all headings text."""
    levels = _index_levels(frame)
    header = [*(name or "id" for name in frame.index.names[:levels]), *frame.columns]
    flat = frame.reset_index(drop=not levels, allow_duplicates=True)
    return flat.set_axis(list(map(str, header)), axis=1)


def table_from_frame(frame: pd.DataFrame, annotations: Collection[str]) -> Table:
    """Sort the columns into the rows' names, their annotations, and values."""
    levels, frame = _index_levels(frame), flatten(frame)
    header = list(frame.columns)
    aside = headed_as_text(header, annotations) | [t.kind not in "iuf" for t in frame.dtypes]
    aside[:levels] = True
    text = {i: as_text(frame.iloc[:, i]) for i in map(int, np.flatnonzero(aside))}
    values = frame.iloc[:, ~aside].to_numpy(np.float64, na_value=np.nan)
    if not values.size:
        raise InputError("the file holds no values")
    return assemble(header, text, 0 if levels else name_column(header, text, annotations), values)


def as_text(column: "pd.Series[str]") -> list[str]:
    """Return the cells as text; a missing one is empty."""
    return [str(cell) for cell in column.astype(object).where(column.notna(), "")]
