"""The tables of Cluster and TreeView: PCL and CDT."""

from somics.data.table import Table
from somics.io.columns import fixed_table
from somics.io.grid import Grid

_ABOUT_GENES = {"GID", "NAME", "GWEIGHT", "GORDER"}
_ABOUT_ARRAYS = {"AID", "EWEIGHT", "EORDER"}


def is_pcl(grid: Grid) -> bool:
    header = grid.rows[0].upper().split("\t", 20)
    return "GWEIGHT" in header or "GORDER" in header or _first_gene(grid) > 1


def parse_pcl(grid: Grid) -> Table:
    header = grid.filled_cells(0)
    names = int(header[0].upper() == "GID")  # a CDT file starts with the node of the gene tree
    last_text = max([names, *(i for i, name in enumerate(header) if name.upper() in _ABOUT_GENES)])
    arrays = range(last_text + 1, len(header))
    start = _first_gene(grid)
    return fixed_table(grid[start:], header, arrays, names, map(grid.cells, range(1, start)))


def _first_gene(grid: Grid) -> int:
    names = [row.partition("\t")[0].strip().upper() for row in grid.rows[:20]]
    # AID is also a gene, but the row of arrays has no numbers.
    ends = [i for i, name in enumerate(names) if name in _ABOUT_ARRAYS - {"AID"}]
    return max([0, *ends, names[1:2] == ["AID"] and "ARRY" in grid.rows[1]]) + 1
