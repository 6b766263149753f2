"""Reading any supported file as a Table."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from somics._text import listing
from somics.data import Blocks, Table, as_table
from somics.data.table import as_text
from somics.errors import InputError
from somics.io import counts, excel, fcs, genepattern, genomes, geo, pcl, stored
from somics.io.delimited import parse_delimited
from somics.io.fasta import is_fasta
from somics.io.files import PathLike, name_files, read_lines, reading
from somics.io.frames import table_from_frame
from somics.io.grid import Grid, split_lines
from somics.io.h5ad import read_h5ad
from somics.io.kmers import kmer_profiles
from somics.io.labels import is_cls


def read_table(
    path: PathLike, *, annotations: Collection[str] = (), sheet: str | None = None
) -> Table:
    """Read a table of numbers, with its names and annotations.

    Text formats are known by their content, and may be compressed: delimited text, GCT, RES, PCL,
    CDT, GEO's SOFT data sets and series matrices, the output of featureCounts and htseq-count, and
    FASTA (as its default `kmer_profiles`). Workbooks, Parquet, `.h5ad`, FCS and `.npy` files are
    known by their suffix, and workbooks, `.h5ad` and FCS need an extra.

    Parameters
    ----------
    path : path
        The file.
    annotations : collection of str
        Columns that are annotations whatever they hold, such as numeric class labels. Names that
        the file lacks are passed over.
    sheet : str, optional
        The sheet of a workbook; by default, the first that holds a table.

    Returns
    -------
    Table
        The values in `data`, oriented as the file is; the rest in `row_info` and `column_info`.

    Raises
    ------
    InputError
        If the file is damaged or ambiguous. The message names the place and the cause.
    """
    table = open_table([path], annotations=annotations, sheet=sheet)
    rows = table.row_info.set_axis(as_text(table.row_info.index))
    with reading(path):
        values = table.array() if isinstance(table.values, Blocks) else table.values
        return replace(table, values=values, row_info=rows).finite()


def open_table(
    paths: Iterable[PathLike],
    *,
    annotations: Collection[str] = (),
    sheet: str | None = None,
    layer: str | None = None,
    spillover: PathLike | None = None,
    **kmer_options: Any,
) -> Table:
    """Do as `read_table` does, but leave on disk the values that can be read in blocks.

    Several FASTA files, or several FCS files, make one table, whose `row_info["file"]` says where
    each row is from. FASTA files are counted by `kmer_profiles`, with `kmer_options`.
    """
    files = name_files(paths)
    annotations = [annotations] if isinstance(annotations, str) else annotations
    if sheet is not None and not all(map(excel.is_workbook, files.values())):
        raise InputError(f"{next(iter(files))}: `sheet` names a sheet, but this is not a workbook")
    if all(map(is_fasta, files.values())):
        table = genomes.signature_table(kmer_profiles(files.values(), **kmer_options))
    elif all(map(fcs.is_fcs, files.values())):
        table = fcs.open_fcs(files, spillover)
    elif len(files) == 1:
        table = _read_file(next(iter(files.values())), annotations, sheet)
    else:
        raise InputError("several files can be read together only if all are FASTA, or all FCS")
    return replace(table.set_aside(annotations), name=listing(list(files), 1))


def take_table(data: Any, *, annotations: Collection[str] = (), **of_format: Any) -> Table:
    """Do as `open_table` does, for a table that is in memory or on Dask."""
    if given := [option for option, value in of_format.items() if value is not None]:
        raise ValueError(f"`{given[0]}` does not apply to a {type(data).__name__}")
    return table_from_frame(data, annotations) if isinstance(data, pd.DataFrame) else as_table(data)


def _suffix(path: PathLike) -> str:
    return Path(path).suffix.lower()


def _read_file(path: PathLike, annotations: Collection[str], sheet: str | None) -> Table:
    suffix = _suffix(path)
    with reading(path):
        if excel.is_workbook(path):
            return _parse_grid(excel.read_sheet(path, sheet), annotations)
        if suffix == ".h5ad":
            return read_h5ad(path).finite()
        if suffix == ".npy":
            return stored.open_npy(path)
        if suffix in stored.PARQUET_SUFFIXES:
            return stored.open_parquet(path, annotations)
        lines = read_lines(path)
        if is_cls(lines):
            raise InputError("a CLS file holds labels, not a table; give it to `labels`")
        if geo.is_geo(lines):
            return geo.parse_geo(lines)
        return _parse_grid(split_lines(lines), annotations)


def _parse_grid(grid: Grid, annotations: Collection[str]) -> Table:
    if genepattern.is_gct(grid):
        return genepattern.parse_gct(grid)
    if genepattern.is_res(grid):
        return genepattern.parse_res(grid)
    if pcl.is_pcl(grid):
        return pcl.parse_pcl(grid)
    if counts.is_counts(grid):
        return counts.parse_counts(grid, annotations)
    if genomes.names_kmers(grid.cells(0)):
        return replace(parse_delimited(grid, [*annotations, *genomes.PLACE]), kind="kmers")
    return parse_delimited(grid, annotations)
