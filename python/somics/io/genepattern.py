"""GenePattern's tables: GCT 1.2 and 1.3, and RES."""

from dataclasses import replace

from somics.data.table import Table
from somics.errors import InputError
from somics.io.columns import fixed_table
from somics.io.grid import Grid


def is_gct(grid: Grid) -> bool:
    return grid.filled_cells(0) in (["#1.2"], ["#1.3"])


def parse_gct(grid: Grid) -> Table:
    if grid.cells(0)[0] == "#1.2":
        (rows, samples), row_notes, column_notes = _sizes(grid, 1, 2), 1, 0
    else:
        rows, samples, row_notes, column_notes = _sizes(grid, 1, 4)
    header, body = grid.filled_cells(2), grid[3 + column_notes :]
    _require(grid.lines[1], "samples", samples, len(header) - 1 - row_notes)
    _require(grid.lines[1], "rows", rows, len(body))
    notes = map(grid.cells, range(3, 3 + column_notes))
    return fixed_table(body, header, range(1 + row_notes, len(header)), notes=notes)


def is_res(grid: Grid) -> bool:
    header = [name.lower() for name in grid.cells(0)]
    return header[:2] == ["description", "accession"] and not any(header[3::2]) and len(grid) > 2


def parse_res(grid: Grid) -> Table:
    """Read the values, and leave the call (present or absent) that follows each."""
    # The line of sample descriptions may be blank.
    counted = 1 if len(grid.filled_cells(1)) == 1 else 2
    body = grid[counted + 1 :]
    _require(grid.lines[counted], "rows", _sizes(grid, counted, 1)[0], len(body))
    header = grid.filled_cells(0)
    kept = [0, 1, *range(2, len(header), 2)]
    body = replace(body, rows=body.with_width(len(header) + 1).select(kept))
    return fixed_table(body, [header[i] for i in kept], range(2, len(kept)), names=1)


def _sizes(grid: Grid, row: int, count: int) -> list[int]:
    if len(grid) <= row + 1:
        raise InputError(f"the file ends at line {grid.lines[-1]}, before its values")
    fields = grid.rows[row].split()
    if len(fields) != count or not all(field.isdecimal() and len(field) < 12 for field in fields):
        raise InputError(f"line {grid.lines[row]} should give the table's size in {count} numbers")
    return [int(field) for field in fields]


def _require(line: int, what: str, declared: int, found: int) -> None:
    if declared != found:
        raise InputError(f"line {line} declares {declared} {what}, but the file has {found}")
