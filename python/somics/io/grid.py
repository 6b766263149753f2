"""Lines of delimited text as rows of cells, whatever their separator and quoting."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, compress, islice
from unicodedata import normalize

import numpy as np
from numpy.typing import ArrayLike

from somics.errors import InputError

_SAMPLED_CELLS = 2000
_SAMPLED_LINES = 30
_SAMPLED_CHARACTERS = 2000
_DECIMAL_COMMA = re.compile(r"-?\d+,\d+")
_OPEN_CELL = re.compile(r'(^|\t)"[^"\t]*$')
_NUMERIC = re.compile(r"[-+]?[\d.,]*\d([eE][-+]?\d+)?")


@dataclass(frozen=True)
class Grid:
    """The rows of a table that are not blank, and the line of the file where each starts.

    A row is one string, with a tab between cells: a string for each cell would cost more than
    all the rest of reading.
    """

    rows: list[str]
    lines: list[int]
    separator: str = "\t"

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, part: slice) -> "Grid":
        return replace(self, rows=self.rows[part], lines=self.lines[part])

    def without(self, rows: Set[int]) -> "Grid":
        if not rows:
            return self
        kept = [i for i in range(len(self)) if i not in rows]
        return Grid([self.rows[i] for i in kept], [self.lines[i] for i in kept], self.separator)

    def cells(self, row: int) -> list[str]:
        return tidy(self.rows[row].split("\t"))

    def filled_cells(self, row: int) -> list[str]:
        """Return a row's cells up to the last that is not empty."""
        return tidy(self.rows[row].rstrip().split("\t"))

    def column(self, column: int) -> list[str]:
        return tidy([row.split("\t", column + 1)[column] for row in self.rows])

    def columns(self, columns: Sequence[int]) -> dict[int, list[str]]:
        """Return some columns, in ascending order, for the cost of one pass over the rows."""
        if list(columns) == [0]:
            return {0: self.column(0)}
        cells = tidy("\t".join(self.select(columns)).split("\t")) if columns else []
        return {column: cells[i :: len(columns)] for i, column in enumerate(columns)}

    def select(self, columns: ArrayLike) -> list[str]:
        """Return the rows, which must be of one width, cut down to some columns."""
        wanted = np.zeros(self.rows[0].count("\t") + 1, dtype=bool)
        wanted[np.asarray(columns)] = True
        # The longest run of columns that are all wanted, or all not, stays in one piece.
        edges = np.r_[0, np.flatnonzero(np.diff(wanted)) + 1, len(wanted)]
        start, stop = edges[np.diff(edges).argmax() :][:2].tolist()
        kept, after = [*wanted[: start + 1].tolist(), *wanted[stop:].tolist()], len(wanted) - stop
        if not after and not any(kept[:-1]):  # as usual, all that follows the names
            return [row.split("\t", start)[-1] for row in self.rows]
        selected = []
        for row in self.rows:
            pieces = row.split("\t", start)
            pieces += pieces.pop().rsplit("\t", after)
            selected.append("\t".join(compress(pieces, kept)))
        return selected

    def sample(self) -> "Grid":
        """Return a few rows, evenly spread, that end with the last."""
        wanted = max(3, _SAMPLED_CELLS // (self.rows[len(self) // 2].count("\t") + 1))
        step = max(1, len(self) // wanted)
        return self[(len(self) - 1) % step :: step]

    def starting_with(self, character: str) -> set[int]:
        return {match.start() for match in re.finditer(re.escape(character), self._initials)}

    @cached_property
    def _initials(self) -> str:
        return "".join([row[0] for row in self.rows])

    @cached_property
    def usual_width(self) -> int:
        """The commonest number of cells in a row; in a tie, the larger."""
        widths = Counter(row.count("\t") + 1 for row in self.sample().rows)
        return max(widths, key=lambda width: (widths[width], width))

    def with_width(self, width: int) -> "Grid":
        """Require `width` cells in each row, and cut off the empty ones that follow them."""
        # Where all rows end in a separator, one with a cell fewer may have lost any of its cells.
        usual = max(width, self.usual_width)
        rows = self.rows.copy()
        for i, row in enumerate(rows):
            found = row.count("\t") + 1
            if found != width or usual != width:
                row = row.rstrip("\t ")
                filled = row.count("\t") + 1
                if filled > width or (filled < width and found != usual):
                    found = filled if filled > width else found - (usual - width)
                    raise InputError(f"line {self.lines[i]} has {found} fields, not {width}")
                rows[i] = row + "\t" * (width - filled)
        return replace(self, rows=rows)


def tidy(cells: list[str]) -> list[str]:
    """Drop padding, and spell accents one way, so that names which look equal are equal."""
    return [normalize("NFC", cell.strip()) for cell in cells]


def join_cells(cells: Iterable[str]) -> str:
    """Make a row of a grid."""
    return "\t".join([cell.replace("\t", " ").replace("\n", " ") for cell in cells])


def split_lines(lines: list[str], separator: str | None = None, first_line: int = 1) -> Grid:
    """Cut lines into cells. A `separator` of " " stands for any run of blanks."""
    separator = separator or _find_separator(lines)
    rows, starts = [], []
    numbered = enumerate(lines, first_line)
    for start, line in numbered:
        if '"' in line:
            row = _unquote(line, (following for _, following in numbered), separator, start)
        else:
            row = line if separator == "\t" else _retab(line, separator)
        if row and not row.isspace():
            rows.append(row)
            starts.append(start)
    if not rows:
        raise InputError("the file holds no values")
    return Grid(rows, starts, separator)


def _retab(text: str, separator: str) -> str:
    if separator == " ":
        return "\t".join(text.split())
    return text if separator == "\t" else text.replace("\t", " ").replace(separator, "\t")


def _unquote(line: str, following: Iterator[str], separator: str, start: int) -> str:
    if separator == " ":
        line = line.replace("\t", " ").strip()
    tail = ""
    if line.count('"') % 2 == 0:
        # R quotes only the names, so most of a line needs no parsing.
        following = iter(())
        if (end := line.find(separator, line.rindex('"'))) >= 0:
            line, tail = line[:end], "\t" + _retab(line[end + 1 :], separator)
    elif (separator == "\t" or line[0] == "#") and not _OPEN_CELL.search(line):
        return _retab(line, separator)  # the lone quote is an inch or a prime
    parts = (part + "\n" for part in chain([line], following))
    reader = csv.reader(parts, delimiter=separator, skipinitialspace=True)
    try:
        cells = next(reader)
    except csv.Error:
        cells = None
    if cells is None or (reader.line_num > 1 and _swallows_rows(cells, line, separator)):
        raise InputError(f"line {start} opens a quote that is not closed")
    return join_cells(cells) + tail


def _swallows_rows(cells: list[str], line: str, separator: str) -> bool:
    """Tell a cell with a line break in it from one that has run on into the rows below."""
    broken = [cell for cell in cells if "\n" in cell]
    numbers = (_NUMERIC.fullmatch(part) for cell in broken for part in cell.split(separator)[1:])
    return cells[-1].endswith("\n") or (separator != " " and any(numbers))


def _find_separator(lines: list[str]) -> str:
    """Of the separators that most lines hold, choose the one that cuts out the most numbers."""

    def filled(ordered: Iterable[str], count: int) -> list[str]:
        return list(islice((line for line in ordered if line.strip()[:1] not in "#"), count))

    # Titles are at the top, so the end of a file says more.
    sample = filled(reversed(lines), _SAMPLED_LINES)
    sample += filled(lines, len(sample) == _SAMPLED_LINES)
    sample = [re.sub('"[^"]*"', "0", line[:_SAMPLED_CHARACTERS]) for line in sample]
    found = [s for s in "\t;,|" if 2 * sum(s in line for line in sample) >= len(sample)]
    with_comma = [line for line in sample if "," in line]
    one_column = len(with_comma) < len(sample) and all(map(_DECIMAL_COMMA.fullmatch, with_comma))
    if "\t" in found or (found == [","] and one_column):
        return "\t"

    def numbers(separator: str) -> int:
        cells = (cell.strip() for line in sample for cell in line.split(separator))
        return sum(bool(_NUMERIC.fullmatch(cell)) for cell in cells)

    # Names hold blanks too, so these count only if they give all lines one width, give or take R.
    widths = [len(line.split()) for line in sample if len(line) < _SAMPLED_CHARACTERS]
    if not found or max(widths, default=0) - min(widths, default=0) <= 1:
        found.append(" ")
    return max(found, key=numbers)
