"""The columns that a user means by a name, a glob or a file of names."""

import os
import warnings
from collections import defaultdict
from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase
from typing import NamedTuple, TypeAlias

import pandas as pd

from somics._text import quoted
from somics.data.table import Table, as_text
from somics.io.files import PathLike, read_lines, reading

Patterns: TypeAlias = PathLike | float | Iterable[PathLike | float]
_Names: TypeAlias = dict[str, list[str]]  # the columns that answer to each name


class Found(NamedTuple):
    """The names of columns and, for a table that is to be transposed, of rows."""

    columns: list[str]
    rows: list[str]


def as_list(patterns: Patterns) -> list[str]:
    """Take one pattern, or several."""
    several = isinstance(patterns, Iterable) and not isinstance(patterns, str)
    return list(map(str, patterns if several else [patterns]))  # type: ignore[arg-type]


def find_columns(
    table: Table, patterns: Patterns, option: str, reserved: Collection[str], or_rows: bool
) -> Found:
    """Resolve the `patterns` of an `option`. Each must name something.

    A glob looks among the values first, and only then among the annotations that hold numbers.
    The `reserved` annotations cannot become features.
    """
    found = Found([], [])
    if not (patterns := as_list(patterns)):
        return found
    annotations = {str(name): [str(name)] for name in table.row_info.columns}
    places = [(_answering(table), found.columns), (annotations, found.columns)]
    if or_rows:
        rows = [*as_text(table.row_info.index), *table.column_info.columns]
        places.append(({name: [name] for name in rows}, found.rows))

    def add_name(name: str) -> bool:
        for names, result in places:
            if name in names:
                if name in reserved and option != "ignore":
                    raise ValueError(
                        f"{name!r} holds the labels, so it cannot be kept as a feature"
                    )
                result += names[name]
                return True
        return False

    def add_glob(glob: str) -> bool:
        for names, result in places:
            matches = [c for name in names if fnmatchcase(name, glob) for c in names[name]]
            if names is annotations and option != "ignore":
                matches = [
                    c for c in matches if c not in reserved and _is_numeric(table.row_info[c])
                ]
            if matches:
                result += matches
                return True
        return False

    def add_file(path: str) -> bool:
        if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises for a long name)
            return False
        with reading(path):
            lines = [line.strip().strip('"') for line in read_lines(path)]
        listed = [line for line in lines if line and line[0] != "#"]
        absent = [name for name in listed if not (add_name(name) or add_glob(name))]
        if len(absent) == len(listed):
            raise ValueError(
                f"`{option}={path}` lists no column; there are {quoted(table.features)}"
            )
        if absent:
            warnings.warn(
                f"{path} lists columns that the table lacks: {quoted(absent)}", stacklevel=2
            )
        return True

    if unknown := [p for p in patterns if not (add_name(p) or add_file(p) or add_glob(p))]:
        known = quoted([*table.features, *annotations])
        raise ValueError(f"there is no column {quoted(unknown)} for `{option}`; there are {known}")
    return found


def _answering(table: Table) -> _Names:
    """A cytometer's channel also answers to its channel and its marker."""
    names: _Names = defaultdict(list)
    aliases = table.column_info.filter(["channel", "marker"]).to_numpy()
    for name, others in zip(table.features, aliases, strict=True):
        for alias in {name, *filter(pd.notna, others)}:
            names[str(alias)].append(name)
    return dict(names)


def _is_numeric(column: "pd.Series[str]") -> bool:
    return bool(pd.to_numeric(column, errors="coerce").count() == column.count())
