"""SimpleSOM's CLSOM file: the map's size, then each object's name, x, y, p-value and profile."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from somics._options import MAX_NODES
from somics.errors import InputError
from somics.io.columns import fixed_table
from somics.io.files import PathLike, read_lines, reading
from somics.io.grid import Grid, split_lines

_SIZE = re.compile(r"\W*([XY])SIZE\s*=\s*(\d{1,18})\W*", re.IGNORECASE)
_LEADING = ["name", "x", "y", "p-value"]


@dataclass(frozen=True)
class Clsom:
    """A map's (rows, columns), and its objects. A winner is row * columns + column, or -1."""

    shape: tuple[int, int]
    winners: NDArray[np.intp]
    p_values: NDArray[np.float64]
    profiles: pd.DataFrame


def read_clsom(path: PathLike) -> Clsom:
    """Read a CLSOM file. Unless a header names the experiments, they are numbered from 1."""
    with reading(path):
        lines = read_lines(path)
        shape, start = _read_shape(lines)
        grid = split_lines(lines[start:], first_line=start + 1)
        if len(grid) == shape[0] * shape[1] and _lists_nodes(grid, shape):
            raise InputError("this file holds the nodes' weights; the viewer needs CLSOM")
        width = grid.usual_width
        if all(row.endswith("\t") for row in grid.rows):
            width = max(row.rstrip("\t ").count("\t") + 1 for row in grid.rows)
        if width <= len(_LEADING):
            raise InputError(
                f"line {grid.lines[0]} must hold a name, x, y, a p-value and a profile"
            )
        header = _LEADING + [f"Experiment {n + 1}" for n in range(width - len(_LEADING))]
        if [cell.lower() for cell in grid.cells(0)[1:3]] == ["x", "y"]:
            header, grid = grid.cells(0)[:width], grid[1:]
        table = fixed_table(grid, header, range(1, len(header))).finite().data
        winners = _winners(table.iloc[:, [1, 0]].to_numpy(), shape, grid)
    return Clsom(shape, winners, table.iloc[:, 2].to_numpy(), table.iloc[:, 3:])


def _lists_nodes(grid: Grid, shape: tuple[int, int]) -> bool:
    """Say whether the lines start with every x and y, as in WTSSOM and WTSPCA."""
    places = {f"{x}\t{y}" for y, x in np.ndindex(shape)}
    return {"\t".join(row.split("\t", 2)[:2]) for row in grid.rows} == places


def _winners(places: NDArray[np.float64], shape: tuple[int, int], grid: Grid) -> NDArray[np.intp]:
    """Turn (y, x) into nodes; (-1, -1) is an object without one."""
    placed = (places != -1).any(axis=1)
    if (places[placed] >= 1).all() and (places == shape).any():
        places = places - 1  # Only coordinates that count from 1 reach the map's size.
    inside = ((places >= 0) & (places < shape) & (places % 1 == 0)).all(axis=1)
    if (outside := placed & ~inside).any():
        row = int(outside.argmax())
        x, y = grid.cells(row)[1:3]
        raise InputError(
            f"line {grid.lines[row]}: x = {x!r}, y = {y!r} is no node of a map with "
            f"XSIZE={shape[1]} and YSIZE={shape[0]}"
        )
    return np.where(placed, places[:, 0] * shape[1] + places[:, 1], -1).astype(np.intp)


def _read_shape(lines: list[str]) -> tuple[tuple[int, int], int]:
    """Return the rows and columns, and how many lines lie before the objects."""
    sizes = {}
    for number, line in enumerate(lines, 1):
        if match := _SIZE.fullmatch(line):
            sizes[match[1].upper()] = int(match[2])
        if len(sizes) == 2:
            if not 1 <= sizes["X"] * sizes["Y"] <= MAX_NODES:
                raise InputError(f"line {number}: a map must have from 1 to {MAX_NODES:,} nodes")
            return (sizes["Y"], sizes["X"]), number
    raise InputError("this is no CLSOM file: it must start with the lines XSIZE=... and YSIZE=...")
