"""Decide which columns of a table are features, and find a model's features in a new table."""

import re
import warnings
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from somics.data.table import Table
from somics.io.annotations import some
from somics.preprocessing.cytometry import is_cytometry, time_and_scatter


def select_features(
    table: Table,
    *,
    transpose: bool = False,
    ignore: Collection[str] = (),
    keep: Collection[str] = (),
) -> tuple[Table, dict[str, list[str]]]:
    """Orient a table, and move the columns that are no measurements to its annotations.

    Those are the columns in `ignore`, wholly empty ones, and the time and scatter of a table
    exported from a cytometer. `keep` names columns or annotations to use all the same.

    Returns
    -------
    table : Table
        With the objects in rows, and a distinct name for each feature.
    set_aside : dict
        The names of the columns that were moved, by reason.
    """
    known = {*table.data.columns, *table.row_info.columns}
    if transpose:
        known |= {*table.data.index, *table.column_info.columns}
    if unknown := [name for name in (*ignore, *keep) if name not in known]:
        raise ValueError(f"there is no column {unknown[0]!r}; there are {some(sorted(known))}")

    set_aside: dict[str, list[str]] = {}

    def move(table: Table, reason: str, names: Collection[str]) -> Table:
        moved = [name for name in names if name not in keep and name in table.data.columns]
        if moved:
            set_aside.setdefault(reason, []).extend(moved)
        return table.set_aside(moved)

    table = _restore(table, keep)
    if table.kind == "values" and is_cytometry(table.data.columns):
        table = replace(table, kind="fcs")
        table = move(table, "time and scatter", time_and_scatter(table.data.columns))
    table = move(table, "ignored", ignore)
    if transpose:
        table = move(table.transposed(), "ignored", ignore)
    table = _with_distinct_columns(table)
    empty = table.data.columns[np.isnan(table.data.to_numpy()).all(axis=0)].tolist()
    table = move(table, "empty", empty)
    if table.data.empty:
        raise ValueError("no column of numbers is left to work on")
    # An empty column is of no use as an annotation either.
    return replace(table, row_info=table.row_info.drop(columns=empty, errors="ignore")), set_aside


def match_features(table: Table, features: Sequence[str]) -> Table:
    """Return the table with exactly these columns, in this order, found by name."""
    table = _with_distinct_columns(_restore(table, features))
    positions = table.data.columns.get_indexer(pd.Index(features))
    if absent := [name for name, at in zip(features, positions, strict=True) if at < 0]:
        raise ValueError(
            f"it lacks {len(absent):,} of the model's {len(features):,} features: {some(absent)}"
        )
    # Each canonical k-mer has the name of a plain one, and about twice its frequency.
    wanted = kmer_options(features)
    if table.kind == "kmers" and wanted and wanted != kmer_options(table.data.columns):
        raise ValueError("it holds plain k-mers, and the model was fitted to canonical ones")
    data, info = table.data.iloc[:, positions], table.column_info.iloc[positions]
    return replace(table, values=data, column_info=info)


def kmer_options(features: Collection[str]) -> dict[str, Any]:
    """Return the `k` and `canonical` of `kmer_profiles` that give these features, if any do."""
    k = len(next(iter(features)))
    word = re.compile(f"[ACGT]{{{k}}}")
    if not all(map(word.fullmatch, features)) or 2 * len(features) < 4**k:
        return {}
    return {"k": k, "canonical": len(features) < 4**k}


def _with_distinct_columns(table: Table) -> Table:
    """Number the later columns of a repeated name, since a model knows its features by name."""
    names = table.data.columns
    if names.is_unique:
        return table
    repeated = names[names.duplicated()].unique()
    while not names.is_unique:
        turns = names.to_series().groupby(level=0).cumcount()
        names = pd.Index([f"{name}__{turn + 1}" if turn else name for name, turn in turns.items()])
    warnings.warn(
        f"features share a name ({some(repeated)}); the later ones get a suffix such as __2",
        stacklevel=3,
    )
    return replace(
        table,
        values=table.data.set_axis(names, axis=1),
        column_info=table.column_info.set_axis(names),
    )


def _restore(table: Table, names: Collection[str]) -> Table:
    """Move annotations back among the numbers."""
    moved = table.row_info.columns.isin(list(names))
    moved &= ~table.row_info.columns.isin(table.data.columns)
    if not moved.any():
        return table
    columns = table.row_info.loc[:, moved]
    try:
        columns = columns.astype(float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{some(columns.columns)} must hold numbers ({error})") from error
    return replace(
        table,
        values=pd.concat([table.data, columns], axis=1),
        row_info=table.row_info.loc[:, ~moved],
        column_info=pd.concat([table.column_info, pd.DataFrame(index=columns.columns)]),
    )
