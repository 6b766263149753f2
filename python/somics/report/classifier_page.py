"""The page of a classifier."""

from typing import Any

import pandas as pd

from somics.report import figures
from somics.report.figures import count_of
from somics.report.listing import Column, encode_column, list_rows
from somics.report.page import Report, render
from somics.report.subject import Context, Subject

MAX_RULE_BYTES = 8_000_000


def classifier_page(subject: Subject, context: Context) -> Report:
    model = subject.estimator
    predictions = pd.Series(model.predict(subject.prepared))
    results: list[Column] = [("prediction", predictions.astype(str))]
    if hasattr(model, "predict_proba"):
        results.append(("probability", model.predict_proba(subject.prepared).max(axis=1)))
    _, listing = list_rows(subject.names, pd.factorize(predictions)[0], results, context)

    confusion, source = context.tables.get("confusion"), "In cross-validation."
    if confusion is None and context.labels is not None:
        confusion = pd.crosstab(context.labels, predictions)
        source = "For the rows on this page. If the model was trained on them, this flatters it."
    validation = context.tables.get("cross_validation")
    rows, features = subject.values.shape
    facts = [type(model).__name__, count_of(rows, "row"), count_of(features, "feature")]
    facts.append(f"{len(model.classes_):,} classes")
    return render(
        "classifier",
        context,
        [*facts, *figures.subject_facts(subject)],
        {"rows": listing, "rules": _rules(model, context) if hasattr(model, "rules") else None},
        cross_validation=figures.comparison_table(
            validation, None if validation is None else validation.index[0]
        ),
        confusion=figures.confusion_table(confusion, "Predicted", context),
        confusion_hint=source,
        figures=figures.quality_figures(context.quality or {}),
    )


def _rules(model: Any, context: Context) -> dict[str, Any]:
    rules = model.rules().sort_values("size", ascending=False, kind="stable")
    shown = rules[rules["rule"].str.len().cumsum() <= MAX_RULE_BYTES]
    if len(shown) < len(rules):
        context.notes.append(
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
