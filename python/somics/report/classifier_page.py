"""The page of a classifier."""

from typing import Any

import pandas as pd
from sklearn.base import BaseEstimator

from somics._text import count_of
from somics.neighborly import NeighborlySOM
from somics.report import figures
from somics.report.listing import Column, encode_column, list_rows
from somics.report.page import Report, render
from somics.report.shown import Shown

MAX_RULE_BYTES = 8_000_000


def classifier_page(shown: Shown, model: BaseEstimator) -> Report:
    findings, predictions = shown.findings, shown.assignments["prediction"]
    results: list[Column] = [("prediction", predictions.map(str, na_action="ignore"))]
    if "probability" in shown.assignments:
        results.append(("probability", shown.assignments["probability"]))
    _, listing = list_rows(shown, pd.factorize(predictions)[0], results)

    confusion, source = findings.tables.get("confusion"), "In cross-validation."
    if confusion is None and findings.labels is not None:
        confusion = pd.crosstab(findings.labels, findings.assignments["prediction"].to_numpy())
        source = "For the rows on this page. If the model was trained on them, this flatters it."
    validation = findings.tables.get("cross_validation")
    facts = [
        type(model).__name__,
        count_of(shown.total, "row"),
        count_of(model.n_features_in_, "feature"),
        f"{len(model.classes_):,} classes",
        *figures.model_facts(shown),
    ]
    rules = _rules(model, shown.notes) if isinstance(model, NeighborlySOM) else None
    return render(
        "classifier",
        ("classifier",),
        shown,
        facts,
        {"rows": listing, "rules": rules},
        cross_validation=figures.comparison_table(
            validation, None if validation is None else validation.index[0]
        ),
        confusion=figures.confusion_table(confusion, "Predicted", shown),
        confusion_hint=source,
    )


def _rules(model: NeighborlySOM, notes: list[str]) -> dict[str, Any]:
    rules = model.rules().sort_values("size", ascending=False, kind="stable")
    shown = rules[rules["rule"].str.len().cumsum() <= MAX_RULE_BYTES]
    if len(shown) < len(rules):
        notes.append(
            f"The page has the largest {len(shown):,} of {len(rules):,} rules; "
            "the model's rules() gives all."
        )
    columns = {
        "region": shown.index,
        "class": shown["class"].astype(str),
        "size": shown["size"],
        "purity": shown["dilution"],
        "rule": shown["rule"],
    }
    return {"count": len(shown), "columns": [encode_column(*item) for item in columns.items()]}
