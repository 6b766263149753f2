"""Write files so that a failure loses nothing, and so that text stays text in a spreadsheet."""

import json
import math
import os
import shutil
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from somics._threads import few_threads
from somics.io.cells import cells, joined_names, lines
from somics.io.cells import escape_formula as escape_formula
from somics.io.cells import unescape_formula as unescape_formula
from somics.io.scratch import staging_folder as staging_folder

#: A file's text, a table, a file or folder to carry over, or a function that writes one at a path.
Content: TypeAlias = str | pd.DataFrame | Path | Callable[[Path], object]

_CELLS_AT_ONCE = 2**18
_FEWEST_ROWS_AT_ONCE = 2**10


def write_table(table: pd.DataFrame, path: Path, *, id_column: str | None = None) -> None:
    """Write tab-separated text, some rows at a time. An index that has a name comes first.

    With `id_column`, any index is written, as one column of that name. The levels of a MultiIndex
    are then joined by colons.
    """
    index = table.index
    step = max(_CELLS_AT_ONCE // (table.shape[1] + 1), _FEWEST_ROWS_AT_ONCE)
    starts = range(0, len(table), step)
    if id_column is None:
        names = [] if index.names == [None] else list(table.iloc[:0, :0].reset_index().columns)
    else:
        names = [id_column]
    if id_column is not None and isinstance(index, pd.MultiIndex):
        ids = ([text] for text in joined_names(index, step))
    else:
        parts = (index[start : start + step] for start in starts)
        ids = ([cells(part.get_level_values(n)) for n in range(len(names))] for part in parts)

    with Path(path).open("wb") as file:
        if not (headings := [*names, *table.columns]):
            return
        text = cells(pd.Index(headings, dtype=object, tupleize_cols=False))
        file.write(lines([text[n : n + 1] for n in range(len(text))]))
        pieces = zip(ids, (table.iloc[start : start + step] for start in starts), strict=True)
        # One pool serves all batches, since Arrow keeps memory for each new thread.
        with ThreadPoolExecutor(threads := few_threads()) as pool:
            while batch := list(islice(pieces, threads)):
                file.writelines(pool.map(_lines_of, *zip(*batch, strict=True)))


def _lines_of(ids: list[pa.Array], rows: pd.DataFrame) -> pa.Buffer:
    return lines([*ids, *(cells(column) for _, column in rows.items())])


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


def _link_or_copy(source: str | Path, target: str | Path) -> None:
    try:
        os.link(Path(source).resolve(), target)
    except OSError:
        shutil.copyfile(source, target)


def stage(staging: Path, files: Mapping[str, Content]) -> list[str]:
    """Write `files` into a scratch folder, and list all that it then holds."""
    for name, content in files.items():
        target = staging / name
        target.parent.mkdir(parents=True, exist_ok=True)
        target.unlink(missing_ok=True)  # never write through a link to a file that was carried over
        match content:
            case str():
                target.write_text(content, encoding="utf-8", newline="\n")
            case pd.DataFrame():
                write_table(content, target)
            case Path() if content.is_dir():
                shutil.copytree(content, target, copy_function=_link_or_copy)
            case Path():
                _link_or_copy(content, target)
            case _:
                content(target)
    written = sorted(path for path in staging.rglob("*") if path.is_file())
    for path in written:
        with path.open("rb") as file:
            os.fsync(file.fileno())  # some file systems report a full disk only now
    return [path.relative_to(staging).as_posix() for path in written]


def write_file(path: str | os.PathLike[str], content: Content) -> None:
    """Write one file: whatever happens, `path` holds either all of it or what it held before."""
    name, target = Path(path).name, Path(path).resolve()
    if Path(path).exists() and not target.is_file():
        raise ValueError(f"{path} is a folder, a pipe or a device; give the name of a file")
    with staging_folder(target.parent) as staging:
        stage(staging, {name: content})
        (staging / name).replace(target)
