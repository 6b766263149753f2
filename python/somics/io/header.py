"""Finding the header of a table among titles, comments and rows of units."""

import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from somics.errors import InputError
from somics.io.columns import ANNOTATION, COUNTER, IDENTIFIER
from somics.io.grid import Grid
from somics.io.numbers import AMBIGUOUS, Notation, parse_numbers

_MOST_LEADING_ROWS = 200


@dataclass(frozen=True)
class Layout:
    header: list[str] | None
    notes: list[list[str]]  # further rows that describe the columns, such as units
    body: Grid


def find_layout(grid: Grid) -> Layout:
    """Split a grid into its header, if it has one, and its data."""
    grid = _without_comments(grid)
    width = grid.usual_width
    below = grid[min(len(grid) // 2, _MOST_LEADING_ROWS) :].sample()
    below = below.take([i for i, row in enumerate(below.rows) if row.count("\t") + 1 == width])
    if not below:
        return Layout(_without_padding(grid.cells(0)), [], grid[1:])
    notation = Notation.of(below)
    values, words = parse_numbers(below.rows, notation)
    numeric = (~np.isnan(values)).sum(axis=0) > words.sum(axis=0)
    if not numeric.any():
        return Layout(_without_padding(grid.cells(0)), [], grid[1:])
    # One row tells little about a first column, which may hold names of any kind.
    numeric[0] &= numeric.sum() == 1 or not _is_heading(grid.cells(0)[0])

    # The rows that head the table are the filled ones that come before the first numbers.
    heads: list[int] = []
    start = 0
    for start in range(min(len(grid), _MOST_LEADING_ROWS) + 1):
        if start == len(grid):
            break
        cells = grid.cells(start)
        if len(cells) == width - 1 and not heads and _lacks_corner(cells, below):
            heads.append(start)
            continue
        shown = [cell for cell, wanted in zip(cells, numeric, strict=False) if wanted and cell]
        if not heads and _is_title(cells, shown, int(numeric.sum()), width):
            continue
        is_word = _words(shown, notation)
        if not heads and (any(is_word[:1]) and sum(is_word) > 1 or _mostly(is_word)):
            heads.append(start)
        elif heads and (_all_words(is_word) or ANNOTATION.fullmatch(cells[0])):
            heads.append(start)
        elif not heads and _numbers_are_headings(grid, start, below, values, numeric, notation):
            heads.append(start)
        elif (
            heads
            and _is_heading(cells[0])
            and cells[0]
            and not _is_heading(grid.cells(heads[-1])[0])
        ):
            heads.append(start)
        else:
            break
    if not heads:
        return Layout(None, [], grid[start:])

    rows = [grid.cells(head) for head in heads]
    rows = [
        ["", *row] if len(row) == width - 1 and _lacks_corner(row, below) else row for row in rows
    ]
    header = max(rows, key=lambda row: len(set(row) - {""}) + (not row[0]))
    notes = [row for row in rows if row is not header]
    if notes:
        lines = [grid.lines[h] for h, row in zip(heads, rows, strict=True) if row is not header]
        warnings.warn(f"line {lines[0]} is read as annotations of the columns", stacklevel=2)
    return Layout(_without_padding(header), notes, grid[start:])


def _without_comments(grid: Grid) -> Grid:
    """Drop the lines that start with #, unless they have the shape of a row."""
    comments = {i for i, row in enumerate(grid.rows) if row[0] == "#"}
    if not comments or len(comments) == len(grid):
        return grid
    width = grid.take([i for i in range(len(grid)) if i not in comments]).usual_width
    shaped = {
        i for i in comments if grid.rows[i].count("\t") + 1 == width and any(grid.cells(i)[1:])
    }
    return grid.take([i for i in range(len(grid)) if i in shaped or i not in comments])


def _without_padding(header: list[str]) -> list[str]:
    return header[: max((i for i, name in enumerate(header) if name), default=0) + 1]


def _is_heading(cell: str) -> bool:
    return bool(IDENTIFIER.fullmatch(cell) or COUNTER.fullmatch(cell))


def _lacks_corner(cells: list[str], below: Grid) -> bool:
    """Say whether a row that is one cell short is R's header, with nothing over the row names."""
    last = len(_without_padding(cells))
    return not _is_heading(cells[0]) and all(cells[:last]) and any(below.column(last))


def _is_title(cells: list[str], shown: list[str], numeric: int, width: int) -> bool:
    filled = sum(map(bool, cells))
    return (filled <= 2 and 2 * len(shown) < numeric) or (2 * len(cells) <= width) or not shown


def _words(cells: list[str], notation: Notation) -> list[bool]:
    return [notation.parse(cell) is None and not AMBIGUOUS.fullmatch(cell) for cell in cells]


def _mostly(is_word: list[bool]) -> bool:
    return 2 * sum(is_word) > len(is_word)


def _all_words(is_word: list[bool]) -> bool:
    return len(is_word) > 1 and all(is_word)


def _numbers_are_headings(
    grid: Grid,
    row: int,
    below: Grid,
    values: NDArray[np.float64],
    numeric: NDArray[np.bool_],
    notation: Notation,
) -> bool:
    """Tell a header of numbers (times, doses, wavelengths) from a first row of data."""
    cells = grid.cells(row)
    if len(cells) != len(numeric):
        return True
    own, words = (part[0] for part in parse_numbers([grid.rows[row]], notation))
    text = ~numeric & ~np.isnan(values).all(axis=0)
    if _is_heading(cells[0]) and (cells[0] or all(below.column(0))) or (words & text).any():
        return True
    own, values = own[numeric], values[:, numeric]
    if words[numeric].any():
        return bool(words[0] and numeric[0])
    if np.isnan(own).any() or len(set(own)) < len(own) or len(own) < 3:
        return False
    seen = values[~np.isnan(values)]
    if (own == own.round()).all() and (seen == seen.round()).mean() < 0.2:
        return True
    if _is_ordered(own) and _is_ordered(values).mean() < 0.2:
        digits = [any(map(str.isdigit, name)) for name in [cells[0], *below.column(0)]]
        if len(own) >= 8 or (not digits[0] and all(digits[1:])):
            return True
        if len(own) >= 4 and own[0] == 0:
            raise InputError(
                f"line {grid.lines[row]} may be a header of numbers or a row of data; "
                "add a header, or write 'id' in its first cell"
            )
    return False


def _is_ordered(values: NDArray[np.float64]) -> NDArray[np.bool_]:
    steps = np.diff(values)
    return np.asarray((steps > 0).all(axis=-1) | (steps < 0).all(axis=-1))
