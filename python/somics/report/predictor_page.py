"""The page of a classifier or a regressor."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, is_classifier

from somics._text import count_of
from somics.neighborly import NeighborlySOM
from somics.report import figures
from somics.report.listing import Column, encode_column, list_rows
from somics.report.page import Report, render
from somics.report.shown import Shown
from somics.report.validation import validation_section

MAX_RULE_BYTES = 2_000_000


def predictor_page(shown: Shown, model: BaseEstimator) -> Report:
    """Make the page."""
    findings, predictions = shown.findings, shown.assignments["prediction"]
    facts = [
        type(model).__name__,
        count_of(shown.total, "row"),
        count_of(model.n_features_in_, "feature"),
    ]
    confusion, source = findings.tables.get("confusion"), "In cross-validation."
    groups = np.zeros(len(predictions), np.intp)
    if is_classifier(model):
        facts.append(f"{len(model.classes_):,} classes")
        groups, predictions = pd.factorize(predictions)[0], predictions.map(str, na_action="ignore")
        if confusion is None and findings.labels is not None:
            confusion = pd.crosstab(findings.labels, findings.assignments["prediction"].to_numpy())
            source = (
                "For the rows on this page. If the model was trained on them, this flatters it."
            )
    results: list[Column] = [("prediction", predictions)]
    results += [
        (n, shown.assignments[n]) for n in ("probability", "short_rule") if n in shown.assignments
    ]
    _, listing = list_rows(shown, groups, results)
    rules = _rules(model, shown) if isinstance(model, NeighborlySOM) else None
    return render(
        "predictor",
        ("predictor",),
        shown,
        [*facts, *figures.model_facts(shown)],
        {"rows": listing, "rules": rules},
        section=validation_section(findings),
        short_rules=_short_rules(findings.tables.get("short_rules")),
        confusion=figures.confusion_table(confusion, "Predicted", shown),
        confusion_hint=source,
    )


def _short_rules(table: pd.DataFrame | None) -> list[tuple[Any, ...]]:
    if table is None:
        return []
    shares = table[["coverage", "precision"]].map("{:.0%}".format).replace("nan%", "\N{EN DASH}")
    lines = zip(table.index, table["class"], shares.to_numpy(), table["rule"], strict=True)
    return [(number, name, *texts, rule.split("; ")) for number, name, texts, rule in lines]


def _rules(model: NeighborlySOM, shown: Shown) -> dict[str, Any]:
    rules = shown.findings.tables["rules"] if "rules" in shown.findings.tables else model.rules()
    rules = rules.sort_values("size", ascending=False, kind="stable")
    largest = rules[rules["rule"].str.len().cumsum() <= MAX_RULE_BYTES]
    if len(largest) < len(rules):
        shown.notes.append(
            f"The page has the largest {len(largest):,} of {len(rules):,} rules; "
            "the model's rules() gives all."
        )
    columns = {
        "region": largest.index,
        "class": largest["class"].astype(str),
        "size": largest["size"],
        "purity": largest["dilution"],
        "rule": largest["rule"],
    }
    return {"count": len(largest), "columns": [encode_column(*item) for item in columns.items()]}
