"""Sample sheets, as people save them, joined by name to the axis of a table that they describe."""

import os
import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from somics._text import quoted
from somics.data.table import Table, as_text
from somics.errors import InputError
from somics.io import excel
from somics.io.annotations import annotation_frame, numbered
from somics.io.files import PathLike, read_lines, reading
from somics.io.grid import Grid, split_lines

Sheet: TypeAlias = PathLike | pd.DataFrame

_SECTION = re.compile(r"\[\w*Data\]")  # Illumina's sheets list their samples after this line
_SUFFIX = re.compile(r"(\.(fcs|lmd|[bs]am|cram|cel|mzx?ml|raw|d|f(ast)?[aq]|txt|gz))+$", re.I)
_MOST_WORDS = 30
_MOST_AFFIXED = 5_000
_MOST_RESPELLED = 100_000  # more names than this, such as those of cells, must match as they are


_Axis: TypeAlias = Literal["columns", "rows", "annotation"]


class _Match(NamedTuple):
    """Which key of a sheet's column each name of an axis is."""

    axis: _Axis
    names: "pd.Series[str]"
    column: int
    keys: dict[str, str]


def join_sheet(table: Table, sheet: Sheet) -> tuple[Table, list[str]]:
    """Add a sample sheet to the annotations of the columns, rows or files that it names.

    Returns the table, and those of its columns that a sheet of columns does not list.
    """
    cells = sheet_cells(sheet)
    match = _best_match(table, cells)
    if not match or len(match.keys) < 2:
        across = _best_match(table, cells[:1].T)  # a sample in each column
        if across and len(across.keys) > 1:
            cells, match = cells.T, across
    if not match:
        raise InputError(
            f"`metadata` ({quoted(cells[1:, 0])}) names neither the table's columns "
            f"({quoted(table.features)}) nor its rows ({quoted(as_text(table.row_info.index[:3]))})"
        )
    known = _by_key(cells, match)
    present = [*match.keys.values(), *table.row_info.columns]  # the latter were set aside
    if extra := [key for key in known.index.difference(present) if key[:1] != "#"]:
        warnings.warn(
            f"`metadata` lists samples that the table lacks: {quoted(extra)}", stacklevel=2
        )
    absent = [name for name in match.names.cat.categories if name not in match.keys]
    if match.axis == "columns":
        table = replace(table, column_info=_extended(table.column_info, known, match))
        return replace(table, samples="columns", metadata=tuple(known.columns)), absent
    if absent:
        warnings.warn(f"`metadata` does not list {quoted(absent)}", stacklevel=2)
    known = known.rename(columns={"file": "file (2)"} if "file" in table.row_info else {})
    table = replace(table, row_info=_extended(table.row_info, known, match))
    samples = "rows" if match.axis == "rows" else table.samples
    return replace(table, samples=samples, metadata=tuple(known.columns)), []


def sheet_cells(sheet: Sheet, option: str = "metadata") -> np.ndarray:
    """Return the text of a small table, from its header on."""
    if isinstance(sheet, pd.DataFrame):
        return _frame_cells(sheet)
    if not isinstance(sheet, str | os.PathLike):
        raise ValueError(f"`{option}` must be a path or a DataFrame, not a {type(sheet).__name__}")
    with reading(sheet):
        return _file_cells(sheet)


def _frame_cells(frame: pd.DataFrame) -> np.ndarray:
    if frame.index.name is not None or not isinstance(frame.index, pd.RangeIndex):
        frame = frame.reset_index(allow_duplicates=True)
    body = frame.convert_dtypes().astype("string").fillna("").to_numpy(object)
    return np.vstack([np.array(list(map(str, frame.columns)), object), body])


def _file_cells(path: PathLike) -> np.ndarray:
    """Return the text of a sheet, from its header on."""
    grid = excel.read_sheet(path, None) if excel.is_workbook(path) else _split(read_lines(path))
    rows = [grid.cells(i) for i in range(len(grid))]
    rows = rows[next((i + 1 for i, row in enumerate(rows) if _SECTION.fullmatch(row[0])), 0) :]
    if not rows:
        raise InputError("it lists no samples")
    filled = [sum(map(bool, row)) for row in rows]
    usual = np.median(filled)
    # Titles and comments fill few cells. R's header lacks the one over the names.
    start = next(
        i
        for i, row in enumerate(rows)
        if 2 * filled[i] > usual or (filled[i] == usual - 1 and _is_header_of_r(row, rows[i + 1 :]))
    )
    header, *body = rows[start:]
    if body and all(len(row) == len(header) + 1 for row in body) and any(r[-1] for r in body):
        header = ["", *header]
    width = max(map(len, rows[start:]))
    return np.array([row + [""] * (width - len(row)) for row in (header, *body)], object)


def _is_header_of_r(row: list[str], below: list[list[str]]) -> bool:
    return not row[0] or (row[0].isidentifier() and all(len(r) == len(row) + 1 for r in below))


def _split(lines: list[str]) -> Grid:
    """A sheet may hold no number, so go by the separator that most lines hold equally often."""
    bare = [re.sub('"[^"]*"', "", line) for line in lines if line.strip()]

    def regularity(separator: str) -> int:
        counts = Counter(line.count(separator) for line in bare if separator in line)
        return max(counts.values(), default=0)

    separator = max("\t;,|", key=regularity)
    if not any(separator in line for line in bare[-3:]):
        separator = " "
    lines = ["" if line[:2] in ("# ", "##") and "\t" not in line else line for line in lines]
    return split_lines(lines, separator)


def _axes(table: Table) -> Iterator[tuple[_Axis, "pd.Series[str]"]]:
    """Yield what a sheet may name, the likeliest first."""
    info = table.row_info
    if table.kind == "fcs":
        one = pd.Categorical([table.name])[np.zeros(len(info), np.int8)]
        yield "annotation", info["file"] if "file" in info else pd.Series(one)
        return
    yield "columns", pd.Series(table.features)
    yield "rows", pd.Series(as_text(info.index))
    for _, column in info.items():
        if column.dtype.kind == "O":
            # Such as the sample of each cell, or a second name of each sample.
            yield "rows" if column.is_unique else "annotation", column


def _best_match(table: Table, cells: np.ndarray) -> _Match | None:
    """Find the axis, and the column of the sheet, that share the most names."""
    columns = [[key for key in dict.fromkeys(keys) if key] for keys in cells.T]
    axes = [(axis, _categories(names)) for axis, names in _axes(table)]

    def merit(match: _Match) -> tuple[bool, bool, int]:
        most = 2 * len(match.keys) >= min(len(match.names.cat.categories), len(cells) - 1)
        # Numbers agree by chance: a batch, or the number of a line, may be some gene's id.
        words = sum(not key.isdigit() for key in match.keys.values())
        return words > (0 if most else 1), most, len(match.keys)

    matches: list[_Match] = []
    for pair in (_same_names, _names_within):
        for axis, names in axes:
            found = enumerate(pair(names.cat.categories.tolist(), columns))
            matches += [_Match(axis, names, column, keys) for column, keys in found if keys]
        if any(all(merit(match)) for match in matches):
            break
    return max((match for match in matches if any(merit(match)[:2])), key=merit, default=None)


def _categories(names: "pd.Series[str]") -> "pd.Series[Any]":
    return names.astype("category").cat.remove_unused_categories().cat.rename_categories(str)


def _as_in_r(name: str) -> str:
    """Spell a name so that R's `make.names`, and a change of case, make no difference."""
    return re.sub(r"^x(?=[\d.])", "", re.sub(r"[\W_]", ".", name.casefold()))


def _stem(name: str) -> str:
    return _as_in_r(_SUFFIX.sub("", re.split(r"[/\\]", name)[-1]))


def _spelled(names: Sequence[str], spell: Callable[[str], str]) -> dict[str, str]:
    """Index names by a looser spelling, unless that makes two of them one."""
    spellings = list(map(spell, names))
    counts = Counter(spellings)
    return {new: name for new, name in zip(spellings, names, strict=True) if counts[new] == 1}


def _same_names(names: list[str], columns: list[list[str]]) -> list[dict[str, str]]:
    """Pair names with each column's keys: as they are, as R spells them, or as files' stems."""
    pairs: list[dict[str, str]] = [{} for _ in columns]
    for spell in (str, _as_in_r, _stem)[: 1 if len(names) > _MOST_RESPELLED else None]:
        own = _spelled(names, spell)
        for found, keys in zip(pairs, columns, strict=True):
            taken = set(found.values())
            for spelling, key in _spelled(keys, spell).items():
                if spelling in own and key not in taken:
                    found.setdefault(own[spelling], key)
    return pairs


def _names_within(names: list[str], columns: list[list[str]]) -> list[dict[str, str]]:
    """Pair names with keys that they hold between one prefix and suffix, as in "S1 Peak area"."""
    parts = []
    for name in names if len(names) <= _MOST_AFFIXED else ():
        words = _as_in_r(name).split(".")[:_MOST_WORDS]
        for start, end in combinations(range(len(words) + 1), 2):
            parts.append((name, ".".join(words[start:end]), (*words[:start], "*", *words[end:])))
    pairs = []
    for keys in columns:
        wanted = _spelled([key for key in keys if not key.isdigit()], _stem)
        by_affix: dict[tuple[str, ...], dict[str, str]] = defaultdict(dict)
        for name, part, affix in parts:
            if part in wanted:
                by_affix[affix][name] = wanted[part]
        best = sorted(by_affix.values(), key=len, reverse=True)
        # In "ctl_1" and "ctl_2", or "TPM S1" and "Count S1", a key stands for several names.
        alone = len(best) == 1 or (len(best) > 1 and len(best[0]) > len(best[1]))
        pairs.append(best[0] if alone else {})
    return pairs


def _by_key(cells: np.ndarray, match: _Match) -> pd.DataFrame:
    """Return the sheet's other columns, with a row for each key."""
    header, body = cells[0], cells[1:]
    keys = set(match.keys.values())
    if header[match.column] in keys:
        header, body = [f"column {number}" for number in numbered(len(header))], cells
    elif not all(header[1:]) and all(body[0, 1:]) and body[0, match.column] not in keys:
        header, body = body[0], body[1:]  # under a row that groups the headings
    body = body[body[:, match.column] != ""]
    others = [(name, body[:, i]) for i, name in enumerate(header) if name and i != match.column]
    known = annotation_frame(others, pd.Index(body[:, match.column], dtype=object))
    if known.index.is_unique:
        return known
    # A sample may have a line for each lane. What differs between them is not the sample's.
    groups = known.groupby(level=0, sort=False)
    differs = groups.nunique() > 1
    if differs.any(axis=None):
        warnings.warn(
            f"`metadata` lists {quoted(differs.index[differs.any(axis=1)])} more than once; "
            f"where the lines differ, in {quoted(differs.columns[differs.any()])}, "
            "it is left empty",
            stacklevel=3,
        )
    return groups.first().mask(differs)


def _extended(info: pd.DataFrame, known: pd.DataFrame, match: _Match) -> pd.DataFrame:
    """Add the sheet as categorical columns, which cost a byte for each of millions of events."""
    listed = known.reindex([*map(match.keys.get, match.names.cat.categories), None])
    codes = match.names.cat.codes.to_numpy()
    added = {name: pd.Categorical(column)[codes] for name, column in listed.items()}
    kept = info.drop(columns=known.columns, errors="ignore")
    return pd.concat([kept, pd.DataFrame(added, info.index)], axis=1)
