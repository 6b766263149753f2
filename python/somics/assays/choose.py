"""Choose the steps for a table: what its assay proposes, unless the user says otherwise."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline

from somics._options import check_choice
from somics.assays.base import Overrides, Plan, Proposal, Request
from somics.assays.cytometry import arcsinh
from somics.assays.expression import plain_log
from somics.assays.registry import ASSAYS, recognised
from somics.data import Table, TableLike, as_blocks, as_table
from somics.data.sample import distinct_positions
from somics.steps import (
    CenterFeatures,
    CenterRows,
    MissingAbove,
    MostVariable,
    NamedFeatures,
    RemoveBatch,
    StandardizeFeatures,
    StandardizeRows,
    Step,
    VariableRows,
)

_ASKED = "as asked"
_SCALERS = {
    "features": ("zscore_features", StandardizeFeatures, "z-score each feature"),
    "rows": ("zscore_rows", StandardizeRows, "z-score each row"),
    "center": ("center", CenterFeatures, "centre each feature"),
}
_CENTER_GENES = ("center_rows", CenterRows, "centre each row")
# A larger table is judged by a sample of its rows.
_SAMPLE_VALUES = 1 << 21
_LEAST_SAMPLE_ROWS = 200


@dataclass
class Preprocessing:
    """The steps that `choose_preprocessing` chose.

    Attributes
    ----------
    steps : list of (name, transformer)
        The first steps of a Pipeline. They return DataFrames, so names reach the estimator.
    reasons : list of str
        What each step does and why or, if there is no step, why not.
    metric : str
        The metric that suits the result.
    advice : str, optional
        What else the values might be, and how to say so.
    """

    steps: list[tuple[str, Step]] = field(default_factory=list)
    reasons: list[str] = field(default_factory=list)
    metric: str = "euclidean"
    advice: str | None = None

    def fit_transform(self, X: TableLike) -> Any:
        """Fit the steps in place, and return `X` after them."""
        for _, step in self.steps:
            X = step.fit_transform(X)
        return X

    def pipeline(self, estimator: BaseEstimator) -> Pipeline:
        """Return the steps, fitted or not, followed by `estimator`."""
        return Pipeline([*self.steps, ("model", estimator)])

    def add(self, proposal: Proposal, why: str) -> None:
        """Append a step, and the reason for it."""
        self.steps.append((proposal.name, proposal.step.set_output(transform="pandas")))
        # One reason for several steps in a row is given once, after the last.
        if self.reasons and self.reasons[-1].endswith(f" ({why})"):
            self.reasons[-1] = self.reasons[-1].removesuffix(f" ({why})")
        self.reasons.append(f"{proposal.what} ({why})")


def choose_preprocessing(
    X: TableLike,
    *,
    kind: str | None = None,
    samples: str | None = None,
    purpose: str = "map",
    transform: str = "auto",
    cofactor: float | None = None,
    top: int | None = None,
    scale: str = "auto",
) -> Preprocessing:
    """Choose the steps that a table needs before distances between its rows mean something.

    Parameters
    ----------
    X : Table, DataFrame or array of shape (rows, features)
    kind : {"values", "counts", "fcs", "kmers"}, optional
        As in `Table.kind`. Only "values" are examined; whole numbers are never taken for counts.
    samples : {"rows", "columns", None}
        The axis of `X` that holds the samples. Counts need it.
    purpose : {"map", "cluster", "train"}
        For "cluster", samples of an expression table get the correlation metric and, if they are
        raw intensities, a logarithm that damps the dim genes. For "train" nothing is z-scored,
        since the classifiers scale for themselves.
    transform : {"auto", "none", "log", "arcsinh"}
    cofactor : float, optional
        That of arcsinh, which it implies.
    top : int, optional
        Keep only this many features, the most variable after the transform.
    scale : {"auto", "none", "features", "rows", "center"}

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from somics import BatchSOM
    >>> X = load_wine(as_frame=True).data
    >>> model = choose_preprocessing(X).pipeline(BatchSOM()).fit(X)
    >>> list(model.named_steps)
    ['zscore_features', 'model']
    """
    check_choice("kind", kind, (*ASSAYS, None))
    table = as_table(X)
    overrides = Overrides(None, samples, transform, cofactor, top, scale)
    table = replace(table, kind=kind or table.kind, samples=samples or table.samples)  # type: ignore[arg-type]
    return choose_steps(table if kind else recognised(table), purpose, overrides)


def choose_steps(table: Table, purpose: str, overrides: Overrides) -> Preprocessing:
    """Do as `choose_preprocessing` does. `overrides.samples` speaks of the table as it is."""
    check_choice("purpose", purpose, ("map", "cluster", "train"))
    choice, sample = Preprocessing(), _sample_of(table)
    if overrides.counts is not None and overrides.counts != (table.kind == "counts"):
        sample = replace(sample, kind="counts" if overrides.counts else "intensities")
    sample = replace(sample, samples=overrides.samples or table.samples)  # type: ignore[arg-type]
    if (limit := overrides.missing_above) is not None:
        what = f"take values above {limit:g} as missing"
        choice.add(Proposal("missing_above", MissingAbove(limit), what), _ASKED)
        sample = MissingAbove(limit).fit_transform(sample)
    if np.isnan(sample.array()).all() or np.isinf(sample.array()).any():
        raise ValueError("X must hold some numbers, and no infinity")

    plan = ASSAYS[sample.kind].plan(sample, Request(purpose, overrides))
    for proposal in plan.first:
        choice.add(proposal, plan.why)
    transform = _transform(sample, plan, overrides)
    if transform:
        choice.add(transform, plan.why if transform is plan.transform else _ASKED)
    if table.chosen is not None:
        what = f"use {len(table.chosen):,} of the {table.shape[1]:,} features"
        choice.add(Proposal("features", NamedFeatures(table.chosen), what), _ASKED)
    if overrides.batch is not None:
        what = f"give every {overrides.batch} the same means"
        step = RemoveBatch(overrides.batch, "columns" if plan.genes_in_rows else "rows")
        choice.add(Proposal("batch", step, what), _ASKED)
    if overrides.top is not None:
        choice.add(_top(plan, overrides.top), _ASKED)
    elif plan.selection:
        choice.add(plan.selection, plan.why)

    scale, why = overrides.scale, _ASKED
    if scale == "auto" and purpose != "train":
        scale, why = plan.scale if transform is plan.transform else "none", plan.why
        choice.metric = plan.metric
    if scale in _SCALERS:
        name, scaler, what = (
            _CENTER_GENES if scale == "center" and plan.genes_in_rows else _SCALERS[scale]
        )
        choice.add(Proposal(name, scaler(), what), why)
    if plan.last:
        choice.add(plan.last, plan.why)

    if not choice.steps:
        why = "the classifier scales for itself" if purpose == "train" else plan.why
        declined = "none" in (overrides.transform, overrides.scale)
        choice.reasons.append(f"none ({_ASKED if declined else why})")
    if choice.metric == "correlation":
        choice.reasons.append("compare by correlation (samples of an expression table)")
    choice.advice = plan.advice if overrides.counts is None else None
    return choice


def _top(plan: Plan, count: int) -> Proposal:
    what = f"keep the {count:,} most variable"
    if plan.genes_in_rows:
        return Proposal("variable_rows", VariableRows(top=count), f"{what} rows")
    return Proposal("most_variable", MostVariable(count), what)


def _sample_of(table: Table) -> Table:
    """Return rows in memory, chosen by their values alone, so that their order changes nothing."""
    count = max(_LEAST_SAMPLE_ROWS, _SAMPLE_VALUES // table.shape[1])
    if len(table) > 2 * count:
        table = table.take(np.sort(distinct_positions(as_blocks(table.values), count)))
    return replace(table, values=table.array())


def _transform(sample: Table, plan: Plan, overrides: Overrides) -> Proposal | None:
    if overrides.transform == "arcsinh" or overrides.cofactor is not None:
        return arcsinh(sample, overrides.cofactor)
    if overrides.transform != "log":
        return plan.transform if overrides.transform == "auto" else None
    return plan.log or plain_log(sample.array())
