"""The rows that `train` learns from: their values, their known answers and their groups."""

import math
import operator
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd

from somics._text import count_of, log, quoted
from somics.assays import ASSAYS
from somics.assays.evidence import Evidence
from somics.assays.strays import answers_with_missing, without_codes, without_extremes
from somics.data import Blocks, Table, align
from somics.data.blocks import BLOCK_VALUES, row_spans
from somics.evaluation import related_rows
from somics.steps.pipeline import HELD_VALUES
from somics.workflows.inputs import target_numbers

# More classes than these, all of them numbers, are taken for a measurement.
_FRACTIONS, _WHOLE_NUMBERS = 10, 20
_ENOUGH_GROUPS = 3  # that must be left once identical rows have joined some


@dataclass(frozen=True)
class Examples:
    """Rows with a known class or number, `y`. Those of one of the `groups` always share a fold."""

    table: Table
    #: Where these rows stand in the `table`, which is the whole input.
    positions: np.ndarray
    y: np.ndarray
    groups: np.ndarray
    regression: bool

    @classmethod
    def of(cls, table: Table, groups: Any, regression: bool) -> Self:
        """Take the rows that have `labels`, and join the named `groups` with identical rows."""
        assert table.labels is not None
        known = np.flatnonzero(table.labels.notna())
        if unknown := len(table) - len(known):
            log.info(f"Rows with no known answer are predicted, but not learnt from: {unknown:,}")
        X = table.take(known) if unknown else table
        groups = ASSAYS[table.kind].default_groups(table) if groups is None else groups
        named = None if groups is None else _column(table, groups, "groups").to_numpy()[known]
        related = related_rows(used_features(X), named)
        if named is not None and related.max() + 1 < min(_ENOUGH_GROUPS, len(pd.unique(named))):
            # Such as the events with no signal, which every file has.
            warnings.warn(
                "some identical rows are in several `groups`, and so in several folds", stacklevel=2
            )
            related = related_rows(np.arange(len(known))[:, None], named)
        count = related.max() + 1
        if count < 2:
            raise ValueError("cross-validation needs two or more `groups` of rows that differ")
        if named is not None:
            alone = int(pd.isna(named).sum())
            rest = f"; {count_of(alone, 'row')} with no group, each on its own" if alone else ""
            log.info(f"Keeping each of {count:,} groups in one fold{rest}")
        elif count < len(X):
            log.info(f"Identical rows share a fold: {count:,} of the {len(X):,} rows are distinct")
        return cls(table, known, np.asarray(table.labels.iloc[known]), related, regression)

    def __len__(self) -> int:
        return len(self.y)

    @property
    def X(self) -> Table:
        """The rows' values. Of a large array they are copied only as they are read, in blocks."""
        table, values = self.table, self.table.values
        if len(self) == len(table):
            return table
        shape = len(self), table.shape[1]
        if not isinstance(values, np.ndarray) or math.prod(shape) <= HELD_VALUES:
            return table.take(self.positions)
        runs = [self.positions[span] for span in row_spans(*shape, BLOCK_VALUES)]
        parts = [partial(operator.getitem, values, run) for run in runs]
        blocks = Blocks(parts, shape, sizes=list(map(len, runs)))
        annotations = table.select([]).take(self.positions)
        return replace(annotations, values=blocks, column_info=table.column_info)

    def take(self, rows: np.ndarray) -> Self:
        """Return the rows at these positions, which are ascending."""
        positions = self.positions[rows]
        return replace(self, positions=positions, y=self.y[rows], groups=self.groups[rows])


def used_features(table: Table) -> Table:
    """Return the table without the columns that only go through the steps."""
    if table.chosen is None:
        return table
    return table.select(np.flatnonzero(table.column_info.index.isin(table.chosen)))


def with_target(table: Table, target: Any, missing: Sequence[str]) -> Table:
    """Return the table with the numbers to predict as its `labels`, less codes such as -999."""
    numbers = target_numbers(
        answers_with_missing(_column(table, target, "target"), missing), "target"
    )
    if "none" not in missing:
        name = pd.DataFrame(index=[str(numbers.name or "target")])
        alone = Table(numbers.to_numpy()[:, None], table.row_info[[]], name)
        numbers[:] = without_extremes(without_codes(alone, Evidence.of(alone))).array()[:, 0]
    if numbers.nunique() < 2 or numbers.count() < 4:
        raise ValueError("`target` must hold four or more numbers, which are not all equal")
    return replace(table, labels=numbers)


def check_classes(table: Table) -> None:
    """Refuse labels that are absent, or that measure something."""
    if table.labels is None:
        raise ValueError(
            "name the known classes with `labels`, or a number to predict with `target`"
        )
    numbers = pd.to_numeric(pd.Series(table.labels.dropna().unique(), dtype=object), "coerce")
    if numbers.hasnans:
        return
    found = f"`labels` holds {len(numbers):,} different numbers"
    if len(numbers) > _FRACTIONS and (numbers % 1).any():
        raise ValueError(f"{found}, not classes; to predict a number, use `target`")
    if len(numbers) > _WHOLE_NUMBERS:
        warnings.warn(f"{found}, each a class; to predict a number, use `target`", stacklevel=2)


def _column(table: Table, given: Any, option: str) -> "pd.Series[Any]":
    """Return the annotation of that name, or the values themselves in the order of the rows."""
    if not isinstance(given, str):
        column = pd.Series(align(given, table.row_info.index, option))
        if len(column) != len(table):
            raise ValueError(f"`{option}` has {len(column):,} entries, for {len(table):,} rows")
        return column.set_axis(table.row_info.index)
    if given in table.row_info.columns:
        return table.row_info.loc[:, [given]].iloc[:, 0]
    if given in table.row_info.index.names:
        return table.row_info.index.to_frame()[given]
    if given in table.column_info.columns:
        raise ValueError(f"{given!r} describes the other axis; add or drop `transpose`")
    annotations = quoted(table.row_info.columns) or "none"
    raise ValueError(f"`{option}={given}` is no column and no annotation (it has: {annotations})")
