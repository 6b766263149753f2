"""The one path from cells to a Table: which columns are numbers, names and annotations."""

import re
import warnings
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from somics.errors import InputError
from somics.io.annotations import annotation_frame, name_index, numbered
from somics.io.grid import Grid
from somics.io.numbers import AMBIGUOUS, Notation, parse_numbers
from somics.io.table import Table

# Headings under which numbers are not measurements.
IDENTIFIER = re.compile(
    r"(gene|probe(.?set)?|sample|feature|compound|protein|transcript|patient|subject|row|otu|entrez"
    r"(.?gene)?|pubchem)s?([ _.]?(c?id|name|symbol|no|number)s?)?"
    r"|(.*[ _.])?id|[ucg]id|id_ref|ids|identifier|names?|symbol|y?orf|accession|",
    re.IGNORECASE,
)
COUNTER = re.compile(r"#|idx|index|n[or]\.?|unnamed: 0", re.IGNORECASE)
ANNOTATION = re.compile(r"class|label|chr|chrom|chromosome|strand", re.IGNORECASE)

_CENSORED = re.compile(r"[<>\u2264\u2265~]=? ?[\d.,]+|#.*[!?]")
_LEADING_ZERO = re.compile(r"0\d+")


def fixed_table(body: Grid, header: Sequence[str], text_columns: int, names: int = 0) -> Table:
    """Read a format whose first columns are text, and all others numbers."""
    body = _checked(body, len(header))
    if len(header) <= text_columns:
        raise InputError("the file holds no column of values")
    numeric = range(text_columns, len(header))
    values, words = parse_numbers(body.select(numeric), Notation.of(body.sample()))
    _require_numbers(body, header, numeric, values, words)
    return _assemble(body, header, numeric, values, names)


def inferred_table(body: Grid, header: Sequence[str], annotations: Collection[str]) -> Table:
    """Read a table in which only the headings and the cells tell what each column is."""
    body = _checked(body, len(header))
    sample = body.sample()
    notation = Notation.of(sample)
    aside = np.array([is_annotation(name, annotations) for name in header])
    aside[0] |= bool(IDENTIFIER.fullmatch(header[0]))
    aside[1:4] |= [name.lower().endswith("id") and _names_ids(name) for name in header[1:4]]

    # Columns that show words in the sample are judged on all of their cells.
    for column in np.flatnonzero(parse_numbers(sample.rows, notation)[1].any(axis=0) & ~aside):
        aside[column] = _is_text(body.select([int(column)]), notation, first=column == 0)
        if not aside[column]:
            break  # a stray word, which is reported below
    names = _name_column(body, header, np.flatnonzero(aside).tolist(), annotations)
    numeric = np.flatnonzero(~aside).tolist()
    if not numeric:
        raise InputError(f"no column holds numbers; line {body.lines[0]} is {body.cells(0)[:4]}")
    values, words = parse_numbers(body.select(numeric), notation)

    text = np.zeros(len(numeric), dtype=bool)
    for i in np.flatnonzero(words.any(axis=0)):
        text[i] = _is_text(body.select([numeric[i]]), notation, first=numeric[i] == 0)
        if not text[i]:
            break
    if numeric[0] == 0 and len(numeric) > 1 and _numbers_are_names(body, values, names is None):
        warnings.warn(f"column {header[0]!r} numbers the rows, so it is no feature", stacklevel=2)
        text[0] = True
    if text.any():
        names = 0 if names is None and text[0] and numeric[0] == 0 else names
        numeric = np.compress(~text, numeric).tolist()
        values, words = values[:, ~text], words[:, ~text]
    _require_numbers(body, header, numeric, values, words, "; to set the column aside, --ignore it")
    return _assemble(body, header, numeric, values, names)


def is_annotation(name: str, annotations: Collection[str]) -> bool:
    """Say whether a heading alone shows that its numbers are not data."""
    return name in annotations or bool(ANNOTATION.fullmatch(name) or COUNTER.fullmatch(name))


def _names_ids(heading: str) -> bool:
    return bool(IDENTIFIER.fullmatch(heading))


def _checked(body: Grid, width: int) -> Grid:
    if not body:
        raise InputError("the file holds no values, only a header")
    return body.with_width(width)


def _is_text(cells: list[str], notation: Notation, first: bool) -> bool:
    """Tell a column of text, which may hold some numbers, from numbers with stray words."""
    parsed = {cell: notation.parse(cell) for cell in set(cells)}
    words = {cell for cell, number in parsed.items() if number is None}
    numbers = {cell for cell, number in parsed.items() if number is not None and number == number}
    near = {w for w in words if AMBIGUOUS.fullmatch(w.strip()) or _CENSORED.fullmatch(w.strip())}
    if not numbers:
        return not any(AMBIGUOUS.fullmatch(word.strip()) for word in near)
    if first and not near and len(parsed) > 0.9 * len(cells):
        return len(words) > len(numbers) or all(cell.strip().isdigit() for cell in numbers)
    # A column of mostly "n.d." is still a measurement: text says many different things.
    return len(words - near) > max(2, len(numbers))


def _numbers_are_names(body: Grid, values: NDArray[np.float64], needed: bool) -> bool:
    """Say whether the first column, under a heading that tells nothing, only names the rows."""
    first = values[:, 0]
    if not _all_distinct_integers(first):
        return False
    if len(first) >= 5 and first[0] in (0, 1) and (np.diff(first) == 1).all():
        return True
    if needed and any(map(_LEADING_ZERO.fullmatch, body.column(0))):
        return True
    return needed and len(first) >= 20 and not any(map(_all_distinct_integers, values.T[1:10]))


def _all_distinct_integers(column: NDArray[np.float64]) -> bool:
    return bool((column == column.round()).all()) and len(np.unique(column)) == len(column)


def _name_column(
    body: Grid, header: Sequence[str], text: list[int], annotations: Collection[str]
) -> int | None:
    """Choose the first column of text that tells most rows apart, and failing that a counter."""
    counter = None
    for column in text:
        if header[column] in annotations or ANNOTATION.fullmatch(header[column]):
            continue
        cells = body.sample().column(column)
        headed = column == 0 and IDENTIFIER.fullmatch(header[0])
        if COUNTER.fullmatch(header[column]) or (not header[column] and _counts(body, column)):
            counter = column if counter is None else counter
        elif headed or 2 * len(set(cells) - {""}) > len(cells) or (column == 0 and len(cells) < 5):
            return column
    return counter


def _counts(body: Grid, column: int) -> bool:
    return body[:3].column(column) in (["0", "1", "2"], ["1", "2", "3"])


def _require_numbers(
    body: Grid,
    header: Sequence[str],
    numeric: Sequence[int],
    values: NDArray[np.float64],
    words: NDArray[np.bool_],
    advice: str = "",
) -> None:
    wrong = words | np.isinf(values)
    if wrong.any():
        row, i = divmod(int(wrong.argmax()), len(numeric))
        cell = body.cells(row)[numeric[i]]
        if not words[row, i]:
            cause = "is infinite; give a number, or NA"
        elif AMBIGUOUS.fullmatch(cell):
            cause = "is ambiguous; save the file with decimal points and no thousands separators"
        else:
            cause = "is not a number" + advice
        place = f"line {body.lines[row]}, column {numeric[i] + 1} ({header[numeric[i]]!r})"
        raise InputError(f"{place}: {cell[:60]!r} {cause}")


def _assemble(
    body: Grid,
    header: Sequence[str],
    numeric: Sequence[int],
    values: NDArray[np.float64],
    names: int | None,
) -> Table:
    if np.isnan(values[0]).all() and np.isnan(values).all():
        raise InputError("the file holds no values")
    if nameless := [column + 1 for column in numeric if not header[column]]:
        raise InputError(f"column {nameless[0]} has no name in the header")
    if names is None:
        rows = pd.Index(numbered(len(body)), dtype=object)
    else:
        rows = name_index(body.column(names), "row", header[names])
    columns = name_index([header[column] for column in numeric], "column")
    text = sorted(set(range(len(header))) - {*numeric, names})
    row_info = annotation_frame(
        ((header[column] or f"column {column + 1}", body.column(column)) for column in text), rows
    )
    data = pd.DataFrame(values, index=rows, columns=columns, copy=False)
    return Table(data, row_info, pd.DataFrame(index=columns))
