"""Cells as numbers: missing values, decimal commas and digits in groups."""

import csv
import io
import math
import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from somics.io.grid import Grid

# What is missing in any column, and what is missing only among numbers.
MISSING_TEXT = frozenset(["", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "null", "NULL"])
_MISSING = MISSING_TEXT | {"None", "n.a.", "-nan", "-", "--", ".", "?"}
_MISSING_FOLDED = frozenset(spelling.lower() for spelling in _MISSING)

_CHUNK_CELLS = 250_000
_NUMBER = r"[-+\u2212]?(?:\d+{0}?\d*|{0}\d+|[1-9]\d{{0,2}}(?:[{1}]\d{{3}})+(?:{0}\d*)?)"
_GROUPING = r" \u00a0\u202f'\u2019"
_SUFFIX = r"(?:[eE][-+]?\d+)? ?%?"
_WITH = {
    ".": re.compile(_NUMBER.format(r"\.", "," + _GROUPING) + _SUFFIX),
    ",": re.compile(_NUMBER.format(",", "." + _GROUPING) + _SUFFIX),
}
_PLAIN = {
    mark: str.maketrans(mark + "\u2212", ".-", other + " \u00a0\u202f'\u2019%")
    for mark, other in (".,", ",.")
}
_MAYBE_NUMBER = re.compile(r"[-+\u2212.,\d]")
_INFINITE = re.compile(r"[-+]?inf(inity)?", re.IGNORECASE)
AMBIGUOUS = re.compile(r"[-+\u2212]?[1-9]\d{0,2}[.,]\d{3}")
# Cells that belong in a column of numbers, though they cannot be read: 1,234, <0.5 and #DIV/0!
NEARLY_A_NUMBER = re.compile(AMBIGUOUS.pattern + r"|[<>\u2264\u2265~]=? ?[\d.,]+|#.*[!?]")


@dataclass(frozen=True)
class Notation:
    """How a file writes numbers. It matters only for those like 1,234 and 1.234."""

    decimal: str = "."
    groups: bool = False  # whether the other mark is known to stand between thousands

    @classmethod
    def of(cls, sample: Grid) -> "Notation":
        cells = [cell.strip() for row in sample.rows for cell in row.split("\t")[:5000]]
        if not any("," in row for row in sample.rows) and sample.separator != ";":
            return cls(".", True) if any(map(_only_with_point, cells)) else cls()
        fits = [(bool(_WITH["."].fullmatch(c)), bool(_WITH[","].fullmatch(c))) for c in cells]
        points, commas = fits.count((True, False)), fits.count((False, True))
        if points or commas:
            return cls("." if points >= commas else ",", not (points and commas))
        # Spreadsheets write semicolons where the comma is decimal; there, 1.234 among whole
        # numbers may well be a thousand.
        doubt = any(cell.isdigit() or "," in cell for cell in cells)
        return cls("," if sample.separator == ";" and doubt else ".")

    def parse(self, cell: str) -> float | None:
        """Return the cell's number, NaN if it is missing, or None if it is a word."""
        cell = cell.strip()
        if cell.lower() in _MISSING_FOLDED:
            return math.nan
        if not _MAYBE_NUMBER.match(cell) or cell[-1] in "fFyY":
            return math.inf if _INFINITE.fullmatch(cell) else None
        if not self.groups and self.decimal not in cell and AMBIGUOUS.fullmatch(cell):
            return None
        for mark in (self.decimal, *_WITH):
            if _WITH[mark].fullmatch(cell):
                return float(cell.translate(_PLAIN[mark]))
        return None


def _only_with_point(cell: str) -> bool:
    return bool(_WITH["."].fullmatch(cell)) and not _WITH[","].fullmatch(cell)


def parse_numbers(
    rows: list[str], notation: Notation, *, plain: bool = True
) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """Return the values of a grid's rows, and which cells are words (their value is NaN).

    `plain` says that words are not expected, so that pandas' parser is worth a try.
    """
    width = rows[0].count("\t") + 1
    values = np.empty((len(rows), width))
    words = np.zeros(values.shape, dtype=bool)
    step = _CHUNK_CELLS // width + 1
    for start in range(0, len(rows), step):
        chunk = slice(start, start + step)
        text = "\t".join(rows[chunk])
        numbers = _parse_plain(text, notation.decimal) if plain else None
        if numbers is None:
            cells = text.split("\t")
            meaning = {cell: notation.parse(cell) for cell in set(cells)}
            parsed = [meaning[cell] for cell in cells]
            words[chunk].flat = [number is None for number in parsed]
            numbers = np.array(parsed, dtype=float)
        values[chunk] = numbers.reshape(-1, width)
    return values, words


def _parse_plain(text: str, decimal: str) -> NDArray[np.float64] | None:
    # As one long column, since pandas spends more on each column of a wide table than on its cells.
    try:
        column = pd.read_csv(
            io.BytesIO(f"0\t{text}\t".encode()),
            sep="\r",
            lineterminator="\t",
            dtype=np.float64,
            decimal=decimal,
            na_values=list(_MISSING),
            keep_default_na=False,
            skip_blank_lines=False,
            quoting=csv.QUOTE_NONE,
            low_memory=False,
        )
    except ValueError:
        return None
    return column.to_numpy().ravel()


def count_numbers(grid: Grid) -> int:
    """Estimate how many of a grid's cells are numbers."""
    sample = grid.sample()
    values = parse_numbers(["\t".join(sample.rows)], Notation.of(sample))[0]
    return int(np.isfinite(values).sum()) * len(grid) // len(sample)
