"""Cell Ranger's counts: a Matrix Market file with its lists of names, or one HDF5 file."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy import sparse

from somics._text import quoted
from somics.data import Table, validate
from somics.errors import InputError
from somics.io.annotations import name_index
from somics.io.files import read_lines, reading
from somics.io.foreign import not_read
from somics.io.grid import split_lines
from somics.io.hdf5 import check_entries
from somics.io.matrix_market import numbered_table, read_matrix

if TYPE_CHECKING:
    from h5py import File, Group  # type: ignore[import-untyped]

_GENES = "Gene Expression"
# Annotations are dense: antibodies and hashtags fit, and a genome's peaks do not.
_MOST_ANNOTATIONS = 500


def find_matrix(folder: Path) -> Path | None:
    """Return the one Matrix Market file in a folder, or else in the folders just below it."""
    found = sorted(folder.glob("[!.]*.mtx*")) or sorted(folder.glob("*/[!.]*.mtx*"))
    # A file that was unpacked beside its archive is the same matrix.
    if len({str(path).rpartition(".mtx")[0] for path in found}) > 1:
        names = quoted(str(path.relative_to(folder)) for path in found)
        raise InputError(f"it holds several matrices; give one of them: {names}")
    return found[0] if found else None


def read_mtx(path: Path) -> Table:
    """Read a matrix: as cells by genes if 10x's lists of names lie beside it, or else as it is."""
    barcodes, features = _beside(path, "barcodes"), _beside(path, "features", "genes")
    if not barcodes and not features:
        return numbered_table(read_matrix(path))
    if not barcodes or not features:
        raise InputError(f"{'features' if barcodes else 'barcodes'}.tsv is missing beside it")
    cells = _read_list(barcodes)[0].tolist()
    genes = _read_list(features).iloc[:, :3]
    genes.columns = pd.Index(["gene_id", "symbol", "feature_type"][: genes.shape[1]])
    matrix = sparse.coo_array(read_matrix(path))
    if matrix.shape == (len(genes), len(cells)):
        matrix = matrix.T
    elif matrix.shape != (len(cells), len(genes)):
        raise InputError(
            "the matrix is {:,} x {:,}, ".format(*matrix.shape) + f"but {features.name} has "
            f"{len(genes):,} lines and {barcodes.name} has {len(cells):,}"
        )
    return _table(matrix.tocsr(), cells, genes)


def read_h5(file: "File") -> Table:
    """Read the group `matrix`, or in Cell Ranger 2's layout a group for each genome."""
    names = [name for name in file if f"{name}/barcodes" in file and f"{name}/indptr" in file]
    if not names:
        raise not_read("HDF5 of another kind than AnnData's or 10x's", "save it as .h5ad")
    check_entries(file, names)
    matrices, genes = zip(*(_read_group(file[name]) for name in names), strict=True)
    cells = [file[name]["barcodes"].asstr("utf-8")[:].tolist() for name in names]
    if any(others != cells[0] for others in cells):
        raise InputError(f"its genomes ({quoted(names)}) have different cells; give one's folder")
    matrix = matrices[0] if len(names) == 1 else sparse.hstack(matrices, "csr")
    return _table(matrix, cells[0], pd.concat(genes, ignore_index=True))


def _read_group(group: "Group") -> tuple[sparse.csr_array, pd.DataFrame]:
    entries = {"gene_id": "genes", "symbol": "gene_names"}
    if "features" in group:
        entries = {"gene_id": "id", "symbol": "name", "feature_type": "feature_type"}
    lists = group.get("features", group)
    genes = pd.DataFrame({name: lists[entry].asstr("utf-8")[:] for name, entry in entries.items()})
    # The file's compressed columns are cells, so they serve as compressed rows.
    parts = group["data"][:], group["indices"][:], group["indptr"][:]
    matrix = sparse.csr_array(parts, shape=(len(group["barcodes"]), len(genes)))
    matrix.check_format()
    return matrix, genes


def _beside(matrix: Path, *kinds: str) -> Path | None:
    """Find a list that is named as the matrix is: GSM1_barcodes.tsv for GSM1_matrix.mtx."""
    stem = matrix.name.rpartition(".mtx")[0]
    before, _, after = stem.rpartition("matrix") if "matrix" in stem else (stem, "", "")
    starts = tuple(
        f"{prefix}{kind}{after}.{suffix}"
        for prefix in (before, f"{before}_", f"{before}.")
        for kind in kinds
        for suffix in ("tsv", "txt")
    )
    return min((p for p in matrix.parent.iterdir() if p.name.startswith(starts)), default=None)


def _read_list(path: Path) -> pd.DataFrame:
    with reading(path.name):
        grid = split_lines(read_lines(path), "\t")
    return pd.DataFrame([grid.filled_cells(row)[:3] for row in range(len(grid))])


def _table(matrix: sparse.csr_array, cells: list[str], genes: pd.DataFrame) -> Table:
    if 0 in matrix.shape:
        raise InputError("the file holds no values")
    names = genes.pop("symbol").fillna(genes["gene_id"]) if "symbol" in genes else genes["gene_id"]
    repeat = names.groupby(names).cumcount()  # numbered as scanpy numbers them
    names = names.where(repeat == 0, names + "-" + repeat.astype(str))
    numbers = matrix.data
    # Other programs save normalised values in the same layout.
    counts = bool((numbers >= 0).all() and (numbers == numbers.round()).all())
    single = counts and numbers.max(initial=0) <= 2**24
    table = Table(
        validate(None, matrix.astype(np.float32 if single else np.float64)),
        pd.DataFrame(index=name_index(cells, "row")),
        genes.set_axis(name_index(names.tolist(), "column")),
        kind="counts" if counts else "values",
        samples="rows",
    )
    types = genes.get("feature_type", pd.Series()).dropna().unique().tolist()
    for other in types if _GENES in types else ():
        if other != _GENES:
            table = _without(table, other)
    return table


def _without(table: Table, feature_type: str) -> Table:
    others = (table.column_info["feature_type"] == feature_type).to_numpy()
    aside, table = table.select(np.flatnonzero(others)), table.select(np.flatnonzero(~others))
    if aside.shape[1] <= _MOST_ANNOTATIONS:
        table = replace(table, row_info=pd.concat([table.row_info, aside.data], axis=1))
    return replace(table, unused={**table.unused, feature_type: aside.features})
