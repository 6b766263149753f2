"""Opening users' files, and saying which one is at fault."""

import io
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TypeAlias

from xopen import xopen

from somics.data.gate import MAX_FEATURES
from somics.errors import InputError
from somics.io.limits import LimitedText

PathLike: TypeAlias = str | os.PathLike[str]


def name_files(paths: PathLike | Iterable[PathLike]) -> dict[str, PathLike]:
    """Give each file a short name: its base name, or its whole path if base names repeat."""
    paths = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    if not paths:
        raise ValueError("paths is empty; give at least one file")
    for name in (os.path.basename, os.path.normpath):
        if len(files := {str(name(path)): path for path in paths}) == len(paths):
            return files
    raise InputError(f"{Counter(map(os.path.normpath, paths)).most_common(1)[0][0]}: given twice")


@contextmanager
def reading(path: PathLike) -> Iterator[None]:
    """Put the file's name before each InputError raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{os.fspath(path)}: {error}") from error.__cause__


@contextmanager
def decoding(what: str) -> Iterator[None]:
    """Turn whatever a library raises on a damaged file into an InputError."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        cause = getattr(error, "strerror", None) or " ".join(str(error).split())[:200]
        raise InputError(f"cannot be read as {what}: {cause or type(error).__name__}") from error


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise InputError(f"this needs an extra: pip install 'somics[{extra}]'") from error


@contextmanager
def open_bytes(path: PathLike) -> Iterator[io.BufferedReader]:
    """Open a file, compressed or not. Reading fails once it has expanded past the limit."""
    with Path(path).open("rb") as stored, xopen(stored, "rb", threads=0) as unpacked:
        # A plain file cannot expand that far, so its lines need no counting.
        plain = unpacked is stored
        yield stored if plain else io.BufferedReader(LimitedText(unpacked, stored), 1 << 16)


def first_bytes(path: PathLike) -> bytes:
    """Return the start of a file, decompressed; of a pipe nothing, as a look would use it up."""
    if not Path(path).is_file():
        return b""
    with decoding("text"), open_bytes(path) as file:
        return file.read(4096)


def read_lines(path: PathLike) -> list[str]:
    """Return the lines of a UTF-8 file, compressed or not, without their line ends."""
    advice = "is not UTF-8 text; save it as UTF-8 (in Excel, as 'CSV UTF-8')"
    lines: list[str] = []
    with decoding("text"), open_bytes(path) as raw, io.TextIOWrapper(raw, "utf-8-sig") as file:
        try:
            for line in file:
                if "\0" in line:
                    raise InputError(f"line {len(lines) + 1} holds a NUL character, so it {advice}")
                if len(line) > MAX_FEATURES and max(map(line.count, "\t,;| ")) > MAX_FEATURES:
                    raise InputError(f"a line is past the limit of {MAX_FEATURES:,} cells")
                lines.append(line.removesuffix("\n"))
        except UnicodeDecodeError as error:
            number = len(lines) + error.object.count(b"\n", 0, error.start) + 1
            raise InputError(f"line {number} {advice}") from None
    return lines
