"""A table too large to hold: a sample of it to look at, and all of it in blocks."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from somics.data import Blocks, column_moments
from somics.data.sample import distinct_positions
from somics.data.table import Table
from somics.io.files import PathLike, reading
from somics.io.frames import as_text, flatten, table_from_frame
from somics.io.stored import StoredTable, open_stored

# Up to this many values, a file is simply read whole.
WHOLE_VALUES = 1 << 24
_SAMPLE_VALUES = 1 << 21
_LEAST_SAMPLE_ROWS = 200


class LargeTable:
    """A stored table, with a `sample` of different rows that were chosen by their values alone."""

    def __init__(self, stored: StoredTable, annotations: Collection[str] = ()) -> None:
        self.stored = stored
        first = flatten(stored.frame(stored.parts[0]).iloc[:0].reset_index(drop=True))
        numeric = [name for name, dtype in first.dtypes.items() if dtype.kind in "iuf"]
        count = max(_LEAST_SAMPLE_ROWS, _SAMPLE_VALUES // stored.shape[1])
        positions = distinct_positions(self.blocks(list(map(str, numeric))), count)
        self.sample = self._table_at(np.sort(positions), annotations)

    @classmethod
    def open(cls, path: PathLike, annotations: Collection[str] = ()) -> "LargeTable | None":
        """Return None for a file that is small, or whose format cannot be read in blocks."""
        with reading(path):
            stored = open_stored(path)
        large = stored and stored.shape[0] * stored.shape[1] > WHOLE_VALUES
        return cls(stored, annotations) if stored and large else None

    def _table_at(self, positions: np.ndarray, annotations: Collection[str]) -> Table:
        pieces = []
        for rows in self.stored.parts:
            frame = self.stored.frame(rows)
            numbered = frame.index.name is None and isinstance(frame.index, pd.RangeIndex)
            pieces.append(
                frame.iloc[
                    positions[slice(*np.searchsorted(positions, [rows.start, rows.stop]))]
                    - rows.start
                ]
            )
            del frame
        sample = pd.concat(pieces, ignore_index=numbered)
        with reading(self.stored.path):
            table = table_from_frame(sample, annotations).set_aside(annotations)
        if table.data.index.name is None:
            table.data.index = table.row_info.index = pd.Index((positions + 1).astype(str))
        return table

    def blocks(self, features: Sequence[str]) -> Blocks:
        """Return these columns of the whole table, for `BatchSOM` and the preprocessing steps."""
        shape = self.stored.shape[0], len(features)
        return Blocks(
            self.stored.loaders(features), shape, features, list(map(len, self.stored.parts))
        )

    def sparse_features(self) -> list[str]:
        """List the columns that have values, though none in the sample."""
        names = self.sample.data.columns[self.sample.data.isna().all()]
        return list(names[column_moments(self.blocks(list(names)))[0] > 0]) if len(names) else []

    def ids(self, rows: range) -> pd.Index:
        """Return the names of the rows of one part."""
        name = self.sample.data.index.name
        if name is None:
            return pd.RangeIndex(rows.start + 1, rows.stop + 1)
        return pd.Index(as_text(self._column(rows, str(name))))

    def categories(self, name: str) -> "pd.Series[str]":
        """Return a whole column that has few different values, in a byte or two a row."""
        parts = [
            self._column(rows, name).astype(object).astype("category") for rows in self.stored.parts
        ]
        levels = pd.concat([part.cat.categories.to_series() for part in parts]).unique()
        return pd.concat([part.cat.set_categories(levels) for part in parts], ignore_index=True)

    def _column(self, rows: range, name: str) -> "pd.Series[str]":
        return flatten(self.stored.frame(rows, [name])).loc[:, [name]].iloc[:, 0]
