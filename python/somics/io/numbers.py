"""Cells as numbers: missing values, decimal commas and digits in groups."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyarrow import csv

from somics._threads import map_in_threads
from somics.data.blocks import row_spans
from somics.io.grid import Grid, tidy

# What is missing in any column, and what is missing only among numbers.
MISSING_TEXT = frozenset(["", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "null", "NULL"])
_MISSING = MISSING_TEXT | {"None", "n.a.", "-nan", "-", "--", ".", "?"}
_MISSING_IN_ANY_CASE = frozenset(spelling.lower() for spelling in _MISSING)

AMBIGUOUS = re.compile(r"[-+\u2212]?[1-9]\d{0,2}[.,]\d{3}")
# Cells that belong in a column of numbers, though they cannot be read: 1,234, <0.5, #DIV/0! and
# an accountant's (0.5) or 0.5-.
NEARLY_A_NUMBER = re.compile(
    AMBIGUOUS.pattern + r"|[<>\u2264\u2265~]=? ?[\d.,]+|#.*[!?]|\(?\d[\d.,]*[.,]\d+[-)]"
)

_PLAIN = re.compile(r"[-+]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?|inf|infinity)", re.A | re.I)
_CHUNK_CELLS = 200_000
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


class Stray(NamedTuple):
    """A cell that is a word or infinite. `column` counts among those that were parsed."""

    row: int
    column: int
    text: str
    infinite: bool


def parse_numbers(
    grid: Grid, columns: Sequence[int], notation: Notation
) -> tuple[NDArray[np.float64], list[Stray]]:
    """Return the values in some columns, and the first of each different stray in each column.

    A stray's value is NaN.
    """
    values, wanted = np.empty((len(grid), len(columns))), np.asarray(columns)

    def parse_chunk(chunk: slice) -> list[Stray]:
        rows, flat = grid[chunk].select(wanted), values[chunk].reshape(-1)
        if (numbers := _parse_plain(rows, notation.decimal)) is not None:
            flat[:] = numbers
            if not np.isinf(flat).any():
                return []
        cells = pc.split_pattern(pa.array(rows, pa.large_string()), "\t").values
        numbers = _parse_any(cells, notation)
        flat[:] = numbers
        infinite = np.isinf(flat)
        flat[infinite] = np.nan
        places = _first_places(cells, infinite | np.asarray(numbers.is_null()), len(wanted))
        row, column = np.divmod(places + chunk.start * len(wanted), len(wanted))
        texts = tidy(cells.take(places).to_pylist())
        return list(map(Stray, row.tolist(), column.tolist(), texts, infinite[places].tolist()))

    firsts: dict[tuple[int, str], Stray] = {}
    for strays in map_in_threads(parse_chunk, row_spans(*values.shape, _CHUNK_CELLS)):
        for stray in strays:
            firsts.setdefault((stray.column, stray.text), stray)
    return values, list(firsts.values())


def _first_places(cells: pa.Array, marked: NDArray[np.bool_], width: int) -> NDArray[np.intp]:
    """Return where each text first stands in each column, among the marked cells of some rows."""
    places = np.flatnonzero(marked)
    texts = np.asarray(cells.take(places).dictionary_encode().indices, np.int64)
    return np.sort(places[np.unique(texts * width + places % width, return_index=True)[1]])


def _parse_plain(rows: list[str], decimal: str) -> pa.ChunkedArray | None:
    """Parse cells that are all plain numbers, or missing; otherwise return None."""
    # As one long column, since Arrow spends more on each column of a wide table than on its cells.
    text = "\t".join(["value", *rows, ""]).encode().replace(b"\t", b"\n")
    if b"\r" in text:  # in a workbook's cell; Arrow would take it to end a line
        return None
    try:
        return csv.read_csv(
            pa.BufferReader(text),
            csv.ReadOptions(use_threads=False),
            csv.ParseOptions(delimiter="\t", quote_char=False, ignore_empty_lines=False),
            csv.ConvertOptions(
                column_types={"value": pa.float64()},
                null_values=list(_MISSING),
                decimal_point=decimal,
            ),
        )["value"]
    except pa.ArrowInvalid:
        return None


def _parse_any(cells: pa.Array, notation: Notation) -> pa.Array:
    """Parse cells of any kind; a word is null. Python sees only the odd ones, and each once."""
    usual = rf"^-?\d+([{notation.decimal}]\d+)?([eE][-+]?\d+)?$"
    odd = pc.invert(pc.match_substring_regex(cells, usual))
    spellings = cells.filter(odd).dictionary_encode()
    plain = pa.array(list(map(notation.plain, spellings.dictionary.to_pylist())), cells.type)
    cells = pc.replace_substring(cells, ",", ".") if notation.decimal == "," else cells
    return pc.replace_with_mask(cells, odd, plain.take(spellings.indices)).cast(pa.float64())
