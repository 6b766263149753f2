"""A Neighborly SOM's rules in a result: its regions, its short rules, and how well those do."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline

from somics.assignment import UNASSIGNED, ClassAssignment
from somics.data import Table
from somics.data.table import as_text
from somics.neighborly import NeighborlySOM
from somics.neighborly.rules import rule_text
from somics.neighborly.short_rules import draw_rules, first_holding, holding
from somics.steps import MissingAbove
from somics.steps.pipeline import apply_steps, final_step, needed_features, steps_of
from somics.workflows.examples import Examples

_COUNTS = ["rows", "size", "right"]
_PEERS = 3  # the like rules that correct one, from each fold on average
_PRECISION_WEIGHT = 5  # in their likeness, against the logarithm of the coverage


def in_input_units(model: BaseEstimator) -> bool:
    """Say whether a bound on a value of the input is also a bound on what the estimator sees."""
    return not any(s.mixes_features or isinstance(s, MissingAbove) for _, s in steps_of(model))


def _stated(model: BaseEstimator, table: Table) -> Table:
    """Return the estimator's features, in the units in which its short rules are stated."""
    if not in_input_units(model):
        return apply_steps(model, table)
    needed = needed_features(model)
    return table if needed is None else table.select(needed)


def add_short_rules(model: Pipeline, examples: Examples) -> None:
    """Give the Neighborly SOM that ends `model` its short rules, from its training rows."""
    som = model[-1]
    codes = som.classes_.searchsorted(examples.y)
    som.short_rules_ = draw_rules(som.networks_, som.attributes_, _stated(model, examples.X), codes)


def answer_by_rules(model: BaseEstimator, table: Table) -> tuple[np.ndarray, ClassAssignment]:
    """Return the first short rule that holds for each row, or -1; and the classes of those."""
    som = final_step(model)
    cited = first_holding(holding(som.short_rules_, _stated(model, table)))
    choices = np.array([*(rule["choice"] for rule in som.short_rules_), UNASSIGNED])
    return cited, ClassAssignment(som.classes_, choices[cited])


def cite_rules(model: BaseEstimator, table: Table) -> dict[str, np.ndarray]:
    """Return the columns of assignments.tsv that cite a short rule, if the model has any."""
    som = final_step(model)
    if not isinstance(som, NeighborlySOM) or som.short_rules_ is None:
        return {}
    cited, answers = answer_by_rules(model, table)
    return {"short_rule": cited, "short_rule_class": answers.predictions}


def short_rule_table(
    model: Pipeline, examples: Examples, folds: Sequence[tuple[Pipeline, np.ndarray]]
) -> pd.DataFrame:
    """List the short rules, with figures from `folds`: each a model, and its test rows.

    These rules have seen every row, so their own figures flatter them. Each is corrected by what
    the folds' rules of the same class, and of like coverage and precision, lost on test rows.
    """
    own = _tally(model, examples)
    seen, unseen = [], []
    for fitted, test in folds:
        seen.append(_tally(fitted, examples, np.delete(np.arange(len(examples)), test)))
        unseen.append(_tally(fitted, examples, test))
    trained, tested = pd.concat(seen, ignore_index=True), pd.concat(unseen, ignore_index=True)

    def corrected(rule: "pd.Series[Any]") -> tuple[float, float]:
        peers = trained[trained["class"] == rule["class"]]
        (coverage, precision), (coverages, precisions) = _figures(rule), _figures(peers)
        gaps = abs(np.log(coverages / coverage)) + _PRECISION_WEIGHT * abs(precisions - precision)
        like = gaps.nsmallest(_PEERS * len(folds)).index
        before, after = (_figures(t.loc[like, _COUNTS].sum()) for t in (trained, tested))
        return coverage * after[0] / before[0], precision + after[1] - before[1]

    with np.errstate(invalid="ignore"):  # a rule with no peer that was tested gets no figures
        figures = np.clip([corrected(rule) for _, rule in own.iterrows()], 0, 1).reshape(-1, 2)
    rules, stated = model[-1].short_rules_, _stated(model, examples.X)
    names = stated.features if stated.named else [f"x{name}" for name in stated.features]
    ranges = [
        {names[f]: (low, high) for f, (low, high) in zip(r["features"], r["limits"], strict=True)}
        for r in rules
    ]
    table = {
        "class": own["class"],
        "coverage": figures[:, 0],
        "precision": figures[:, 1],
        "size": own["size"],
        "rule": [rule_text(rule, digits=15) for rule in ranges],
    }
    return pd.DataFrame(table).rename_axis("short_rule")


def _tally(
    model: Pipeline, examples: Examples, rows: np.ndarray | slice = slice(None)
) -> pd.DataFrame:
    """Count, for each short rule, the `rows` for which it holds, and those that it gets right."""
    rules = model[-1].short_rules_
    holds = holding(rules, _stated(model, examples.X))[rows]
    classes = model.classes_[[rule["choice"] for rule in rules]]
    right = holds & (examples.y[rows, None] == classes)
    counts = {"rows": len(holds), "size": holds.sum(axis=0), "right": right.sum(axis=0)}
    return pd.DataFrame({"class": classes, **counts})


def _figures(counts: "pd.DataFrame | pd.Series[Any]") -> tuple[Any, Any]:
    """Return the coverage and the precision."""
    return counts["size"] / counts["rows"], counts["right"] / counts["size"]


def region_table(som: NeighborlySOM, X: Table) -> pd.DataFrame:
    """List the regions, with their members by name and their rules in the units of `X`."""
    rules = (som.restate_rules(X) if X.named else som).rules()
    names = as_text(X.row_info.index).tolist()
    members = [", ".join(names[row] for row in rows) for rows in rules["members"]]
    return rules[["network", "class", "size", "dilution", "rule"]].assign(members=members)
