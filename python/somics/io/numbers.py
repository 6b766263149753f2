"""Cells as numbers: missing values, decimal commas and digits in groups."""

import csv
import io
import re
import warnings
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
_MISSING = MISSING_TEXT | {"None", "n.a.", "-nan", "-", "--", ".", "?"}
_MISSING_IN_ANY_CASE = frozenset(spelling.lower() for spelling in _MISSING)

AMBIGUOUS = re.compile(r"[-+\u2212]?[1-9]\d{0,2}[.,]\d{3}")
# Cells that belong in a column of numbers, though they cannot be read: 1,234, <0.5 and #DIV/0!
NEARLY_A_NUMBER = re.compile(AMBIGUOUS.pattern + r"|[<>\u2264\u2265~]=? ?[\d.,]+|#.*[!?]")

_PLAIN = re.compile(r"[-+]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?|inf|infinity)", re.A | re.I)
_CHUNK_CELLS = 100_000
_MOST_THREADS = 4  # more would wait for the interpreter's lock
_SPACERS = " \u00a0\u202f'\u2019"


class _Style:
    """Numbers as written with one decimal mark, and perhaps the other between thousands."""

    def __init__(self, decimal: str, group: str) -> None:
        whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{group}{_SPACERS}]\d{{3}})+)"
        digits = rf"(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)"
        self.fits = re.compile(rf"[-+\u2212]?{digits}(?:[eE][-+]?\d+)? ?%?", re.A).fullmatch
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
        if not sample.separator:  # a workbook's own numbers, which no cell of text may change
            return cls()
        cells = [cell.strip() for row in sample.rows for cell in row.split("\t", 2000)[:2000]]
        fits = [(bool(_STYLES["."].fits(cell)), bool(_STYLES[","].fits(cell))) for cell in cells]
        points, commas = fits.count((True, False)), fits.count((False, True))
        if points or commas:
            return cls("." if points >= commas else ",", not (points and commas))
        # Spreadsheets write semicolons where the comma is decimal; there, 1.234 among whole
        # numbers may well be a thousand.
        doubt = any(cell.isdigit() or "," in cell for cell in cells)
        return cls("," if sample.separator == ";" and doubt else ".")

    def plain(self, cell: str) -> str | None:
        """Rewrite a number with a point and no groups. A missing one is "nan", a word is None."""
        cell = cell.strip()
        if _PLAIN.fullmatch(cell) and (self.decimal == "." or "." not in cell):
            return cell
        if cell.lower() in _MISSING_IN_ANY_CASE:
            return "nan"
        if not self.groups and self.decimal not in cell and AMBIGUOUS.fullmatch(cell):
            return None
        for style in (_STYLES[self.decimal], *_STYLES.values()):
            if style.fits(cell):
                return cell.translate(style.to_plain)
        return None

    def values(self, cells: Sequence[str]) -> NDArray[np.float64]:
        """Parse a few cells; words become NaN."""
        return np.array([float(self.plain(cell) or "nan") for cell in cells])


def parse_numbers(
    grid: Grid, columns: Sequence[int], notation: Notation
) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """Return the values in some columns, and which cells are words (their value is NaN)."""
    values = np.empty((len(grid), len(columns)))
    words = np.zeros(values.shape, dtype=bool)

    def parse_chunk(chunk: slice) -> None:
        rows = grid[chunk].select(columns)
        numbers = _parse_plain(rows, notation.decimal)
        if numbers is None:
            # Through the same parser, so that no value depends on the cells around it.
            cells = [notation.plain(cell) for row in rows for cell in row.split("\t")]
            words[chunk] = np.reshape([cell is None for cell in cells], (-1, len(columns)))
            rows = [cell or "nan" for cell in cells]
            numbers = _parse_plain(rows, ".")
        if numbers is None:
            numbers = np.array(rows, dtype=float)  # pandas refuses what overflows, such as 1e999
        values[chunk] = numbers.reshape(-1, len(columns))

    step = _CHUNK_CELLS // len(columns) + 1
    chunks = [slice(start, start + step) for start in range(0, len(grid), step)]
    threads = min(_core.available_threads(), _MOST_THREADS)
    # pandas saves and restores the warning filters, which threads would leave in disorder.
    with warnings.catch_warnings(), ThreadPoolExecutor(threads) as pool:
        list(pool.map(parse_chunk, chunks))
    return values, words


def _parse_plain(rows: list[str], decimal: str) -> NDArray[np.float64] | None:
    # As one long column, since pandas spends more on each column of a wide table than on its cells.
    try:
        column = pd.read_csv(
            io.BytesIO("\t".join(["header", *rows, ""]).encode()),
            sep="\r",
            lineterminator="\t",
            dtype=np.float64,
            decimal=decimal,
            na_values=list(_MISSING),
            keep_default_na=False,
            skipinitialspace=True,
            skip_blank_lines=False,
            quoting=csv.QUOTE_NONE,
            low_memory=False,
        )
    except ValueError:
        return None
    return column.to_numpy().ravel()
