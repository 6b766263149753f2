"""Anything that the gate takes, as a Table."""

from dataclasses import replace
from typing import Any

import pandas as pd

from somics.data.gate import is_instance, row_names, unpack, validate
from somics.data.table import Table


def as_table(X: Any) -> Table:
    """Take every column of `X` as a feature. Rows and features without names count from 0."""
    if isinstance(X, Table):
        return X
    values, features = unpack(X)
    rows, width = validate(None, values).shape
    if is_instance(X, "anndata", "AnnData"):
        return Table(values, X.obs, X.var, samples="rows")
    names = row_names(X)
    columns = pd.Index(list(map(str, range(width) if features is None else features)), dtype=object)
    table = Table(
        values,
        pd.DataFrame(index=pd.RangeIndex(rows) if names is None else names),
        pd.DataFrame(index=columns),
    )
    # scikit-learn, too, takes only text for names.
    return replace(table, named=features is not None and columns.tolist() == list(features))
