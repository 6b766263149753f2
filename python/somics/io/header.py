"""Finding the header of a table among titles, comments and rows of units."""

import re
import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from somics.errors import InputError
from somics.io.grid import Grid
from somics.io.headings import CLASS, heads_names
from somics.io.numbers import NEARLY_A_NUMBER, Notation

_MOST_LEADING_ROWS = 200
_AXIS = re.compile(r"(time|dose|day|hour|wavelength|ppm|m/z)s?( ?\(.*\))?", re.IGNORECASE)
_NO_NAME = re.compile(r"\W*(units?)?\W*", re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    header: list[str] | None
    notes: list[list[str]]  # further rows that describe the columns, such as units
    body: Grid


def find_layout(grid: Grid, expect_header: bool) -> Layout:
    """Split a grid into its header, if it has one, and its data."""
    grid = _without_comments(grid)
    data = _DataRows.of(grid)
    if data is None:
        return Layout(grid.filled_cells(0), [], grid[1:])

    heads: dict[int, list[str]] = {}
    start = _after_details(grid, data)
    while start < min(len(grid), _MOST_LEADING_ROWS):
        cells = grid.cells(start)
        if data.lacks_corner(cells) and not (heads and data.words(cells) != cells):
            heads[start] = ["", *cells]
        elif heads:
            if not data.continues_header(cells, heads[start - 1]):
                break
            heads[start] = cells
        elif not data.is_title(cells):
            line = grid.lines[start]
            if not (data.is_header(cells) or (expect_header and data.is_axis(cells, line))):
                break
            heads[start] = cells
        start += 1
    if not heads:
        # What looked like a title may be a row that is mostly missing.
        start = next((row for row in range(start) if data.has_numbers(grid.cells(row))), start)
        if expect_header and start < len(grid):
            warnings.warn(
                f"found no header: line {grid.lines[start]} is read as data", stacklevel=2
            )
        return Layout(None, [], grid[start:])

    def stands_apart(row: int) -> bool:
        gap = row < start - 1 and grid.lines[row + 1] > grid.lines[row] + 1
        return gap or grid.rows[row][0] == "#" or len(heads[row]) != len(data.numeric)

    def merit(row: int) -> tuple[bool, bool, int, bool]:
        corner, *names = heads[row]
        named = bool(corner) and heads_names(corner)
        return not CLASS.fullmatch(corner), not stands_apart(row), len(set(names) - {""}), named

    best = max(heads, key=merit)
    notes = [row for row in heads if row > best or (row < best and not stands_apart(row))]
    if notes:
        lines = ", ".join(str(grid.lines[row]) for row in notes)
        warnings.warn(f"line {lines}: read as annotations of the columns", stacklevel=2)
    header = heads[best]
    while len(header) > 1 and not header[-1]:
        header.pop()
    return Layout(header, [heads[row] for row in notes], grid[start:])


def _without_comments(grid: Grid) -> Grid:
    """Drop the lines that start with #, unless they have the shape of a row."""
    marked = grid.starting_with("#")
    if not 0 < len(marked) < len(grid):
        return grid
    tabs = grid.without(marked).usual_width - 1
    return grid.without(
        {i for i in marked if grid.rows[i].count("\t") != tabs or not any(grid.cells(i)[1:])}
    )


def _after_details(grid: Grid, data: "_DataRows") -> int:
    """Pass over lines such as "Exported, 1 May", if a wider row of headings follows them."""
    for row in range(min(len(grid), _MOST_LEADING_ROWS)):
        cells = grid.filled_cells(row)
        if len(cells) > 2:
            return row if row and len(set(data.words(data.over_numbers(cells)))) > 1 else 0
    return 0


@dataclass(frozen=True)
class _DataRows:
    """Some rows from far down a table, against which its first rows are judged."""

    rows: Grid
    notation: Notation
    values: NDArray[np.float64]
    numeric: NDArray[np.bool_]

    @classmethod
    def of(cls, grid: Grid) -> "_DataRows | None":
        later = cls._among(grid[min(len(grid) // 2, _MOST_LEADING_ROWS) :].sample(), grid)
        return later or (cls._among(grid[1:].sample(), grid) if len(grid) > 2 else None)

    @classmethod
    def _among(cls, rows: Grid, grid: Grid) -> "_DataRows | None":
        tabs = grid.usual_width - 1
        if all(row.count("\t") != tabs for row in rows.rows):
            tabs = rows.usual_width - 1
        rows = rows.without({i for i, row in enumerate(rows.rows) if row.count("\t") != tabs})
        notation = Notation.of(rows)
        values = np.array([notation.values(row.split("\t")) for row in rows.rows])
        numeric = ~np.isnan(values).all(axis=0)
        # Some names look like numbers.
        numeric[0] = not np.isnan(values[:, 0]).any()
        return cls(rows, notation, values, numeric) if numeric.any() else None

    def over_numbers(self, cells: list[str]) -> list[str]:
        return [cell for cell, wanted in zip(cells, self.numeric, strict=False) if wanted and cell]

    def words(self, cells: list[str]) -> list[str]:
        unread = (cell for cell in cells if self.notation.plain(cell) is None)
        return [cell for cell in unread if not NEARLY_A_NUMBER.fullmatch(cell)]

    def is_title(self, cells: list[str]) -> bool:
        filled = sum(map(bool, cells))
        sparse = filled <= 2 and 2 * len(self.over_numbers(cells)) < self.numeric.sum()
        return sparse or (filled == 1 and bool(cells[0]) and len(self.numeric) > 1)

    def lacks_corner(self, cells: list[str]) -> bool:
        """Say whether this is R's header, which has no cell over the row names."""
        if len(cells) != len(self.numeric) - 1 or not cells[0]:
            return False
        last = max(i for i, cell in enumerate(cells, 1) if cell)
        if not any(self.rows.column(last)):
            return False  # the rows end in a separator, and the header does not
        words = self.words(cells)
        if last > 1 and (words == cells[:1] or (not words and self.numeric[0])):
            return False  # a row of data that has lost a cell
        return self.numeric[0] or not (self.numeric[1] and heads_names(cells[0]))

    def is_header(self, cells: list[str]) -> bool:
        shown = self.over_numbers(cells)
        words = self.words(shown)
        if len(set(words)) > 1 or 2 * len(words) > len(shown):
            return True
        if self.numeric[0] and self.words(cells[:1]) and not _has_digit(cells[0]):
            return True
        return self.has_heading(cells) or any(map(CLASS.fullmatch, cells))

    def has_numbers(self, cells: list[str]) -> bool:
        return not np.isnan(self.notation.values(self.over_numbers(cells))).all()

    def has_heading(self, cells: list[str]) -> bool:
        return heads_names(cells[0]) and bool(cells[0] or all(self.rows.column(0)))

    def continues_header(self, cells: list[str], above: list[str]) -> bool:
        """Say whether a row under a heading row is a heading row too, and not yet data."""
        shown = self.over_numbers(cells)
        if CLASS.fullmatch(cells[0]):
            return True
        if shown and not self.has_numbers(cells):
            # One word again and again, after a name, is more likely "n.d." than a heading.
            words = set(self.words(shown))
            names = [cell for cell, wanted in zip(cells, self.numeric, strict=False) if not wanted]
            nameless = bool(names) and all(map(_NO_NAME.fullmatch, names))
            return len(words) > 1 or nameless or (bool(words) and heads_names(cells[0]))
        under_groups = len(set(self.over_numbers(above))) < self.numeric.sum()
        return under_groups and not (above[0] and heads_names(above[0])) and self.has_heading(cells)

    def is_axis(self, cells: list[str], line: int) -> bool:
        """Tell a header of numbers (times, doses, wavelengths) from a first row of data."""
        if _AXIS.fullmatch(cells[0]):
            return True
        if len(cells) != len(self.numeric):
            return False
        own = self.notation.values(cells)[self.numeric]
        values = self.values[:, self.numeric]
        if np.isnan(own).any() or len(set(own)) < 3:
            return False
        whole = values == values.round()
        if (own == own.round()).all() and whole.mean() < 0.2 and not whole.all(axis=1).any():
            return True
        if not _is_ordered(own) or _is_ordered(values).mean() > 0.5:
            return False
        unlike_names = not _has_digit(cells[0]) and all(map(_has_digit, self.rows.column(0)))
        if len(own) >= 8 or unlike_names or cells == [str(i) for i in range(len(cells))]:
            return True
        if own[0] == 0:
            raise InputError(
                f"line {line} may be a header of numbers or a row of data; "
                "write 'id' in its first cell, or add a header above it"
            )
        return False


def _has_digit(name: str) -> bool:
    return any(map(str.isdigit, name))


def _is_ordered(values: NDArray[np.float64]) -> NDArray[np.bool_]:
    before, after = values[..., :-1], values[..., 1:]
    return np.asarray((before < after).all(axis=-1) | (before > after).all(axis=-1))
