"""Decide which columns of a table are features, and find a model's features in a new table."""

import operator
import warnings
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from somics._text import some
from somics.assays.registry import ASSAYS, recognised
from somics.data import Table, as_blocks


def select_features(
    table: Table,
    *,
    transpose: bool = False,
    ignore: Collection[str] = (),
    keep: Collection[str] = (),
) -> tuple[Table, dict[str, list[str]]]:
    """Orient a table, and move the columns that are no measurements to its annotations.

    Those are the columns in `ignore`, wholly empty ones, and those that the table's assay
    knows, such as a cytometer's time and scatter.
    `keep` names columns or annotations to use all the same.

    Returns
    -------
    table : Table
        With the objects in rows, and a distinct name for each feature.
    set_aside : dict
        The names of the columns that were moved, by reason.
    """
    known = {*table.features, *table.row_info.columns}
    if transpose:
        known |= {*map(str, table.row_info.index), *table.column_info.columns}
    if unknown := [name for name in (*ignore, *keep) if name not in known]:
        raise ValueError(f"there is no column {unknown[0]!r}; there are {some(sorted(known))}")

    def move(table: Table, reason: str, names: Collection[str]) -> Table:
        return table.set_aside(set(names) - set(keep), reason)

    table = recognised(_restore(table, keep))
    for reason, names in ASSAYS[table.kind].unused_columns(table).items():
        table = move(table, reason, names)
    table = move(table, "ignored", ignore)
    if transpose:
        table = move(table.transposed(), "ignored", ignore)
    table = _with_distinct_columns(table)
    if table.named and table.shape[1]:  # a model knows unnamed features by their places
        table = _without_empty_columns(table, keep)
    if not table.shape[1]:
        raise ValueError("no column of numbers is left to work on")
    return table, dict(table.unused)


def match_features(
    table: Table, features: Sequence[str], needed: Collection[int] | None = None
) -> Table:
    """Return the table with exactly these columns, in this order, found by name.

    If only the features at the positions `needed` matter, the others may be absent. They get 1.
    """
    table = _with_distinct_columns(_restore(recognised(table), features))
    positions = table.column_info.index.get_indexer(pd.Index(features))
    required = range(len(features)) if needed is None else needed
    if absent := [features[feature] for feature in required if positions[feature] < 0]:
        raise ValueError(
            f"it lacks {len(absent):,} of the model's {len(required):,} features: {some(absent)}"
        )
    ASSAYS[table.kind].check_features(table, list(features))
    if (positions >= 0).all():
        return replace(table.select(positions), named=True)
    values = as_blocks(table.values).then(
        lambda rows: np.where(positions < 0, 1, rows.take(positions, axis=1)), len(features)
    )
    return replace(table, values=values, column_info=table.column_info.reindex(list(features)))


def missing_counts(table: Table) -> np.ndarray:
    """Count the missing values of each column."""
    values = table.values
    if isinstance(values, sparse.csr_array):
        return np.bincount(values.indices[np.isnan(values.data)], minlength=table.shape[1])
    counts: np.ndarray = as_blocks(values).reduce(
        lambda block: np.isnan(block.rows.values).sum(axis=0), operator.add
    )
    return counts


def _without_empty_columns(table: Table, keep: Collection[str]) -> Table:
    empty = (missing_counts(table) == len(table)) & ~table.column_info.index.isin(list(keep))
    if not empty.any():
        return table
    unused = {**table.unused, "empty": table.column_info.index[empty].tolist()}
    return replace(table.select(np.flatnonzero(~empty)), unused=unused)


def _with_distinct_columns(table: Table) -> Table:
    """Number the later columns of a repeated name, since a model knows its features by name."""
    names = table.column_info.index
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
    return replace(table, column_info=table.column_info.set_axis(names))


def _restore(table: Table, names: Collection[str]) -> Table:
    """Move annotations back among the numbers."""
    moved = table.row_info.columns.isin(list(names)) & ~table.row_info.columns.isin(table.features)
    if not moved.any():
        return table
    columns = table.row_info.loc[:, moved]
    try:
        numbers = columns.astype(float).to_numpy()
    except (TypeError, ValueError) as error:
        raise ValueError(f"{some(columns.columns)} must hold numbers ({error})") from error
    return replace(
        table.with_columns(numbers, columns.columns), row_info=table.row_info.loc[:, ~moved]
    )
