"""Choose the steps for a table: what its assay proposes, unless the user says otherwise."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline

from somics._options import check_choice
from somics.assays.base import Overrides, Plan, Proposal, Request
from somics.assays.cytometry import arcsinh
from somics.assays.expression import LogValues, plain_log
from somics.assays.registry import ASSAYS, recognised
from somics.data import Table, TableLike, as_blocks, as_table
from somics.data.design import Design
from somics.data.sample import distinct_positions
from somics.steps import (
    AverageReplicates,
    CenterFeatures,
    CenterRows,
    Log2,
    MissingAbove,
    MissingValues,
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
_GENE_SCALERS = {**_SCALERS, "center": ("center_rows", CenterRows, "centre each row")}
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
    kind : str
        The assay that the steps are for.
    genes_in_rows : bool
    logged : int, optional
        After this many steps, the rows are samples and their values logarithms, if ever.
    plain_log : Log2, optional
        The logarithm to take for fold changes, which one with a large offset would shrink.
    """

    steps: list[tuple[str, Step]] = field(default_factory=list)
    reasons: list[str] = field(default_factory=list)
    metric: str = "euclidean"
    kind: str = "values"
    genes_in_rows: bool = False
    logged: int | None = None
    plain_log: Step | None = None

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
    kind : str, optional
        One of "counts", "intensities", "proteomics", "log_values", "descriptors", "fcs", "kmers"
        and "values". By default the headings and values tell.
    samples : "rows" or "columns", optional
        The axis of `X` that holds the samples. Counts need it.
    purpose : {"map", "cluster", "train"}, default "map"
        For "train" nothing is z-scored and no variable genes are chosen, since the classifiers
        scale and select for themselves.
    transform : {"auto", "none", "log", "arcsinh"}, default "auto"
    cofactor : float, optional
        That of arcsinh, which it implies.
    top : int, optional
        Keep only this many features, the most variable after the transform.
    scale : {"auto", "none", "features", "rows", "center"}, default "auto"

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
    if table.missing:
        what = f"take {', '.join(f'{number:.10g}' for number in table.missing)} as missing"
        choice.add(Proposal("missing", MissingValues(list(table.missing)), what), "as in reading")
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
    for proposal in _by_sheet(sample, plan, overrides):
        choice.add(proposal, _ASKED)
    if overrides.top is not None:
        choice.add(_top(plan, overrides.top), _ASKED)
    elif plan.selection:
        choice.add(plan.selection, plan.why)

    choice.kind, choice.genes_in_rows = sample.kind, plan.genes_in_rows
    is_log = isinstance(transform.step, Log2) if transform else sample.kind == LogValues.kind
    if is_log and not plan.genes_in_rows:
        choice.logged, choice.plain_log = len(choice.steps), plan.log and plan.log.step

    scale, why = overrides.scale, _ASKED
    if scale == "auto" and purpose != "train" and transform is plan.transform:
        scale, why = plan.scale, plan.why
        if scale == "rows" and plan.genes_in_rows and _conditions(sample, overrides) == 2:
            scale = "center"  # the z-scores of two values are always 1 and -1
    scalers = _GENE_SCALERS if plan.genes_in_rows else _SCALERS
    if scale in scalers:
        name, scaler, what = scalers[scale]
        choice.add(Proposal(name, scaler(), what), why)
    if plan.last:
        choice.add(plan.last, plan.why)

    if not choice.steps:
        why = "the classifier scales for itself" if purpose == "train" else plan.why
        declined = "none" in (overrides.transform, overrides.scale)
        choice.reasons.append(f"none ({_ASKED if declined else why})")
    return choice


def _by_sheet(sample: Table, plan: Plan, overrides: Overrides) -> Iterator[Proposal]:
    """Propose the steps that the user has asked for by columns of the sample sheet."""
    if overrides.batch is not None:
        step = RemoveBatch(overrides.batch, "columns" if plan.genes_in_rows else "rows")
        yield Proposal("batch", step, f"give every {overrides.batch} the same means")
    if overrides.average:
        if sample.samples == "rows":
            raise ValueError("`average` is for genes as rows; add or drop `transpose`")
        yield Proposal("average", AverageReplicates(overrides.average), "average the replicates")


def _conditions(sample: Table, overrides: Overrides) -> int:
    """Count the values of each gene, after any averaging."""
    if not overrides.average:
        return sample.shape[1]
    return len(Design.of(sample.column_info, overrides.average, "average").groups)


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
