"""The one path from cells to a Table: which columns are numbers, names and annotations."""

import re
import warnings
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from somics.data.table import Table, Unread
from somics.errors import InputError
from somics.io.annotations import annotation_frame, name_index, numbered
from somics.io.grid import Grid
from somics.io.headings import COUNTER, IDENTIFIER, headed_as_text, heads_annotation
from somics.io.numbers import AMBIGUOUS, NEARLY_A_NUMBER, Notation, Stray, parse_numbers

# Rows of cells that describe the columns; the first cell names what they say.
Notes: TypeAlias = Iterable[list[str]]

_LEADING_ZERO = re.compile(r"0\d+")
_DATE = re.compile(r"\d{4}-\d\d-\d\d.*|(\d+ days?, )?\d+:\d\d:\d\d.*|\d\d?-[A-Z][a-z]{2}")


def fixed_table(
    body: Grid, header: Sequence[str], numeric: Sequence[int], names: int = 0, notes: Notes = ()
) -> Table:
    """Read a format that says which of its columns hold the values of samples."""
    body = _checked(body, len(header))
    if not numeric:
        raise InputError("the file holds no column of values")
    values, strays = parse_numbers(body, numeric, Notation.of(body.sample()))
    unread = _unread(body, header, numeric, values, strays)
    text = body.columns(sorted({*range(len(header))} - {*numeric}))
    return replace(assemble(header, text, names, values, notes), samples="columns", unread=unread)


def inferred_table(
    body: Grid, header: Sequence[str], notes: Notes, annotations: Collection[str]
) -> Table:
    """Read a table in which only the headings and the cells tell what each column is."""
    body = _checked(body, len(header))
    sample = body.sample()
    notation = Notation.of(sample)
    aside = headed_as_text(header, annotations)
    text = body.columns(np.flatnonzero(aside).tolist())
    # A sample finds most columns of text, and so keeps them from slowing down the parser.
    for rows in (sample, body):
        numeric = np.flatnonzero(~aside).tolist()
        if not numeric:
            break
        values, strays = parse_numbers(rows, numeric, notation)
        for column, cells in body.columns(_maybe_text(numeric, values, strays)).items():
            if _is_text(cells, notation, first=column == 0):
                aside[column], text[column] = True, cells
    if aside.all():
        raise InputError(f"no column holds numbers; line {body.lines[0]} has {body.cells(0)[:4]}")

    text = dict(sorted(text.items()))
    names = name_column(header, text, annotations)
    if not aside[0] and not aside[1:].all() and _numbers_are_names(body, values, names is None):
        warnings.warn(f"column {header[0]!r} numbers the rows, so it is no feature", stacklevel=2)
        aside[0], text, names = True, {0: body.column(0), **text}, names or 0
    if not (kept := ~aside[numeric]).all():
        values, strays = values[:, kept], [stray for stray in strays if kept[stray.column]]
    unread = _unread(body, header, numeric, values, strays)
    return replace(assemble(header, text, names, values, notes), unread=unread)


def name_column(
    header: Sequence[str], text: dict[int, list[str]], annotations: Collection[str]
) -> int | None:
    """Choose the first column of text that tells most rows apart, and failing that a counter."""
    counter = None
    for column, cells in text.items():
        heading = header[column]
        if heads_annotation(heading, annotations) or not any(cells):
            continue
        counts = cells[:3] in (["0", "1", "2"], ["1", "2", "3"])
        evident = column == 0 and (IDENTIFIER.fullmatch(heading) or len(cells) < 5)
        if COUNTER.fullmatch(heading) or (counts and not heading):
            counter = column if counter is None else counter
        elif evident or 2 * len(set(cells) - {""}) > len(cells):
            return column
    return counter


def assemble(
    header: Sequence[str],
    text: dict[int, list[str]],
    names: int | None,
    values: NDArray[np.float64],
    notes: Notes = (),
) -> Table:
    """Make a Table of the columns of `text`, by position, and the `values` of all others."""
    if np.isnan(values[0]).all() and np.isnan(values).all():
        raise InputError("the file holds no values")
    if names is None:
        rows = pd.Index(numbered(len(values)), dtype=object)
    else:
        rows = name_index(text[names], "row", header[names])
    headings = [name or f"column {i}" for i, name in enumerate(header, 1)]
    numeric = [i for i in range(len(header)) if i not in text]
    columns = name_index([headings[i] for i in numeric], "column")
    of_rows = [(headings[i], text[i]) for i in text if i != names and (header[i] or any(text[i]))]
    padded = (note + [""] * len(header) for note in notes)
    of_columns = [(note[0] or "note", [note[i] for i in numeric]) for note in padded]
    return Table(values, annotation_frame(of_rows, rows), annotation_frame(of_columns, columns))


def _checked(body: Grid, width: int) -> Grid:
    if not body:
        raise InputError("the file holds no values, only a header")
    return body.with_width(width)


def _maybe_text(numeric: list[int], values: NDArray[np.float64], strays: list[Stray]) -> list[int]:
    """List the columns of which `_is_text` may be true, so that no others are cut out as text."""

    def few_numbers(column: int, words: int) -> bool:
        numbers = values[~np.isnan(values[:, column]), column]
        return not len(numbers) or (words > 2 and words > len(np.unique(numbers)))

    counts = sorted(Counter(stray.column for stray in strays).items())
    return [numeric[at] for at, words in counts if numeric[at] == 0 or few_numbers(at, words)]


def _is_text(cells: list[str], notation: Notation, first: bool) -> bool:
    """Tell a column of text, which may hold some numbers, from numbers with stray words."""
    parsed = {cell: notation.plain(cell) for cell in set(cells)}
    words = {cell for cell, number in parsed.items() if number is None}
    numbers = {cell for cell, number in parsed.items() if number not in (None, "nan")}
    if not numbers:
        return not all(map(AMBIGUOUS.fullmatch, words))
    words = {word for word in words if not NEARLY_A_NUMBER.fullmatch(word)}
    if first and words and len(parsed) > 0.9 * len(cells):
        return len(words) > len(numbers) or all(map(str.isdigit, numbers))
    # One message with a changing detail, as descriptor programs write, is one word.
    if not first and len(numbers) > 2 and all(" " in word for word in words):
        words = {word.split("(")[0] for word in words}
    # A column of mostly "n.d." is still a measurement: text says many different things.
    return len(words) > max(2, len(numbers))


def _numbers_are_names(body: Grid, values: NDArray[np.float64], needed: bool) -> bool:
    """Say whether the first column, under a heading that tells nothing, only names the rows."""
    first = values[:, 0]
    if needed and any(map(_LEADING_ZERO.fullmatch, body.sample().column(0))):
        return True
    if not _all_distinct_integers(first):
        return False
    if len(first) >= 5 and first[0] in (0, 1) and (np.diff(first) == 1).all():
        return True
    return needed and len(first) >= 20 and not any(map(_all_distinct_integers, values.T[1:10]))


def _all_distinct_integers(column: NDArray[np.float64]) -> bool:
    return bool((column == column.round()).all()) and len(np.unique(column)) == len(column)


def _unread(
    body: Grid,
    header: Sequence[str],
    numeric: Sequence[int],
    values: NDArray[np.float64],
    strays: list[Stray],
) -> tuple[Unread, ...]:
    """Say where each stray stands in the file, and what is wrong with it."""
    found = []
    for row, at, cell, infinite in strays:
        column, (cause, advice) = numeric[at], _fault(cell, infinite)
        place = f"line {body.lines[row]}, column {column + 1} ({header[column]!r})"
        name = header[column] or f"column {column + 1}"
        found.append(Unread(name, cell, f"{place}: {cell[:60]!r} {cause}", advice))
    if found and np.isnan(values).all():
        raise InputError(f"{found[0].complaint}. {found[0].advice}")
    return tuple(found)


def _fault(cell: str, infinite: bool) -> tuple[str, str]:
    if infinite:
        return "is infinite", f"Give a number or NA, or read it as missing with `missing={cell}`"
    if AMBIGUOUS.fullmatch(cell):
        return "is ambiguous", "Save the file with decimal points and no thousands separators"
    if _DATE.fullmatch(cell):
        return "is a date or a time", "In the spreadsheet, give the cell the format of a number"
    advice = (
        "Read it as missing with `missing`, which takes a word or a glob, or `ignore` the column"
    )
    return "is not a number", advice
