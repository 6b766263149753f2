"""Reading any supported file as a Table."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from somics._text import listing
from somics.data import Blocks, Table, as_table
from somics.data.gate import is_instance
from somics.data.table import as_text
from somics.errors import InputError
from somics.io import (
    arff,
    counts,
    excel,
    fcs,
    genepattern,
    genomes,
    geo,
    hdf5,
    matrix_market,
    pcl,
    sompak,
    stored,
    tenx,
)
from somics.io.delimited import parse_delimited
from somics.io.fasta import is_fasta
from somics.io.files import PathLike, first_bytes, name_files, read_lines, reading
from somics.io.foreign import refuse_foreign
from somics.io.frames import table_from_frame
from somics.io.grid import Grid, split_lines
from somics.io.h5ad import read_h5ad, take_layer
from somics.io.kmers import kmer_profiles
from somics.io.labels import is_cls
from somics.io.spillover import Spillover


def read_table(
    path: PathLike,
    *,
    annotations: Collection[str] = (),
    sheet: str | None = None,
    layer: str | None = None,
    spillover: Spillover = None,
) -> Table:
    """Read a table of numbers, with its names and annotations.

    Text formats are known by their content, and may be compressed: delimited text, GCT, RES, PCL,
    CDT, GEO's SOFT data sets and series matrices, the output of featureCounts and htseq-count,
    ARFF, SOM_PAK, Matrix Market, and FASTA (as its default `kmer_profiles`). The others are
    workbooks, Parquet, `.npy`, `.h5ad`, 10x's `.h5` and FCS; workbooks and HDF5 need an extra.

    Parameters
    ----------
    path : path
        The file, or a folder: of 10x's counts, or of Parquet parts.
    annotations : collection of str, optional
        Columns that are annotations whatever they hold, such as numeric class labels. Names that
        the file lacks are passed over.
    sheet : str, optional
        The sheet of a workbook; by default, the first that holds a table.
    layer : str, optional
        What to take from an `.h5ad` file: a layer, "raw" or an embedding; by default, X.
    spillover : path, DataFrame or "none", optional
        For an FCS file: a spillover matrix in place of its own, or no compensation.

    Returns
    -------
    Table
        The values in `data`, oriented as the file is; the rest in `row_info` and `column_info`.

    Raises
    ------
    InputError
        If the file is damaged or ambiguous. The message names the place and the cause.

    Examples
    --------
    >>> import somics
    >>> somics.simulate("genes", "input")
    >>> read_table("input/counts.tsv").features[:3]
    ['h0_r1', 'h0_r2', 'h0_r3']
    """
    table = open_table(
        [path], annotations=annotations, sheet=sheet, layer=layer, spillover=spillover
    )
    if table.kind == "fcs":
        table = fcs.stains_only(table)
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
    spillover: Spillover = None,
    **kmer_options: Any,
) -> Table:
    """Do as `read_table` does, but leave on disk the values that can be read in blocks.

    Several FASTA files, or several FCS files, make one table, whose `row_info["file"]` says where
    each row is from. FASTA files are counted by `kmer_profiles`, with `kmer_options`.
    """
    files = name_files(paths)
    annotations = [annotations] if isinstance(annotations, str) else annotations
    for option, value, applies, files_of_kind in (
        ("sheet", sheet, excel.is_workbook, "workbooks"),
        ("layer", layer, hdf5.is_hdf5, ".h5ad files"),
        ("spillover", spillover, fcs.is_fcs, "FCS files"),
    ):
        if value is not None and not all(map(applies, files.values())):
            raise InputError(f"{next(iter(files))}: `{option}` applies to {files_of_kind} only")
    if all(map(is_fasta, files.values())):
        table = genomes.signature_table(kmer_profiles(files.values(), **kmer_options))
    elif all(map(fcs.is_fcs, files.values())):
        table = fcs.open_fcs(files, spillover)
    elif len(files) == 1:
        table = _read_path(Path(*files.values()), annotations, sheet, layer)
    else:
        raise InputError("several files can be read together only if all are FASTA, or all FCS")
    return replace(table.set_aside(annotations), name=listing(list(files), 1))


def take_table(data: Any, *, annotations: Collection[str] = (), **of_format: Any) -> Table:
    """Do as `open_table` does, for a table that is in memory or on Dask."""
    is_anndata = is_instance(data, "anndata", "AnnData")
    layer = of_format.pop("layer", None) if is_anndata else None
    if given := [option for option, value in of_format.items() if value is not None]:
        raise ValueError(f"`{given[0]}` does not apply to a {type(data).__name__}")
    if layer is not None:
        return take_layer(data, layer)
    return table_from_frame(data, annotations) if isinstance(data, pd.DataFrame) else as_table(data)


def _read_path(
    path: Path, annotations: Collection[str], sheet: str | None, layer: str | None
) -> Table:
    suffix = path.suffix.lower()
    with reading(path):
        if path.is_dir():
            return _read_folder(path, annotations)
        if excel.is_workbook(path):
            return _parse_grid(excel.read_sheet(path, sheet), annotations)
        if suffix == ".npy":
            return stored.open_npy(path)
        if suffix in stored.PARQUET_SUFFIXES:
            return stored.open_parquet(path, annotations)
        if hdf5.is_hdf5(path):
            return _read_hdf5(path, layer).finite()
        head = first_bytes(path)
        if matrix_market.is_matrix_market(head):
            return tenx.read_mtx(path).finite()
        refuse_foreign(head)
        return _parse_lines(read_lines(path), annotations)


def _read_folder(folder: Path, annotations: Collection[str]) -> Table:
    if matrix := tenx.find_matrix(folder):
        return tenx.read_mtx(matrix).finite()
    if stored.parquet_parts(folder):
        return stored.open_parquet(folder, annotations)
    raise InputError("this folder holds no matrix.mtx and no Parquet parts; name the files in it")


def _read_hdf5(path: Path, layer: str | None) -> Table:
    with hdf5.open_hdf5(path) as file:
        if "obs" in file:
            return read_h5ad(file, layer)
        if layer is not None:
            raise InputError("`layer` applies to .h5ad files only")
        return tenx.read_h5(file)


def _parse_lines(lines: list[str], annotations: Collection[str]) -> Table:
    if is_cls(lines):
        raise InputError("a CLS file holds labels, not a table; give it to `labels`")
    if geo.is_geo(lines):
        return geo.parse_geo(lines)
    if arff.is_arff(lines):
        return arff.parse_arff(lines, annotations).finite()
    if sompak.is_sompak(lines):
        return sompak.parse_sompak(lines, annotations).finite()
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
