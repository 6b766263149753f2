"""Reading any supported file as a Table."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from somics.data.table import Table, check_size
from somics.errors import InputError
from somics.io import counts, excel, fcs, genepattern, genomes, geo, pcl
from somics.io.delimited import parse_delimited
from somics.io.fasta import is_fasta
from somics.io.files import PathLike, name_files, read_lines, reading
from somics.io.frames import table_from_frame
from somics.io.grid import Grid, split_lines
from somics.io.h5ad import read_h5ad
from somics.io.labels import is_cls
from somics.io.stored import open_stored


def read_table(
    path: PathLike, *, annotations: Collection[str] = (), sheet: str | None = None
) -> Table:
    """Read a table of numbers, with its names and annotations.

    Text formats are known by their content, and may be compressed: delimited text, GCT, RES, PCL,
    CDT, GEO's SOFT data sets and series matrices, the output of featureCounts and htseq-count, and
    FASTA (as its default `kmer_profiles`). Workbooks, Parquet, `.h5ad`, FCS and `.npy` files are
    known by their suffix, and all but the last need an extra.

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
    return read_tables([path], annotations=annotations, sheet=sheet)


def read_tables(
    paths: Iterable[PathLike],
    *,
    annotations: Collection[str] = (),
    sheet: str | None = None,
    **kmer_options: Any,
) -> Table:
    """Read one file as `read_table` does, or stack several FASTA files or several FCS files.

    `row_info["file"]` says where each row of a stack is from. FASTA files are counted by
    `kmer_profiles`, with `kmer_options`.
    """
    files = name_files(paths)
    annotations = [annotations] if isinstance(annotations, str) else annotations
    if all(map(is_fasta, files.values())):
        from somics.io.kmers import kmer_profiles

        table = genomes.signature_table(kmer_profiles(files.values(), **kmer_options))
    elif len(files) == 1:
        table = _read_file(next(iter(files.values())), annotations, sheet)
    elif all(_suffix(path) in fcs.SUFFIXES for path in files.values()):
        table = fcs.stack_files({name: _read_file(path, (), None) for name, path in files.items()})
    else:
        raise InputError("several files can be read together only if all are FASTA, or all FCS")
    return table.set_aside(annotations)


def _suffix(path: PathLike) -> str:
    return Path(path).suffix.lower()


def _read_file(path: PathLike, annotations: Collection[str], sheet: str | None) -> Table:
    suffix = _suffix(path)
    with reading(path):
        if excel.is_workbook(path):
            return _parse_grid(excel.read_sheet(path, sheet), annotations)
        if sheet is not None:
            raise InputError("a sheet was named, but this is not a workbook")
        if suffix in fcs.SUFFIXES:
            return fcs.read_fcs(path).finite()
        if suffix == ".h5ad":
            return read_h5ad(path).finite()
        if stored := open_stored(path):
            check_size(*stored.shape)
            return table_from_frame(stored.whole(), annotations).finite()
        lines = read_lines(path)
        if is_cls(lines):
            raise InputError("a CLS file holds labels, not a table; give it to --labels")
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
