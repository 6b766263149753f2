"""The events of one FCS file as linear, compensated values, computed whenever they are read."""

from typing import Any

import numpy as np
import pandas as pd

from somics._text import count_of
from somics.data.blocks import row_spans
from somics.errors import InputError
from somics.io.channels import describe_channels
from somics.io.fcs_file import FcsFile, number_in
from somics.io.files import PathLike
from somics.io.spillover import compensation

#: Logarithms, logicles and arcsinh of any instrument's readings stay below this.
TRANSFORMED_TOP = 16.0

_CHUNK_VALUES = 1 << 17
_ONE_THREAD = 1 << 18  # multiplications
# An event is wild at this many times a channel's range, unless so many are beyond it that the
# range itself must be wrong.
_FAR, _FEW = 10, 0.05


class Recording:
    """A file, with all that is to be done to its stored numbers.

    Attributes
    ----------
    channels : DataFrame
        As `describe_channels` gives them.
    transformed : bool
        Whether the markers were stored after a transform.
    history : list of str
        What is done, in words.
    """

    def __init__(self, path: PathLike, spillover: pd.DataFrame | str | None) -> None:
        self.file = file = FcsFile(path)
        names = [name or f"P{at + 1}" for at, name in enumerate(file.of_channels("N"))]
        self._amplifiers = amplifiers(file)
        logarithmic = [at in self._amplifiers for at in range(file.channels)]
        self.channels = describe_channels(
            names, file.of_channels("S"), file.of_channels("TYPE"), logarithmic
        )
        roles = self.channels["role"].to_numpy()
        self._measured = np.flatnonzero(~np.isin(roles, ("time", "record")))
        self._wild, self.transformed = _scan_values(file, names, roles == "marker")

        gains = np.array([number_in(gain) or 1.0 for gain in file.of_channels("G")])
        gains[np.array(logarithmic) | self.transformed] = 1
        gains[roles == "time"] = 1
        seconds = number_in(file.keywords.get("$TIMESTEP", "")) or 1
        gains[[name.lower() == "time" for name in names]] = 1 / seconds
        self._gains = {int(at): gains[at] for at in np.flatnonzero(gains != 1)}

        done = compensation(file.keywords, self.channels, spillover, self.transformed)
        self.is_linear = bool(len(done.columns)) or any(logarithmic)
        self._mixed = done.columns
        # Products of two float32 are exact in float64, so BLAS's fused operations change nothing.
        self._inverse = done.inverse.astype(np.float32).astype(np.float64)
        self.history = [done.what]
        if file.has_more_data_sets:
            self.history.append("data set 1 is read, and the later ones are not")
        if file.undeclared_events:
            self.history.append("only the events that $TOT declares are read, though more follow")
        if len(self._wild):
            wild = count_of(len(self._wild), "event")
            self.history.append(f"{wild} far beyond a channel's range ($PnR), taken as missing")

    def read(self, events: np.ndarray | slice) -> np.ndarray:
        """Return every channel of some events."""
        values = self.file.stored(events)
        with np.errstate(over="ignore", invalid="ignore"):
            make_linear(values, self._amplifiers)
            for at, gain in self._gains.items():
                values[:, at] /= gain
            if len(self._mixed):
                _multiply(values, _run(self._mixed), self._inverse)
        if len(self._wild):
            numbers = np.r_[events]
            values[np.ix_(np.isin(numbers, self._wild), self._measured)] = np.nan
        return values


class Events:
    """Some consecutive events of a recording, as an array that is read only where it is indexed."""

    dtype = np.dtype(np.float32)

    def __init__(self, recording: Recording, span: slice, columns: np.ndarray) -> None:
        self._recording, self._first, self._columns = recording, span.start, _run(columns)
        self.shape: tuple[int, int] = (span.stop - span.start, len(columns))

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, rows: np.ndarray | slice) -> np.ndarray:
        if isinstance(rows, slice):
            start, stop, step = rows.indices(len(self))
            rows = slice(self._first + start, self._first + stop, step)
        else:
            rows = self._first + rows
        return self._recording.read(rows)[:, self._columns]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        values = np.empty(self.shape, dtype or self.dtype)
        for span in row_spans(*self.shape, _CHUNK_VALUES):
            values[span] = self[span]
        return values


def amplifiers(file: FcsFile) -> dict[int, tuple[float, float]]:
    """Return the decades per step and the lowest value of each logarithmic channel, by position.

    Floats are linear whatever $PnE says: programs that convert a file often leave it as it was.
    """
    found = {}
    for at, text in enumerate(file.of_channels("E")):
        decades, _, lowest = text.partition(",")
        if file.formats[at][0] in "IA" and number_in(decades) > 0:
            if np.isinf(file.ranges[at]):
                raise InputError(f"channel {at + 1} is logarithmic, but has no range ($PnR)")
            found[at] = (number_in(decades) / file.ranges[at], number_in(lowest) or 1.0)
    return found


def make_linear(values: np.ndarray, logarithmic: dict[int, tuple[float, float]]) -> None:
    """Undo the `amplifiers`, in place."""
    for at, (decades, lowest) in logarithmic.items():
        values[:, at] = lowest * 10 ** (decades * values[:, at].astype(np.float64))


def _multiply(values: np.ndarray, columns: np.ndarray | slice, matrix: np.ndarray) -> None:
    """Multiply some columns by a matrix in place, in products too small for BLAS to use threads.

    Its threads would compete with ours, at many times the cost.
    """
    step = max(1, _ONE_THREAD // matrix.size)
    whole = len(values) - len(values) % step
    for rows in values[:whole].reshape(-1, step, values.shape[1]), values[whole:]:
        rows[..., columns] = rows[..., columns].astype(np.float64) @ matrix


def _run(columns: np.ndarray) -> np.ndarray | slice:
    """Return consecutive positions as a slice, which NumPy need not gather."""
    return slice(columns[0], columns[-1] + 1) if (np.diff(columns) == 1).all() else columns


def _scan_values(file: FcsFile, names: list[str], markers: np.ndarray) -> tuple[np.ndarray, bool]:
    """Pass over a file once, to find its wild events and whether its markers are transformed."""
    limits = np.where(markers, file.ranges, np.inf).clip(max=1e36).astype(np.float32)
    limits[~markers] = np.finfo(np.float32).max / _FAR
    wild, beyond, bright = [np.empty(0, np.intp)], 0, 0
    for span in row_spans(file.events, file.channels, _CHUNK_VALUES):
        sizes = np.abs(file.stored(span))
        if bright <= _FEW * file.events:
            bright += int((sizes[:, markers] > TRANSFORMED_TOP).any(axis=1).sum())
        if (outside := sizes > 2 * limits).any():
            if len(infinite := np.argwhere(np.isinf(sizes))):
                row, column = infinite[0]
                raise InputError(
                    f"row {span.start + row + 1}, column {names[column]!r} is infinite"
                )
            beyond += int(outside.any(axis=1).sum())
            wild.append(span.start + np.flatnonzero((sizes > _FAR * limits).any(axis=1)))
    # On a wide range even the noise of unstained cells is brighter than any transformed value.
    wide = file.events >= 100 and markers.any() and file.ranges[markers].min() > 10_000
    marked = file.keywords.get("TRANSFORMATION") == "custom"
    floats = any(kind in "FD" for kind, _ in file.formats)
    transformed = floats and (marked or wide) and bright <= _FEW / 10 * file.events
    return np.concatenate(wild if beyond <= _FEW * file.events else wild[:1]), bool(transformed)
