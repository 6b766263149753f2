"""A zip archive of one JSON description and NumPy arrays, with no pickle in it.

The format "somics-model" has its description in model.json, under the key "model"; others likewise.
"""

import json
import math
import os
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy

import somics
from somics.errors import InputError
from somics.io.output import write_file
from somics.results.state import decode, encode


def _noun(format_name: str) -> str:
    return format_name.removeprefix("somics-")


def write_archive(path: str | os.PathLike[str], format_name: str, version: int, value: Any) -> None:
    """Write anything that `encode` takes. An earlier file is replaced once the new one is whole."""
    noun = _noun(format_name)
    arrays: list[np.ndarray] = []
    description = {
        "format": format_name,
        "format_version": version,
        "written_by": somics.__version__,
        noun: encode(value, arrays),
    }

    def write(target: Path) -> None:
        # A bare ZipInfo has a fixed date and no compression: equal values give equal bytes.
        with zipfile.ZipFile(target, "w") as archive:
            text = json.dumps(description, allow_nan=False)
            archive.writestr(zipfile.ZipInfo(f"{noun}.json"), text)
            for number, array in enumerate(arrays):
                with archive.open(zipfile.ZipInfo(f"{number}.npy"), "w", force_zip64=True) as file:
                    npy.write_array(file, np.asarray(array, order="C"), (1, 0), allow_pickle=False)

    write_file(path, write)


def read_archive(
    path: str | os.PathLike[str], format_name: str, newest_version: int
) -> tuple[int, Any]:
    """Return the version and the value that `write_archive` was given.

    Raises
    ------
    InputError
        If the file has another format, is damaged, or has a version above `newest_version`.
    """
    with Path(path).open("rb") as file, reporting_damage(path, format_name):
        if file.read(2) != b"PK":
            raise InputError(f"is not a somics {_noun(format_name)}")
        size = os.fstat(file.fileno()).st_size
        return _read(zipfile.ZipFile(file), size, format_name, newest_version)


@contextmanager
def reporting_damage(path: str | os.PathLike[str], format_name: str) -> Iterator[None]:
    """Turn any failure to make sense of an archive's content into an InputError that names it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path} {error}") from None
    except MemoryError:
        raise
    except Exception as error:  # zipfile, json and NumPy each have many ways to refuse bytes
        noun = _noun(format_name)
        raise InputError(f"{path} is a truncated or damaged {noun} ({error})") from error


def _read(
    archive: zipfile.ZipFile, file_size: int, format_name: str, newest_version: int
) -> tuple[int, Any]:
    noun = _noun(format_name)
    foreign = f"is not a somics {noun}"
    # Nothing is compressed and each entry is read once, so the file's size bounds the memory.
    unread = {entry.filename: entry for entry in archive.infolist()}
    if f"{noun}.json" not in unread:
        raise InputError(foreign)
    if any(entry.compress_type != zipfile.ZIP_STORED for entry in unread.values()):
        raise InputError(f"{foreign} as `save` writes it: its entries are compressed")
    if sum(max(entry.file_size, entry.compress_size) for entry in unread.values()) > file_size:
        raise ValueError("it declares more data than it holds")

    description = json.loads(archive.read(unread.pop(f"{noun}.json")))
    if not isinstance(description, dict) or description.get("format") != format_name:
        raise InputError(foreign)
    version = description["format_version"]
    if version > newest_version:
        raise InputError(
            f"has format version {version}, from a newer somics; "
            f"this one reads up to version {newest_version}, so upgrade it"
        )
    if not isinstance(version, int) or version < 1:
        raise ValueError(f"it has format version {version}")
    return version, decode(
        description[noun], lambda number: _read_array(archive, unread.pop(f"{number}.npy"))
    )


def _read_array(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> np.ndarray:
    with archive.open(entry) as file:
        if npy.read_magic(file) != (1, 0):
            raise ValueError("an array has a header of another version")
        shape, _, dtype = npy.read_array_header_1_0(file)
        held = entry.file_size - file.tell()
    if math.prod(shape) * dtype.itemsize != held or not dtype.itemsize:
        raise ValueError(f"an array declares the shape {shape} and holds {held:,} bytes")
    with archive.open(entry) as file:  # anew, since a seek may turn the checksum off
        return npy.read_array(file, allow_pickle=False)
