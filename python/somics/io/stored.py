"""`.npy` and Parquet files, which can be read a block of rows at a time."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from somics.errors import InputError
from somics.io.annotations import numbered
from somics.io.files import PathLike, decoding, import_extra, reading

# A block has about this many values, or a row group of a Parquet file if that is more.
BLOCK_VALUES = 1 << 22


class StoredTable(ABC):
    """A table on disk. It holds no open file, so it can be sent to other machines.

    Attributes
    ----------
    shape : (int, int)
    parts : list of range
        The rows of each block.
    """

    format: str
    shape: tuple[int, int]
    parts: list[range]

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path).resolve()

    @abstractmethod
    def _frame(self, rows: range, columns: Collection[str] | None) -> pd.DataFrame: ...

    @abstractmethod
    def _values(self, rows: range, columns: Sequence[str]) -> np.ndarray: ...

    def whole(self) -> pd.DataFrame:
        """Read the whole table, with the index that the file stores."""
        with decoding(self.format):
            return self._frame(range(self.shape[0]), None)

    def frame(self, rows: range, columns: Collection[str] | None = None) -> pd.DataFrame:
        """Read one of `parts` in the same way, with at least the given columns."""
        with self._reading():
            return self._frame(rows, columns)

    def loaders(self, columns: Sequence[str]) -> list[Any]:
        """Return for each part a function that reads these columns as numbers."""
        return [partial(self._load, rows, columns) for rows in self.parts]

    def _load(self, rows: range, columns: Sequence[str]) -> np.ndarray:
        with self._reading():
            return self._values(rows, columns)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        with reading(self.path), decoding(self.format):
            yield


class NpyTable(StoredTable):
    """A two-dimensional array from `numpy.save`. Its rows and columns are numbered from 1."""

    format = "a NumPy array"

    def __init__(self, path: PathLike) -> None:
        super().__init__(path)
        with decoding(self.format):
            array = self._array()
        if array.ndim != 2 or array.dtype.kind not in "biuf" or not array.size:
            raise InputError(f"it holds no table of numbers: shape {array.shape}, {array.dtype}")
        self.shape = rows, columns = array.shape
        step = max(1, BLOCK_VALUES // columns)
        self.parts = [range(at, min(at + step, rows)) for at in range(0, rows, step)]

    def _array(self) -> Any:
        return np.lib.format.open_memmap(self.path, mode="r")

    def _frame(self, rows: range, columns: Collection[str] | None) -> pd.DataFrame:
        values = self._array()[rows.start : rows.stop]
        frame = pd.DataFrame(values, columns=numbered(self.shape[1]), copy=False)
        return (frame if columns is None else frame[list(columns)]).astype(np.float64)

    def _values(self, rows: range, columns: Sequence[str]) -> np.ndarray:
        values = np.asarray(self._array()[rows.start : rows.stop])
        positions = [int(name) - 1 for name in columns]
        return values if positions == list(range(self.shape[1])) else values[:, positions]


class ParquetTable(StoredTable):
    """A Parquet file. Its blocks are whole row groups."""

    format = "Parquet"

    def __init__(self, path: PathLike) -> None:
        super().__init__(path)
        with decoding(self.format), self._open() as file:
            about = file.metadata
            sizes = [about.row_group(group).num_rows for group in range(about.num_row_groups)]
        self.shape = about.num_rows, about.num_columns
        self._starts = np.cumsum([0, *sizes])
        _, firsts = np.unique(self._starts * self.shape[1] // BLOCK_VALUES, return_index=True)
        bounds = np.union1d(self._starts[firsts], self._starts[-1:])
        self.parts = [range(start, stop) for start, stop in pairwise(bounds)]

    def _open(self) -> Any:
        return import_extra("pyarrow.parquet", "parquet").ParquetFile(self.path)

    def _groups(self, rows: range) -> range:
        return range(*np.searchsorted(self._starts, [rows.start, rows.stop]))

    def _frame(self, rows: range, columns: Collection[str] | None) -> pd.DataFrame:
        with self._open() as file:
            schema = file.schema_arrow
            wanted = None if columns is None else [name for name in schema.names if name in columns]
            table = file.read_row_groups(self._groups(rows), wanted, use_pandas_metadata=True)
        frame: pd.DataFrame = table.to_pandas()
        for index in (schema.pandas_metadata or {}).get("index_columns", []):
            if isinstance(index, dict):  # a range, of which pandas stores only the ends
                whole = pd.RangeIndex(
                    index["start"], index["stop"], index["step"], name=index["name"]
                )
                frame.index = whole[rows.start : rows.stop]
        return frame

    def _values(self, rows: range, columns: Sequence[str]) -> np.ndarray:
        with self._open() as file:
            single = all(file.schema_arrow.field(name).type == "float32" for name in columns)
            values = np.empty((len(columns), len(rows)), np.float32 if single else np.float64)
            for column, name in zip(values, columns, strict=True):  # one at a time, to save memory
                column[:] = file.read_row_groups(self._groups(rows), [name])[name].to_numpy()
        return values.T


def open_stored(path: PathLike) -> StoredTable | None:
    """Open a `.npy` or Parquet file; return None for any other."""
    suffix = Path(path).suffix.lower()
    if suffix == ".npy":
        return NpyTable(path)
    return ParquetTable(path) if suffix in (".parquet", ".pq") else None
