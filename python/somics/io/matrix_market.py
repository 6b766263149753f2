"""Matrix Market files. A matrix of coordinates stays sparse.

The entries go through NumPy: SciPy's reader takes 2,5 for 2, and crashes on some damaged lines.
"""

import io
import re
import warnings
from codecs import BOM_UTF8
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from somics.data import Table, validate
from somics.errors import InputError
from somics.io.annotations import numbered
from somics.io.files import decoding, open_bytes
from somics.io.limits import TEXT_BYTES, check_expansion

# The factor by which an entry stands for its mirror image too.
_MIRRORS = {"general": 0, "symmetric": 1, "skew-symmetric": -1}
_BANNER = re.compile(
    rf"matrix (coordinate|array) (real|double|\S*integer|pattern) ({'|'.join(_MIRRORS)})"
)


def is_matrix_market(head: bytes) -> bool:
    return head.removeprefix(BOM_UTF8).lower().startswith(b"%%matrixmarket")


def read_matrix(path: Path) -> np.ndarray | sparse.coo_array:
    """Return the matrix as the file has it."""
    with (
        decoding("Matrix Market"),
        open_bytes(path) as raw,
        io.TextIOWrapper(raw, "utf-8-sig") as file,
    ):
        if not (banner := _BANNER.fullmatch(" ".join(next(file).lower().split()[1:]))):
            raise InputError("line 1 does not declare a matrix of real numbers")
        layout, field, symmetry = banner.groups()
        sizes = next(line for line in file if line.strip()[:1] not in "%")
        rows, columns, *declared = map(int, sizes.split())
        if min(rows, columns) < 1:
            raise InputError("the file holds no values")
        count = rows * columns if layout == "array" else declared[0]
        check_expansion(16 * count + TEXT_BYTES * (rows + columns), path)
        places = [] if layout == "array" else [("row", "i4"), ("column", "i4")]
        numbers = [] if field == "pattern" else [("value", "f8")]
        with warnings.catch_warnings(action="ignore"):  # a matrix of zeros has no entries
            warnings.simplefilter("error", DeprecationWarning)  # NumPy 2.0 would read 2.5 as row 2
            entries = np.loadtxt(file, places + numbers, comments="%", ndmin=1)
        values, mirror = entries["value"] if numbers else np.ones(len(entries)), _MIRRORS[symmetry]
        if places:
            if len(entries) != count:
                raise InputError(f"it declares {count:,} entries, but has {len(entries):,}")
            at = entries["row"] - 1, entries["column"] - 1
        elif mirror:  # the lower triangle, column by column
            at = np.triu_indices(rows, int(mirror < 0))[::-1]
        else:
            return values.reshape(columns, rows).T
        matrix = sparse.coo_array((values, at), (rows, columns))
        return (
            sparse.coo_array(matrix + mirror * (matrix - sparse.diags_array(matrix.diagonal())).T)
            if mirror
            else matrix
        )


def numbered_table(matrix: np.ndarray | sparse.coo_array) -> Table:
    """Make a Table of a matrix that has no names. Its rows and columns count from 1."""
    rows, columns = (pd.Index(numbered(length), dtype=object) for length in matrix.shape)
    return Table(validate(None, matrix), pd.DataFrame(index=rows), pd.DataFrame(index=columns))
