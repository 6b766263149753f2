"""Workbooks: a sheet becomes the grid that its text would give."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np

from somics._text import quoted
from somics.errors import InputError
from somics.io.files import PathLike, decoding, import_extra
from somics.io.grid import Grid, join_cells
from somics.io.numbers import Notation
from somics.io.sheet_gaps import closed_up


def is_workbook(path: PathLike) -> bool:
    suffix = Path(path).suffix.lower()
    if suffix != ".xls":
        return suffix in (".xlsx", ".xlsm", ".xlsb", ".ods")
    # Many pipelines call their text .xls, so that Excel opens it.
    with decoding("a workbook"), Path(path).open("rb") as file:
        return file.read(4) in (b"\xd0\xcf\x11\xe0", b"PK\x03\x04")


def read_sheet(path: PathLike, sheet: str | None = None) -> Grid:
    """Return the named sheet, or the first that is not just notes beside a larger table."""
    calamine = import_extra("python_calamine", "excel")
    with (
        decoding("a workbook"),
        calamine.CalamineWorkbook.from_object(closed_up(Path(path))) as book,
    ):
        if sheet is not None and sheet not in book.sheet_names:
            raise InputError(f"it has no sheet {sheet!r}, only {quoted(book.sheet_names)}")
        shown = calamine.SheetVisibleEnum.Visible
        names = [sheet] if sheet else [s.name for s in book.sheets_metadata if s.visible == shown]
        sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
        grids = {found.name: grid for found in sheets if (grid := _grid(found))}
    if not grids:
        raise InputError("the file holds no values")
    sizes = {name: _count_numbers(grid) for name, grid in grids.items()}
    tables = [name for name, size in sizes.items() if 4 * size >= max(sizes.values())]
    if len(tables) > 1 or tables[0] != next(iter(grids)):
        others = quoted(name for name in grids if name != tables[0])
        warnings.warn(f"read sheet {tables[0]!r}, and not {others}", stacklevel=2)
    return grids[tables[0]]


def _count_numbers(grid: Grid) -> float:
    sample = grid.sample()
    values = Notation.of(sample).values("\t".join(sample.rows).split("\t"))
    return np.count_nonzero(~np.isnan(values)) * len(grid) / len(sample)


def _grid(sheet: Any) -> Grid:
    rows, lines, typed = [], [], False
    for number, cells in enumerate(sheet.to_python(), 1):
        if (row := join_cells(map(_text, cells))).strip():
            rows.append(row)
            lines.append(sheet.start[0] + number)
            typed = typed or any(isinstance(cell, float) and cell % 1 for cell in cells)
    # With no separator, no cell of text can change how the sheet's own fractions are read.
    return Grid(rows, lines, "" if typed else "\t")


def _text(cell: object) -> str:
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
