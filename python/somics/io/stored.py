"""`.npy` and Parquet files, whose values stay on disk and are read a block of rows at a time.

A block's loader holds no open file, so it can be sent to other machines.
"""

import re
from collections.abc import Collection
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute, parquet

from somics.data import Blocks, Table, blocks
from somics.errors import InputError
from somics.io.annotations import numbered
from somics.io.files import PathLike, decoding, reading
from somics.io.frames import assemble_frame, holds_values, is_numbered
from somics.io.limits import check_expansion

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


def parquet_parts(folder: Path) -> list[Path]:
    """Return the parts of a data set, with part 2 before part 10, and no writer's own records."""
    names = [path.relative_to(folder) for path in folder.rglob("*") if path.is_file()]
    shown = [name for name in names if not any(part[0] in "._" for part in name.parts)]
    parts = [folder / name for name in shown if name.suffix.lower() in PARQUET_SUFFIXES]
    return sorted(parts, key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(20), str(path)))


def open_parquet(path: Path, annotations: Collection[str]) -> Table:
    """Open a Parquet file or a folder of parts, and read all but the values."""
    files = parquet_parts(path) if path.is_dir() else [path]
    frames, parts, sizes = [], [], []
    with decoding("Parquet"):
        schema = parquet.read_schema(files[0])
        fields = [f.with_type(pa.float64()) if pa.types.is_decimal(f.type) else f for f in schema]
        heading = pa.schema(fields, schema.metadata).empty_table().to_pandas()
        features = list(map(str, heading.columns[holds_values(heading, annotations)]))
        wanted = pd.Index(schema.names).difference(features, sort=False).tolist()
        for file in files:
            metadata = parquet.read_metadata(file)
            if set(metadata.schema.to_arrow_schema().names) != set(schema.names):
                raise InputError(f"its parts {files[0].name} and {file.name} differ in columns")
            groups = [metadata.row_group(group) for group in range(metadata.num_row_groups)]
            unpacked = sum(group.total_byte_size for group in groups)
            check_expansion(max(unpacked, 8 * metadata.num_rows * metadata.num_columns), file)
            keys = (part.partition("=") for part in file.relative_to(path).parts[:-1])
            others = _read_others(file, wanted)
            frames.append(others.assign(**{key: unquote(text) for key, _, text in keys if text}))
            for run, rows in _runs([group.num_rows for group in groups], len(features)):
                parts.append(partial(_load_parquet, file.resolve(), run, features))
                sizes.append(rows)
    counted = all(is_numbered(f.index) or f.index.name == "__null_dask_index__" for f in frames)
    others = pd.concat(frames, ignore_index=counted)
    values = partial(Blocks, parts, (len(others), len(features)), sizes=sizes)
    return counted_from_one(assemble_frame(others, features, annotations, values))


def counted_from_one(table: Table) -> Table:
    """Number the rows as a file's are numbered, if they have no names."""
    if not is_numbered(table.row_info.index):
        return table
    return replace(table, row_info=table.row_info.set_axis(pd.RangeIndex(1, len(table) + 1)))


def _runs(group_rows: list[int], features: int) -> list[tuple[range, int]]:
    """Gather row groups into blocks, and count the rows of each."""
    starts = np.cumsum([0, *group_rows])
    _, firsts = np.unique(starts[:-1] * features // blocks.BLOCK_VALUES, return_index=True)
    ends = pairwise([*firsts, len(group_rows)])
    return [(range(a, b), int(starts[b] - starts[a])) for a, b in ends if starts[b] > starts[a]]


def _read_others(path: Path, names: list[str]) -> pd.DataFrame:
    """Read the columns that are no features. A text that is stored once may fill every row."""
    schema = parquet.read_schema(path)
    texts = [name for name in names if schema.field(name).type in (pa.string(), pa.large_string())]
    with parquet.ParquetFile(path, read_dictionary=texts) as file:
        columns, rows = file.read(names, use_pandas_metadata=True), file.metadata.num_rows
    chunks = [chunk for name in texts for chunk in columns[name].chunks]
    lengths = (compute.binary_length(chunk.dictionary).take(chunk.indices) for chunk in chunks)
    check_expansion(sum(compute.sum(part, min_count=0).as_py() for part in lengths), path)
    for name in texts:
        text = columns[name].cast(pa.large_string())
        columns = columns.set_column(columns.schema.get_field_index(name), name, text)
    return _as_frame(columns, rows)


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
