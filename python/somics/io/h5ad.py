"""Single-cell data in AnnData's format. A sparse matrix stays sparse."""

import warnings

import numpy as np

from somics.data import Table, validate
from somics.errors import InputError
from somics.io.annotations import name_index
from somics.io.files import PathLike, decoding, import_extra


def read_h5ad(path: PathLike) -> Table:
    anndata = import_extra("anndata", "h5ad")
    with decoding("AnnData"), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # advice on old layouts and on names, meant for writers
        cells = anndata.read_h5ad(path)
        if cells.X is None or 0 in cells.shape:
            raise InputError("the file holds no values in X")
        values = validate(
            None, cells.X.astype(np.result_type(cells.X.dtype, np.float32), copy=False)
        )
    rows = name_index([str(name) for name in cells.obs_names], "row")
    columns = name_index([str(name) for name in cells.var_names], "column")
    return Table(values, cells.obs.set_axis(rows), cells.var.set_axis(columns), samples="rows")
