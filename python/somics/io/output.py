"""Write files so that a failure loses nothing, and so that text stays text in a spreadsheet."""

import json
import math
import os
import re
import tempfile
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

#: A file's text, a table, or a function that writes a file, or a folder of files, at a path.
Content: TypeAlias = str | pd.DataFrame | Callable[[Path], object]

# A spreadsheet runs a cell that starts with one of these signs, unless it is a plain number or
# follows an apostrophe. Text that already has such apostrophes gains one more, so that the
# escape can always be undone.
_FORMULA = r"(?![+-](?:(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)?\Z)'*\s*[=+\-@]"
_TO_ESCAPE = re.compile(_FORMULA)
_ESCAPED = re.compile(f"'{_FORMULA}")


def escape_formula(value: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run, such as `=1+1`."""
    return f"'{value}" if isinstance(value, str) and _TO_ESCAPE.match(value) else value


def unescape_formula(text: str) -> str:
    """Undo `escape_formula`."""
    return text[1:] if _ESCAPED.match(text) else text


def _cell(value: Any) -> Any:
    # The csv module leaves a carriage return unquoted, where it would start a new row.
    return escape_formula(value.replace("\r", "\n")) if isinstance(value, str) else value


def write_table(table: pd.DataFrame, path: Path, append: bool = False) -> None:
    """Write tab-separated text, with the index as the first column if it has a name."""
    named = table.index.names != [None]
    table = table.reset_index(drop=not named, allow_duplicates=True).rename(columns=_cell)
    for position, dtype in enumerate(table.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            table.isetitem(position, table.iloc[:, position].map(_cell).array)
    table.to_csv(
        path,
        mode="a" if append else "w",
        header=not append,
        sep="\t",
        index=False,
        na_rep="NA",
        lineterminator="\n",
    )


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def to_json(value: Any) -> str:
    """Format as strict JSON, in which NaN and infinity are null."""
    return json.dumps(_plain(value), indent=2, allow_nan=False, default=str) + "\n"


@contextmanager
def staging_folder(folder: Path) -> Iterator[Path]:
    """Yield a scratch folder inside `folder`. Any OSError comes out naming `folder`."""
    try:
        with tempfile.TemporaryDirectory(prefix=".somics-", dir=folder) as staging:
            yield Path(staging)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        reason = f"cannot write here ({cause}); nothing was changed"
        raise OSError(error.errno, reason, str(folder)) from error


def stage(staging: Path, files: Mapping[str, Content]) -> list[str]:
    """Write `files` into a scratch folder, and list all that it then holds."""
    for name, content in files.items():
        if isinstance(content, str):
            (staging / name).write_text(content, encoding="utf-8", newline="\n")
        elif isinstance(content, pd.DataFrame):
            write_table(content, staging / name)
        else:
            content(staging / name)
    written = sorted(path for path in staging.rglob("*") if path.is_file())
    for path in written:
        with path.open("rb+") as file:
            os.fsync(file.fileno())  # some file systems report a full disk only now
    return [path.relative_to(staging).as_posix() for path in written]


def commit(staging: Path, folder: Path, names: Collection[str], remove: Collection[str]) -> None:
    """Move staged files into `folder` and delete those in `remove`: all, or on failure none."""
    with tempfile.TemporaryDirectory(dir=staging) as old:
        present = [folder / name for name in {*names, *remove} if (folder / name).is_file()]
        moves = [(path, Path(old, str(number))) for number, path in enumerate(present)]
        moves += [(staging / name, folder / name) for name in names]
        started = []
        try:
            for source, target in moves:
                started.append((source, target))
                target.parent.mkdir(exist_ok=True)
                source.replace(target)
        except BaseException:
            for source, target in reversed(started):
                if not source.exists():
                    target.replace(source)
            raise
    for subfolder in {path.parent for path in present} - {folder}:
        if not any(subfolder.iterdir()):
            subfolder.rmdir()


def write_file(path: str | os.PathLike[str], content: Content) -> None:
    """Write one file: whatever happens, `path` holds either all of it or what it held before."""
    name, target = Path(path).name, Path(path).resolve()
    if Path(path).exists() and not target.is_file():
        raise ValueError(f"{path} is a folder, a pipe or a device; give the name of a file")
    with staging_folder(target.parent) as staging:
        stage(staging, {name: content})
        (staging / name).replace(target)
