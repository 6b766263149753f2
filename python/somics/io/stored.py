"""`.npy` and Parquet files, whose values stay on disk and are read a block of rows at a time.

A block's loader holds no open file, so it can be sent to other machines.
"""

from collections.abc import Collection
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from somics.data import Blocks, Table, blocks
from somics.errors import InputError
from somics.io.annotations import numbered
from somics.io.files import PathLike, decoding, reading
from somics.io.frames import assemble_frame, holds_values, is_numbered

PARQUET_SUFFIXES = (".parquet", ".pq")


def open_npy(path: PathLike) -> Table:
    """Open a two-dimensional array from `numpy.save`. Its rows and columns count from 1."""
    with decoding("a NumPy array"):
        array = np.lib.format.open_memmap(path, mode="r")
    if array.ndim != 2 or array.dtype.kind not in "biuf" or not array.size:
        raise InputError(f"it holds no table of numbers: shape {array.shape}, {array.dtype}")
    rows, features = array.shape
    spans = blocks.row_spans(rows, features, blocks.BLOCK_VALUES)
    parts = [partial(_load_npy, Path(path).resolve(), span) for span in spans]
    return Table(
        Blocks(parts, (rows, features), sizes=[span.stop - span.start for span in spans]),
        pd.DataFrame(index=pd.RangeIndex(1, rows + 1)),
        pd.DataFrame(index=pd.Index(numbered(features), dtype=object)),
    )


def _load_npy(path: Path, rows: slice) -> np.ndarray:
    with reading(path), decoding("a NumPy array"):
        return np.asarray(np.lib.format.open_memmap(path, mode="r")[rows])


def open_parquet(path: PathLike, annotations: Collection[str]) -> Table:
    """Open a Parquet file, and read all but its values. A block is one row group or several."""
    with decoding("Parquet"), parquet.ParquetFile(path) as file:
        heading = file.schema_arrow.empty_table().to_pandas()
        features = list(map(str, heading.columns[holds_values(heading, annotations)]))
        wanted = [name for name in file.schema_arrow.names if name not in set(features)]
        others = _as_frame(file.read(wanted, use_pandas_metadata=True), file.metadata.num_rows)
        groups = range(file.metadata.num_row_groups)
        starts = np.cumsum([0, *(file.metadata.row_group(group).num_rows for group in groups)])

    def values() -> Blocks:
        _, firsts = np.unique(starts[:-1] * len(features) // blocks.BLOCK_VALUES, return_index=True)
        runs = [range(*ends) for ends in pairwise([*firsts, len(groups)])]
        runs = [run for run in runs if starts[run.stop] > starts[run.start]]
        sizes = [int(starts[run.stop] - starts[run.start]) for run in runs]
        parts = [partial(_load_parquet, Path(path).resolve(), run, features) for run in runs]
        return Blocks(parts, (len(others), len(features)), sizes=sizes)

    table = assemble_frame(others, features, annotations, values)
    if is_numbered(table.row_info.index):
        table.row_info.index = pd.RangeIndex(1, len(table) + 1)
    return table


def _as_frame(columns: pa.Table, rows: int) -> pd.DataFrame:
    """Convert with the index that pandas stored, and with no Python object for each text."""
    compact = dict.fromkeys([pa.string(), pa.large_string()], pd.StringDtype("pyarrow"))
    frame: pd.DataFrame = columns.to_pandas(types_mapper=compact.get)
    return frame if len(frame.index) == rows else pd.DataFrame(index=pd.RangeIndex(rows))


def _load_parquet(path: Path, groups: range, features: list[str]) -> np.ndarray:
    with reading(path), decoding("Parquet"), parquet.ParquetFile(path) as file:
        single = all(file.schema_arrow.field(name).type == "float32" for name in features)
        rows = sum(file.metadata.row_group(group).num_rows for group in groups)
        values = np.empty((len(features), rows), np.float32 if single else np.float64)
        for column, name in zip(values, features, strict=True):  # one at a time, to save memory
            column[:] = file.read_row_groups(groups, [name])[name].to_numpy()
    return values.T
