"""Single-cell data in AnnData's format. A sparse matrix stays sparse."""

import warnings
from collections.abc import Collection
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from somics._text import listing
from somics.data import Table, as_table
from somics.errors import InputError
from somics.io.annotations import name_index, numbered
from somics.io.files import decoding, import_extra
from somics.io.hdf5 import check_entries
from somics.io.limits import TEXT_BYTES, check_expansion

if TYPE_CHECKING:
    from anndata import AnnData
    from h5py import File  # type: ignore[import-untyped]

# The entry that describes the columns of a matrix, by the matrix's group. An embedding has none.
_FEATURES = {"X": "var", "layers": "var", "raw": "raw/var"}


def read_h5ad(file: "File", layer: str | None = None) -> Table:
    """Read one matrix of an open file, with its annotations, and nothing else."""
    anndata = import_extra("anndata", "h5ad")
    with decoding("AnnData"), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # advice on old layouts and on names, meant for writers
        if "_index" in file["obs"].attrs:
            table = _read_entries(file, layer)
        else:  # the layout before anndata 0.7, which only its reader of whole files knows
            check_entries(file, file)
            table = take_layer(anndata.read_h5ad(file.filename), layer)
    return replace(
        table,
        row_info=table.row_info.set_axis(name_index(list(map(str, table.row_info.index)), "row")),
        column_info=table.column_info.set_axis(name_index(table.features, "column")),
    )


def take_layer(cells: "AnnData", layer: str | None) -> Table:
    """Make a Table of `X`, `raw`, a layer or an embedding."""
    own = [name for name in ("X", "raw") if getattr(cells, name) is not None]
    group, name = _locate(layer, own, cells.layers, cells.obsm)
    source = cells.raw if group == "raw" else cells
    values = source.X if name == "X" else getattr(cells, group)[name]
    if cells.isbacked and name == "X":
        values = values[:]
    return _table(values, cells.obs, source.var if group in _FEATURES else None, group, name)


def _read_entries(file: "File", layer: str | None) -> Table:
    read = import_extra("anndata", "h5ad").io.read_elem
    own = [name for name, entry in (("X", "X"), ("raw", "raw/X")) if entry in file]
    group, name = _locate(layer, own, file.get("layers", ()), file.get("obsm", ()))
    entry, features = "X" if group == "X" else f"{group}/{name}", _FEATURES.get(group)
    check_entries(file, filter(None, [entry, "obs", features]))
    lengths = sum(map(int, file[entry].attrs.get("shape", ())))  # of a sparse matrix
    check_expansion(TEXT_BYTES * lengths, file.id.get_filesize())
    var = read(file[features]) if features else None
    return _table(read(file[entry]), read(file["obs"]), var, group, name)


def _locate(
    layer: str | None, own: Collection[str], layers: Collection[str], embeddings: Collection[str]
) -> tuple[str, str]:
    """Return the group and the name of the matrix that `layer` stands for."""
    places = {name: (name, "X") for name in own}
    places |= {name: ("layers", name) for name in layers if name is not None}  # that is X
    places |= {name: ("obsm", name) for name in embeddings if name not in places}
    for name in (layer or "X", f"X_{layer}"):
        if name in places:
            return places[name]
    fault = f"`layer={layer}` is not there" if layer else "it holds no values in X"
    raise InputError(f"{fault}; `layer` can be: {listing(list(places), 20) or 'nothing'}")


def _table(
    values: Any, obs: pd.DataFrame, var: pd.DataFrame | None, group: str, name: str
) -> Table:
    if isinstance(values, pd.DataFrame):
        values, var = values.to_numpy(float), pd.DataFrame(index=values.columns.astype(str))
    elif var is None:
        var = pd.DataFrame(index=[f"{name}_{number}" for number in numbered(values.shape[1])])
    if 0 in values.shape:
        raise InputError(f"it holds no values in {name}")
    if values.dtype.kind in "biu":
        values = values.astype(np.result_type(values.dtype, np.float32))
    table = as_table(import_extra("anndata", "h5ad").AnnData(values, obs, var))
    chosen = {"X": (), "raw": ("Took the values from raw",)}
    return replace(table, history=chosen.get(group, (f"Took the values from {group}[{name!r}]",)))
