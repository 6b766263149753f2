"""Decide which columns of a table are features, and find a model's features in a new table."""

import operator
import warnings
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from somics._text import quoted
from somics.assays.evidence import Evidence, pooled
from somics.assays.expression import Expression
from somics.assays.patterns import Patterns, as_list, find_columns
from somics.assays.registry import ASSAYS, recognised, recognised_by_name
from somics.assays.strays import (
    require_computable,
    with_missing,
    without_codes,
    without_extremes,
    without_unlogged_zeros,
)
from somics.assays.unlike import covariates, refuse_long_format, unlike_columns
from somics.data import Blocks, Table, as_blocks
from somics.io.sheets import Sheet, join_sheet

_NOT_CHOSEN = "not among the chosen features"


def select_features(
    table: Table,
    *,
    transpose: bool = False,
    features: Patterns = (),
    ignore: Patterns = (),
    keep: Patterns = (),
    metadata: Sheet | None = None,
    annotations: Collection[str] = (),
    missing: Patterns = (),
    missing_above: float | None = None,
    labelled: bool = False,
) -> tuple[Table, dict[str, list[str]]]:
    """Orient a table, set aside the columns that are no measurements, and tell what the rest are.

    Parameters
    ----------
    table : Table
    transpose : bool, default False
        Make rows of the columns that are left.
    features, ignore, keep : names, globs or files of names
        The only columns to use; columns to set aside; and columns or annotations to use though
        they would be set aside, such as a cytometer's scatter.
    metadata : path or DataFrame, optional
        A sample sheet. If it names columns, those that it lacks are set aside.
    annotations : collection of str, optional
        Names that are never features, on either axis. Those that the table lacks are passed over.
    missing : numbers, words or globs, optional
        What stands for a missing value. Codes such as -9999 and extreme cells are found unasked,
        unless this holds "none".
    missing_above : float, optional
        Larger values are missing.
    labelled : bool, default False
        Whether the table's rows have known classes or a target, so that its columns may be of any
        kind. An annotation among `annotations` says the same.

    Returns
    -------
    table : Table
        Oriented for the estimator, with a distinct name for each feature.
    set_aside : dict
        The names of the columns that were set aside, by reason.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from somics.data import as_table
    >>> select_features(as_table(load_iris(as_frame=True).data), features="petal*")[0].features
    ['petal length (cm)', 'petal width (cm)']
    """
    options = features, ignore, keep, metadata, annotations, missing, missing_above
    table = select_columns(table, transpose, *options, labelled=labelled)
    table = _with_distinct_columns(table)
    if table.named:  # a model knows unnamed features by their places
        table = _without_empty_columns(table, [*as_list(keep), *(table.chosen or ())])
    return _not_empty(table), dict(table.unused)


def select_columns(
    table: Table,
    transpose: bool,
    features: Patterns,
    ignore: Patterns,
    keep: Patterns,
    metadata: Sheet | None,
    annotations: Collection[str],
    missing: Patterns,
    missing_above: float | None,
    known: Collection[str] | None = None,
    labelled: bool = False,
) -> Table:
    """Choose among the columns and orient the table. `known` are the features of a fitted model."""
    if transpose and "role" in table.column_info and table.kind == "fcs":
        raise ValueError("`transpose` does not apply to FCS files, whose rows are events")
    table = table.set_aside(annotations)
    only, ignored, kept = (
        find_columns(table, patterns, option, annotations, transpose)
        for option, patterns in {"features": features, "ignore": ignore, "keep": keep}.items()
    )
    wanted = {*kept.columns, *only.columns} - {*ignored.columns}
    table = recognised_by_name(_restore(table, wanted).set_aside(ignored.columns, "ignored"))
    assay = ASSAYS[table.kind]
    for reason, names in assay.unused_columns(table).items():
        # The channels of large FCS files would take memory for each event.
        large = isinstance(table.values, Blocks) and "channel" in table.column_info
        aside = table.without if large else table.set_aside
        table = aside(set(names) - wanted - set(known or ()), reason)
    if metadata is not None:
        table, unlisted = join_sheet(table, metadata)
        table = table.without(set(unlisted) - wanted, "not in the sample sheet")
    if only.columns and assay.keeps_other_features and not transpose:
        chosen = [name for name in table.features if name in wanted]
        table = replace(table, chosen=chosen if known is None else None)
    elif only.columns:
        table = table.without(set(table.features) - wanted, _NOT_CHOSEN)
    table = with_missing(_not_empty(table), missing := as_list(missing), missing_above)
    if known is not None and not transpose:
        return table
    if known is None and not kept.columns:
        refuse_long_format(table)
    # A sheet, or the user, has the last word on which columns are samples.
    settled = table.features if table.metadata and table.samples == "columns" else wanted
    labelled |= bool(table.row_info.columns.isin(list(annotations)).any())
    table = _examined(table, settled, labelled, guess="none" not in missing and known is None)
    if transpose:
        table = table.transposed().set_aside(annotations).set_aside(ignored.rows, "ignored")
        if only.rows:
            table = table.without(set(table.features) - {*only.rows, *kept.rows}, _NOT_CHOSEN)
        table = recognised(_not_empty(table))
    if table.samples is None and table.kind in ("intensities", "proteomics", "log_values"):
        table = replace(table, samples="rows")  # nothing says that they are not
    if "none" in missing and table.kind == "proteomics":
        table = replace(table, kind="intensities")  # which differ only in keeping their zeros
    return table


def _examined(table: Table, wanted: Collection[str], labelled: bool, guess: bool) -> Table:
    """Leave out the columns and the cells whose values show them to be no measurements."""
    if table.kind in ("kmers", "fcs"):
        require_computable(table)
        exported = table.kind == "fcs" and "role" not in table.column_info  # FCS has its ranges
        return without_extremes(table) if guess and exported else table
    values = Evidence.of(table)
    for without in (without_codes, without_unlogged_zeros) if guess else ():
        if (masked := without(table, values)) is not table:
            table, values = masked, Evidence.of(masked)
    before = table.shape
    for reason, names in unlike_columns(table, values, wanted, labelled).items():
        table = table.set_aside(names, reason)
    values = values if table.shape == before else Evidence.of(table)
    if facts := set(covariates(table)) - set(wanted):
        genes = table.set_aside(facts, "describes the samples")
        if isinstance(ASSAYS[recognised(genes).kind], Expression):
            table, values = genes, Evidence.of(genes)
    require_computable(table)
    table = recognised(table, values)
    if not guess:
        return table
    # One tissue may have a gene a thousand times as high as the others, and a logarithm follows.
    unlogged = table.kind in ("counts", "intensities", "proteomics")
    return without_extremes(table, 1e6 * pooled(values.positive, [0.99])[0] if unlogged else 0)


def _not_empty(table: Table) -> Table:
    if not all(table.shape):
        raise ValueError("no column of numbers is left to work on")
    return table


def match_features(
    table: Table, features: Sequence[str], needed: Collection[int] | None = None
) -> Table:
    """Return the table with exactly these columns, in this order, found by name.

    If only the features at the positions `needed` matter, the others may be absent. They get 1.

    Examples
    --------
    >>> from somics.data import as_table
    >>> match_features(as_table(pd.DataFrame({"a": [1.0], "b": [2.0]})), ["b", "a"]).array()
    array([[2., 1.]])
    """
    table = _with_distinct_columns(_restore(recognised_by_name(table), features))
    positions = table.column_info.index.get_indexer(pd.Index(features))
    required = range(len(features)) if needed is None else needed
    if absent := [features[feature] for feature in required if positions[feature] < 0]:
        raise ValueError(
            f"it lacks {len(absent):,} of the model's {len(required):,} features: {quoted(absent)}"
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
    if not np.isnan(table.take(np.arange(min(len(table), 20))).array()).all(axis=0).any():
        return table
    empty = (missing_counts(table) == len(table)) & ~table.column_info.index.isin(list(keep))
    return table.without(table.column_info.index[empty], "empty")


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
        f"features share a name ({quoted(repeated)}); the later ones get a suffix such as __2",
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
        raise ValueError(f"{quoted(columns.columns)} must hold numbers ({error})") from error
    unused = {why: [n for n in aside if n not in columns] for why, aside in table.unused.items()}
    return replace(
        table.with_columns(numbers, columns.columns),
        row_info=table.row_info.loc[:, ~moved],
        unused={why: aside for why, aside in unused.items() if aside},
    )
