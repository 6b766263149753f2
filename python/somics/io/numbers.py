"""Cells as numbers: missing values, decimal commas and digits in groups."""

import csv
import io
import math
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from somics import _core
from somics.io.grid import Grid

# What is missing in any column, and what is missing only among numbers.
MISSING_TEXT = frozenset(["", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "null", "NULL"])
_MISSING = MISSING_TEXT | {"None", "n.a.", "-", "--", ".", "?"}
_MISSING_IN_ANY_CASE = frozenset(spelling.lower() for spelling in _MISSING)

AMBIGUOUS = re.compile(r"[-+\u2212]?[1-9]\d{0,2}[.,]\d{3}")
# Cells that belong in a column of numbers, though they cannot be read: 1,234, <0.5 and #DIV/0!
NEARLY_A_NUMBER = re.compile(AMBIGUOUS.pattern + r"|[<>\u2264\u2265~]=? ?[\d.,]+|#.*[!?]")

_CHUNK_CELLS = 100_000
_MOST_THREADS = 4  # more would wait for the interpreter's lock
_SPACERS = " \u00a0\u202f'\u2019"


class _Style:
    """Numbers as written with one decimal mark, and perhaps the other between thousands."""

    def __init__(self, decimal: str, group: str) -> None:
        whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{group}{_SPACERS}]\d{{3}})+)"
        digits = rf"(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)"
        self.fits = re.compile(rf"[-+\u2212]?{digits}(?:[eE][-+]?\d+)? ?%?").fullmatch
        self.to_plain = str.maketrans(decimal + "\u2212", ".-", group + _SPACERS + "%")


_STYLES = {".": _Style(".", ","), ",": _Style(",", ".")}


@dataclass(frozen=True)
class Notation:
    """How a file writes numbers. It matters only for those like 1,234 and 1.234."""

    decimal: str = "."
    groups: bool = False  # whether the other mark is known to stand between thousands

    @classmethod
    def of(cls, sample: Grid) -> "Notation":
        """Go by the cells that can be read in only one way, such as 0,5 and 1,234.5."""
        cells = [cell.strip() for row in sample.rows for cell in row.split("\t", 2000)[:2000]]
        fits = [(bool(_STYLES["."].fits(cell)), bool(_STYLES[","].fits(cell))) for cell in cells]
        points, commas = fits.count((True, False)), fits.count((False, True))
        if points or commas:
            return cls("." if points >= commas else ",", not (points and commas))
        # Spreadsheets write semicolons where the comma is decimal; there, 1.234 among whole
        # numbers may well be a thousand.
        doubt = any(cell.isdigit() or "," in cell for cell in cells)
        return cls("," if sample.separator == ";" and doubt else ".")

    def parse(self, cell: str) -> float | None:
        """Return the cell's number, NaN if it is missing, or None if it is a word."""
        if "_" in cell:
            return None  # Python would read the name 1_2 as 12
        if self.decimal == "." or "." not in cell:
            try:
                return float(cell)
            except ValueError:
                pass
        cell = cell.strip()
        if cell.lower() in _MISSING_IN_ANY_CASE:
            return math.nan
        if not self.groups and self.decimal not in cell and AMBIGUOUS.fullmatch(cell):
            return None
        for style in (_STYLES[self.decimal], *_STYLES.values()):
            if style.fits(cell):
                return float(cell.translate(style.to_plain))
        return None

    def values(self, cells: Sequence[str]) -> NDArray[np.float64]:
        """Parse a few cells; words become NaN."""
        return np.array([self.parse(cell) for cell in cells], dtype=float)


def parse_numbers(
    grid: Grid, columns: Sequence[int], notation: Notation
) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """Return the values in some columns, and which cells are words (their value is NaN)."""
    values = np.empty((len(grid), len(columns)))
    words = np.zeros(values.shape, dtype=bool)

    def parse_chunk(chunk: slice) -> None:
        text = "\t".join(["0", *grid[chunk].select(columns), ""])
        try:
            numbers = _parse_plain(text, notation.decimal)
        except ValueError:
            cells = text.split("\t")[1:-1]
            meaning = {cell: notation.parse(cell) for cell in set(cells)}
            parsed = [meaning[cell] for cell in cells]
            words[chunk].flat = [number is None for number in parsed]
            numbers = np.array(parsed, dtype=float)
        values[chunk] = numbers.reshape(-1, len(columns))

    step = _CHUNK_CELLS // len(columns) + 1
    chunks = [slice(start, start + step) for start in range(0, len(grid), step)]
    with ThreadPoolExecutor(min(_core.available_threads(), _MOST_THREADS)) as pool:
        list(pool.map(parse_chunk, chunks))
    return values, words


def _parse_plain(text: str, decimal: str) -> NDArray[np.float64]:
    """Parse cells that each end in a tab, after a first that serves as a header."""
    # As one long column, since pandas spends more on each column of a wide table than on its cells.
    column = pd.read_csv(
        io.BytesIO(text.encode()),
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
    return column.to_numpy().ravel()
