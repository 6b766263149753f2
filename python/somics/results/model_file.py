"""Saved models: a zip archive of model.json and NumPy arrays, with no pickle in it."""

import io
import json
import math
import os
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy

import somics
from somics.errors import InputError
from somics.io.output import write_file
from somics.results.state import decode, encode

FORMAT = "somics-model"
FORMAT_VERSION = 1
_DESCRIPTION = "model.json"


def save(model: Any, path: str | os.PathLike[str]) -> None:
    """Save an estimator, or a Pipeline with its preprocessing and feature names.

    The file holds data only, so loading it can run no code. An earlier file at `path` is
    replaced only once the new one is whole.

    Raises
    ------
    ValueError
        If the model holds an object of a class that the format does not list.
    """
    if not hasattr(model, "fit"):
        raise ValueError(f"save takes an estimator and then a path; got {type(model).__name__}")
    arrays: list[np.ndarray] = []
    description = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "written_by": somics.__version__,
        "model": encode(model, arrays),
    }

    def write(target: Path) -> None:
        # A bare ZipInfo has a fixed date and no compression: equal models give equal bytes.
        with zipfile.ZipFile(target, "w") as archive:
            text = json.dumps(description, allow_nan=False)
            archive.writestr(zipfile.ZipInfo(_DESCRIPTION), text)
            for number, array in enumerate(arrays):
                with archive.open(zipfile.ZipInfo(f"{number}.npy"), "w", force_zip64=True) as file:
                    npy.write_array(file, np.asarray(array, order="C"), (1, 0), allow_pickle=False)

    write_file(path, write)


def load(path: str | os.PathLike[str]) -> Any:
    """Load a model that `save` or a command wrote.

    Raises
    ------
    InputError
        If the file is not a model, is damaged, or comes from a newer version of somics.
    """
    with Path(path).open("rb") as file:
        if file.read(2) != b"PK":
            raise InputError(f"{path} is not a somics model")
        try:
            return _read(zipfile.ZipFile(file), os.fstat(file.fileno()).st_size)
        except InputError as error:
            raise InputError(f"{path} {error}") from None
        except MemoryError:
            raise
        except Exception as error:  # zipfile, json and NumPy each have many ways to refuse bytes
            raise InputError(f"{path} is a truncated or damaged model ({error})") from error


def _read(archive: zipfile.ZipFile, file_size: int) -> Any:
    if _DESCRIPTION not in archive.namelist():
        raise InputError("is not a somics model")
    # Nothing is compressed and each entry is read once, so the file's size bounds the memory.
    unread = {entry.filename: entry for entry in archive.infolist()}
    if any(entry.compress_type != zipfile.ZIP_STORED for entry in unread.values()):
        raise InputError("is not a somics model as `save` writes it: its entries are compressed")
    if sum(max(entry.file_size, entry.compress_size) for entry in unread.values()) > file_size:
        raise ValueError("it declares more data than it holds")

    description = json.loads(archive.read(unread.pop(_DESCRIPTION)))
    if not isinstance(description, dict) or description.get("format") != FORMAT:
        raise InputError("is not a somics model")
    if description["format_version"] > FORMAT_VERSION:
        raise InputError(
            f"has format version {description['format_version']}, from a newer somics; "
            f"this one reads up to version {FORMAT_VERSION}, so upgrade it"
        )
    model = decode(
        description["model"], lambda number: _parse_array(archive.read(unread.pop(f"{number}.npy")))
    )
    if not hasattr(model, "fit"):
        raise ValueError("it holds no estimator")
    return model


def _parse_array(content: bytes) -> np.ndarray:
    stream = io.BytesIO(content)
    npy.read_magic(stream)
    shape, _, dtype = npy.read_array_header_1_0(stream)
    held = len(content) - stream.tell()
    if math.prod(shape) * dtype.itemsize != held or not dtype.itemsize:
        raise ValueError(f"an array declares the shape {shape} and holds {held:,} bytes")
    stream.seek(0)
    return npy.read_array(stream, allow_pickle=False)
