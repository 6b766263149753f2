"""Reading any supported file as a Table."""

from collections.abc import Collection

from somics.io.delimited import parse_delimited
from somics.io.files import PathLike, read_lines, reading
from somics.io.grid import split_lines
from somics.io.table import Table


def read_table(path: PathLike, *, annotations: Collection[str] = ()) -> Table:
    """Read a table of numbers, with its names and annotations.

    Parameters
    ----------
    path : path
        The file, compressed or not.
    annotations : collection of str
        Columns to keep as annotations, as written, whatever they hold: pass the names given to
        `--labels` and `--ignore`. Names that the file lacks are passed over.
    """
    with reading(path):
        return parse_delimited(split_lines(read_lines(path)), annotations)
