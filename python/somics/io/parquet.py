"""Parquet files, whose columns know their own type."""

from collections.abc import Collection
from pathlib import Path

import numpy as np
import pandas as pd

from somics.errors import InputError
from somics.io.columns import assemble, name_column
from somics.io.files import PathLike, decoding, import_extra
from somics.io.headings import headed_as_text
from somics.io.table import Table, check_size


def read_parquet(path: PathLike, annotations: Collection[str]) -> Table:
    parquet = import_extra("pyarrow.parquet", "parquet")
    with decoding("Parquet"), Path(path).open("rb") as file:
        source = parquet.ParquetFile(file)
        check_size(source.metadata.num_rows, source.metadata.num_columns)
        frame = source.read().to_pandas()
        indexed = frame.index.name is not None or not isinstance(frame.index, pd.RangeIndex)
        levels = frame.index.nlevels if indexed else 0
        header = [name or "" for name in frame.index.names[:levels]] + list(frame.columns)
        header = [str(name) for name in header]
        frame = frame.reset_index(drop=not indexed, allow_duplicates=True)

        aside = headed_as_text(header, annotations) | [t.kind not in "iuf" for t in frame.dtypes]
        aside[:levels] = True
        text = {int(i): _text(frame.iloc[:, i]) for i in np.flatnonzero(aside)}
        values = frame.iloc[:, ~aside].to_numpy(np.float64, na_value=np.nan)
    if not values.size:
        raise InputError("the file holds no values")
    names = 0 if indexed else name_column(header, text, annotations)
    return assemble(header, text, names, values)


def _text(column: "pd.Series[str]") -> list[str]:
    return [str(cell) for cell in column.astype(object).where(column.notna(), "")]
