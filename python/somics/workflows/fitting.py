"""What the workflows that fit a model share: choosing its steps, and summing it up."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from somics._text import log
from somics.assays import ASSAYS, Overrides, Preprocessing, choose_steps
from somics.assignment import Assignment, ClassAssignment, ValueAssignment
from somics.data import Table
from somics.results.events import with_events
from somics.results.examine import examine
from somics.results.findings import Findings
from somics.results.study import log_study, with_study
from somics.steps.pipeline import steps_of
from somics.workflows.domain import keep_domain


def choose(
    table: Table, purpose: str, overrides: Overrides, transposed: bool, *, quiet: bool = False
) -> Preprocessing:
    """Choose the steps, and say why unless `quiet`."""
    if overrides.samples and transposed:  # the option speaks of the input as it came
        overrides = replace(
            overrides, samples="rows" if overrides.samples == "columns" else "columns"
        )
    choice = choose_steps(table, purpose, overrides)
    for _, step in choice.steps:
        step.set_output(transform=output_for(table))
    if quiet:
        return choice
    log.info("Preprocessing: %s", "; ".join(choice.reasons))
    return choice


def output_for(table: Table) -> str:
    """Return what steps are to give: DataFrames, unless the later steps would know no names."""
    return "pandas" if table.named else "default"


def sum_up(
    model: BaseEstimator,
    table: Table,
    rows: Table,
    assignment: Assignment,
    **details: Any,
) -> Findings:
    """Do as `describe` does for a model that was just fitted, which also gains its domain."""
    learnt = None
    if isinstance(assignment, ClassAssignment | ValueAssignment) and table.labels is not None:
        learnt = np.flatnonzero(table.labels.notna())
    keep_domain(model, table, rows, assignment, learnt)
    return describe(model, table, rows, assignment, **details)


def describe(
    model: BaseEstimator, table: Table, rows: Table, assignment: Assignment, **details: Any
) -> Findings:
    """Gather the findings on a `table`, which the model's steps have turned into `rows`.

    `details` are further entries of the summary.
    """
    findings = examine(model, rows, assignment)
    summary: dict[str, Any] = {
        "input": {
            "objects": len(table),
            "features": table.shape[1],
            "kind": rows.kind,
            "samples": table.samples,
            "columns": table.chosen or table.features,
            "set_aside": table.unused,
            "metadata": list(table.metadata),
        },
        "preprocessing": [
            {"step": name, **step.get_params(deep=False)} for name, step in steps_of(model)
        ],
        **details,
    }
    done = rows.history[len(table.history) :]  # what the steps left out
    for line in done:
        log.info(line)
    summary["choices"] = [*table.history, *details.get("choices", ()), *done]
    findings = replace(findings, summary=summary, title=table.name)
    if ASSAYS[rows.kind].keeps_other_features and "cluster" in findings.assignments:
        return with_study(with_events(findings, table, rows.features))
    return findings


def log_quality(findings: Findings) -> None:
    """Give the figures, and the counts that are not 0, on one line."""
    quality = findings.quality.items()
    figures = [f"{k.replace('_', ' ')} {v:.4g}" for k, v in quality if isinstance(v, float)]
    figures += [f"{v:,} {k}" for k, v in quality if isinstance(v, int) and v]
    if figures:
        log.info("Quality: %s", ", ".join(figures))
    log_study(findings)
