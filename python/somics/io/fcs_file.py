"""The layout of an FCS file, versions 2.0 to 3.2: its keywords, and its events as stored."""

import math
import mmap
import os
import re
from itertools import groupby
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import DTypeLike

from somics.errors import InputError
from somics.io.files import PathLike, decoding

HEADER_BYTES = 58
#: A file's first bytes.
SIGNATURE = re.compile(rb"FCS[1-3]\.\d {4}")


class FcsFile:
    """The first data set of a file. It holds no open file, so it can be sent to another process.

    Attributes
    ----------
    stored_keywords : dict of bytes
        Those of the TEXT segment and of its supplement, as they are spelt.
    keywords : dict of str
        The same, with names in capitals and values stripped.
    formats : list of (str, int)
        Each channel's type (I, F, D or A) and bytes.
    ranges : ndarray
        Each channel's $PnR, or infinity.
    """

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path).absolute()
        with decoding("FCS"), self.path.open("rb") as file:
            header = file.read(HEADER_BYTES)
            if not SIGNATURE.match(header):
                raise InputError("it does not begin as an FCS file does")
            offsets = [int(header[at : at + 8].strip() or 0) for at in range(10, 42, 8)]
            self._read_keywords(file, offsets[0], offsets[1])
            self._read_formats()
            self._find_events(offsets[2], offsets[3], os.fstat(file.fileno()).st_size)
            self.has_more_data_sets = self._number("$NEXTDATA") > 0

    def of_channels(self, letters: str, default: str = "") -> list[str]:
        """Return a keyword of every channel: "N" gives $P1N, $P2N and so on."""
        return [self.keywords.get(f"$P{n + 1}{letters}") or default for n in range(self.channels)]

    def stored(self, rows: slice | np.ndarray, dtype: DTypeLike = np.float32) -> np.ndarray:
        """Return the numbers of some events, before any scaling."""
        # Mapped anew each time, so that pages that were read do not count as this process's memory.
        with decoding("FCS"), self.path.open("rb") as file:
            mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            events = np.ndarray((self.events, self._width), np.uint8, mapped, self._start)[rows]
        values = np.empty((len(events), self.channels), dtype)
        channel = byte = 0
        for (kind, size), run in groupby(self.formats):
            count = len(list(run))
            fields, place = events[:, byte : byte + count * size], slice(channel, channel + count)
            with decoding("FCS"), np.errstate(over="ignore", invalid="ignore"):
                values[:, place] = self._decode(fields, kind, size, self.ranges[place])
            channel, byte = channel + count, byte + count * size
        return values

    def _decode(self, fields: np.ndarray, kind: str, size: int, ranges: np.ndarray) -> np.ndarray:
        if kind != "I":
            return fields.view(f"S{size}" if kind == "A" else f"{self._order}f{size}")
        if size in (1, 2, 4, 8):
            numbers = fields.view(f"{self._order}u{size}")
        else:
            weights = 256 ** np.arange(size, dtype=np.uint64)[:: 1 if self._order == "<" else -1]
            numbers = fields.reshape(len(fields), len(ranges), size) @ weights
        # Instruments may use the bits above a channel's range for their own ends.
        bits = np.clip(np.ceil(np.log2(ranges)), 1, 8 * size)
        return np.asarray(numbers & np.array([2 ** int(n) - 1 for n in bits], numbers.dtype))

    def _number(self, keyword: str) -> int:
        return int(float(self.keywords.get(keyword) or 0))

    def _read_keywords(self, file: BinaryIO, first: int, last: int) -> None:
        text = _segment(file, first, last)
        if not text:
            raise InputError("it ends before its keywords")
        self.stored_keywords = _pairs(text)
        self.keywords = _as_text(self.stored_keywords)
        more = _segment(file, self._number("$BEGINSTEXT"), self._number("$ENDSTEXT"))
        if more[:1] == text[:1]:  # some makers keep an archive there
            self.stored_keywords = _pairs(more) | self.stored_keywords
            self.keywords = _as_text(self.stored_keywords)

    def _read_formats(self) -> None:
        if self.keywords.get("$MODE", "L").upper() != "L":
            raise InputError("it holds histograms, not a list of events")
        self.channels = self._number("$PAR")
        if not 0 < self.channels <= len(self.keywords):
            raise InputError("its number of channels ($PAR) is missing or wrong")
        order = re.findall(r"\d", self.keywords.get("$BYTEORD", ""))
        if not order or order not in (sorted(order), sorted(order, reverse=True)):
            raise InputError("its byte order ($BYTEORD) is neither little- nor big-endian")
        self._order = "<" if order[0] == "1" else ">"
        kinds = self.of_channels("DATATYPE", self.keywords.get("$DATATYPE", ""))
        self.formats = list(map(_format, kinds, self.of_channels("B")))
        self._width = sum(size for _, size in self.formats)
        ranges = np.array([number_in(text) for text in self.of_channels("R")])
        self.ranges = np.where(ranges > 0, ranges, np.inf)

    def _find_events(self, first: int, last: int, file_size: int) -> None:
        """Find the DATA segment, which the header, the keywords or both may place."""
        places = [(first, last), (self._number("$BEGINDATA"), self._number("$ENDDATA"))]
        # The header has no room for an end past 99,999,999, and several makers count a byte off.
        spans = [(start, min(end + 2, file_size) - start) for start, end in places if start > 0]
        held = [(start, max(size, 0) // self._width) for start, size in spans]
        most = max((events for _, events in held), default=0)
        self.events = self._number("$TOT") if "$TOT" in self.keywords else most
        if self.events <= 0:
            raise InputError("it holds no events")
        starts = {start for start, events in held if events == self.events}
        starts = starts or {start for start, events in held if events > self.events}
        if not starts:
            raise InputError(f"it declares {self.events:,} events but holds {most:,}")
        if len(starts) > 1:
            raise InputError("its header and its keywords disagree on where the events begin")
        self._start = starts.pop()
        self.undeclared_events = min(n for _, n in held if n >= self.events) - self.events


def number_in(text: str) -> float:
    """Read an optional keyword's number; 0 if it has none, as where a maker writes "NA"."""
    try:
        return number if math.isfinite(number := float(text)) else 0.0
    except ValueError:
        return 0.0


def _format(kind: str, bits: str) -> tuple[str, int]:
    kind, size = kind.upper(), int(bits) if bits.isdecimal() else 0
    if kind in ("F", "D"):
        return kind, 4 if kind == "F" else 8
    if kind == "I" and 0 < size <= 64:
        return kind, math.ceil(size / 8)  # Coulter's CXP declares 10 bits and writes 16
    if kind == "A" and size:
        return kind, size
    raise InputError(f"values of $DATATYPE {kind!r} and $PnB {bits!r} cannot be read")


def _segment(file: BinaryIO, first: int, last: int) -> bytes:
    if not 0 < first < last < os.fstat(file.fileno()).st_size + 1:
        return b""
    file.seek(first)
    return file.read(last - first + 1)


def _pairs(text: bytes) -> dict[bytes, bytes]:
    """Split a TEXT segment at its first byte, which stands for itself where it is doubled.

    Against the standard, makers write empty values, and leave the delimiter single within a value.
    So a name ends at the first delimiter, and what can only be a name is never taken for a value.
    """
    mark = text[:1]
    pair = rb"([^/]+)(?:/|\Z)(?:(?=(?:\$[A-Z]\w+|SPILL)/)|((?:[^/]+|//)*)(?:/|\Z))"
    found = re.findall(pair.replace(b"/", re.escape(mark)), text[1:])
    return {name: value.replace(2 * mark, mark) for name, value in found if name.strip(b" \0\r\n")}


def _as_text(keywords: dict[bytes, bytes]) -> dict[str, str]:
    return {
        name.decode(errors="replace").strip().upper(): value.decode(errors="replace").strip(" \0")
        for name, value in keywords.items()
    }
