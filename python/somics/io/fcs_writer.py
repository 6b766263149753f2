"""Write FCS 3.1: new files, and copies with more channels, such as each event's cluster."""

import re
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path

import numpy as np

from somics.data.blocks import BLOCK_VALUES, row_spans
from somics.io.fcs_events import amplifiers, make_linear
from somics.io.fcs_file import HEADER_BYTES, FcsFile
from somics.io.files import PathLike, reading
from somics.io.output import Content

_LAST_IN_HEADER = 99_999_999
_NO_SEGMENTS = ("$BEGINSTEXT", "$ENDSTEXT", "$BEGINANALYSIS", "$ENDANALYSIS", "$NEXTDATA")
_NO_CHECKSUM = b"00000000"


def write_fcs(events: np.ndarray, markers: Mapping[str, str], path: Path) -> None:
    """Write events x channels as floats. `markers` has each channel's name, and its marker's."""
    values = np.ascontiguousarray(events, "<f4")
    keywords = _layout("F", *values.shape)
    for number, (channel, marker) in enumerate(markers.items(), 1):
        own = {"N": channel, "S": marker, "B": "32", "E": "0,0", "R": f"{values.max() + 1:.0f}"}
        keywords |= {f"$P{number}{letter}": value for letter, value in own.items()}
    path.write_bytes(_head({}, keywords, values.nbytes) + values.tobytes() + _NO_CHECKSUM)


def fcs_copies(paths: Iterable[PathLike], channels: Mapping[str, np.ndarray]) -> dict[str, Content]:
    """Return a writer of each file's copy, by its name in a result.

    `channels` hold whole numbers, one per event of all the files in turn, and -1 for none.
    """
    files = []
    for path in paths:
        with reading(path):
            files.append(FcsFile(path))
    ends = np.cumsum([file.events for file in files])
    if any(len(numbers) != ends[-1] for numbers in channels.values()):
        raise ValueError(f"each new channel needs a value for each of {ends[-1]:,} events")
    names = [re.sub(r"(?i)\.(fcs|lmd)$", "", file.path.name) for file in files]
    if len(set(map(str.casefold, names))) < len(names):
        names = [f"{number}_{name}" for number, name in enumerate(names, 1)]
    # The same in every copy, so that a gate on a new channel fits them all. The top is never used.
    ranges = {
        name: 2 ** (int(numbers.max()) + 1).bit_length() for name, numbers in channels.items()
    }
    return {
        f"fcs/{name}.fcs": partial(
            _write, file, {n: v[end - file.events : end] for n, v in channels.items()}, ranges
        )
        for name, file, end in zip(names, files, ends, strict=True)
    }


def _write(
    file: FcsFile, channels: dict[str, np.ndarray], ranges: dict[str, int], path: Path
) -> None:
    """Write FCS 3.1. A channel that the file has from an earlier run is replaced."""
    names = file.of_channels("N")
    names += [name for name in channels if name not in names]
    kind, dtype = _common_type(file)
    # Readers take floats as linear, so a logarithmic channel among floats is made so.
    logarithmic = {} if kind == "I" else amplifiers(file)
    changes = _layout(kind, file.events, len(names))
    for at, name in enumerate(names):
        own = {"B": str(8 * dtype.itemsize)}
        if name in channels:
            own |= {"N": name, "S": name, "E": "0,0", "R": str(ranges[name])}
        elif at in logarithmic:
            decades, lowest = logarithmic[at]
            own |= {"E": "0,0", "G": "1", "R": f"{lowest * 10 ** (decades * file.ranges[at]):.0f}"}
        if f"$P{at + 1}DATATYPE" in file.keywords:
            own["DATATYPE"] = kind
        changes |= {f"$P{at + 1}{letters}": value for letters, value in own.items()}

    with path.open("wb") as copy:
        copy.write(_head(file.stored_keywords, changes, file.events * len(names) * dtype.itemsize))
        for span in row_spans(file.events, len(names), BLOCK_VALUES):
            values = np.empty((span.stop - span.start, len(names)), dtype)
            values[:, : file.channels] = file.stored(span, dtype)
            make_linear(values, logarithmic)
            for name, numbers in channels.items():
                new = numbers[span].astype(np.int64)
                # Integers have no sign, so there -1 becomes the top of the range.
                values[:, names.index(name)] = new % ranges[name] if kind == "I" else new
            copy.write(values.data)
        copy.write(_NO_CHECKSUM)


def _layout(kind: str, events: int, channels: int) -> dict[str, str]:
    """Return the keywords that say how the file is laid out."""
    fixed = dict.fromkeys(_NO_SEGMENTS, "0") | {"$BYTEORD": "1,2,3,4", "$MODE": "L"}
    return fixed | {"$DATATYPE": kind, "$PAR": str(channels), "$TOT": str(events)}


def _common_type(file: FcsFile) -> tuple[str, np.dtype]:
    """Return one type that holds every channel exactly; few readers take a mixture."""
    if all(kind == "I" and size <= 4 for kind, size in file.formats):
        return "I", np.dtype("<u4")
    if all(kind == "F" or size <= 3 for kind, size in file.formats):
        return "F", np.dtype("<f4")
    return "D", np.dtype("<f8")


def _head(stored: Mapping[bytes, bytes], changes: dict[str, str], data_bytes: int) -> bytes:
    """Return the header and the TEXT segment."""
    keywords = {
        name: value or b" "  # the standard allows no empty value
        for name, value in stored.items()
        if name.decode(errors="replace").strip().upper() not in {*changes, "$BEGINDATA", "$ENDDATA"}
    } | {name.encode(): value.encode() for name, value in changes.items()}
    fields = [field for pair in keywords.items() for field in pair]
    # Readers differ on a doubled delimiter, so one is chosen that the keywords lack.
    mark = min((b"|", b"\x0c", b"\x1e"), key=b"".join(fields).count)

    def text(first: int, last: int) -> bytes:
        offsets = [b"$BEGINDATA", b"%020d" % first, b"$ENDDATA", b"%020d" % last]
        return mark + b"".join(field.replace(mark, 2 * mark) + mark for field in offsets + fields)

    first = HEADER_BYTES + len(text(0, 0))
    last = first + data_bytes - 1
    data = (first, last) if last <= _LAST_IN_HEADER else (0, 0)
    return b"FCS3.1    " + b"%8d" * 6 % (HEADER_BYTES, first - 1, *data, 0, 0) + text(first, last)
