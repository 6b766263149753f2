"""Quality figures and small tables, put into words for the templates."""

from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

import pandas as pd

from somics.metrics import matched_confusion
from somics.report.shown import Shown

MAX_CONFUSION_SIDE = 40

_AGREEMENT = "Agreement with the known classes"
_FIGURES = {
    "quantization_error": ("Quantization error", "Mean distance to the node; lower is better"),
    "topographic_error": ("Topographic error", "Share of rows whose two best nodes do not touch"),
    "unassigned": ("Unassigned rows", "Rows with too few values to be placed"),
    "purity": ("Purity", "Share of rows in the main class of their cluster"),
    "node_purity": ("Node purity", "Share of rows in the main class of their node"),
    "adjusted_rand": ("Adjusted Rand", f"{_AGREEMENT}: 0 is chance, 1 is full"),
    "rand": ("Rand", "Share of pairs on which classes and clusters agree"),
    "jaccard": ("Jaccard", f"{_AGREEMENT}, from 0 to 1"),
    "fowlkes_mallows": ("Fowlkes-Mallows", f"{_AGREEMENT}, from 0 to 1"),
    "beta": ("Beta", "Total over within-cluster scatter; higher is better"),
    "davies_bouldin": ("Davies-Bouldin", "Spread over separation; lower is better"),
    "dunn": ("Dunn", "Smallest gap over largest diameter; higher is better"),
    "accuracy": ("Accuracy", "Share of rows given their known class"),
    "false_negative": ("False negative", "Positives called negative, as a share of all rows"),
    "false_positive": ("False positive", "Negatives called positive, as a share of all rows"),
    "sensitivity": ("Sensitivity", "Share of the positive class that is found"),
    "specificity": ("Specificity", "Share of the negative class that is found"),
    "roc_auc": ("ROC AUC", "How well probabilities rank the rows: 0.5 is chance, 1 is perfect"),
    "average_precision": ("Average precision", "Chance is the share of the positive class"),
    "brier": ("Brier score", "Squared error of the probabilities; lower is better"),
    "binned_bases": ("Binned bases", "Share of the assembly that is in a bin"),
    "r2": ("R²", "Share of the variance that is explained"),
    "rmse": ("RMSE", "Root mean squared error, in the target's units"),
    "mae": ("Mean error", "Mean absolute error, in the target's units"),
    "balanced_accuracy": ("Balanced accuracy", "The mean of the classes' accuracies"),
}


def _name(key: object) -> str:
    words = str(key).replace("_", " ")
    return _FIGURES.get(str(key), (words[:1].upper() + words[1:],))[0]


def _text(value: Any) -> str:
    if pd.isna(value):
        return "\N{EN DASH}"
    if not isinstance(value, Real) or isinstance(value, bool):
        return str(value)
    size = abs(float(value))
    if isinstance(value, Integral) or 99.5 <= size < 1e9:
        return f"{value:,.0f}"
    return f"{value:.3f}" if size == 0 or 0.01 <= size <= 1 else f"{value:#.3g}"


def model_facts(shown: Shown) -> list[str]:
    """Say how the rows were compared."""
    if shown.findings.model is None or shown.estimator is None:
        return []
    metric = shown.estimator.get_params().get("metric")
    return [f"{str(metric).capitalize()} distance"] if metric else []


def quality_figures(quality: Mapping[str, Any]) -> list[tuple[str, str, str]]:
    """Return each figure's name, value and meaning."""
    return [
        (_name(key), _text(value), _FIGURES.get(key, ("", ""))[1])
        for key, value in quality.items()
        if isinstance(value, Real | str) and (key != "unassigned" or value)
    ]


def _table(
    table: pd.DataFrame, corner: str, header: list[str], shares: pd.DataFrame, current: object
) -> dict[str, Any]:
    percents = (100 * shares).round().astype(object).where(shares.notna(), None).to_numpy()
    cells = table.astype(object).map(_text).to_numpy()
    rows = [
        (str(name), list(zip(texts, row_percents, strict=True)))
        for name, texts, row_percents in zip(table.index, cells, percents, strict=True)
    ]
    return {"corner": corner, "header": header, "rows": rows, "current": current}


def comparison_table(table: pd.DataFrame | None, current: object) -> dict[str, Any] | None:
    """Lay out a table of alternatives, marking the `current` one. Accuracies get bars."""
    if table is None:
        return None
    shares = pd.DataFrame(float("nan"), table.index, table.columns)
    for name in table.columns.intersection(
        ["accuracy", "balanced_accuracy", "adjusted_rand", "strength"]
    ):
        shares[name] = table[name].clip(0, 1)
    header = [_name(name) for name in table.columns]
    return _table(table, _name(table.index.name or ""), header, shares, str(current))


def confusion_table(table: pd.DataFrame | None, across: str, shown: Shown) -> dict[str, Any] | None:
    """Lay out counts of known classes (down), each shaded by its share of the class."""
    if table is None:
        return None
    if max(table.shape) > MAX_CONFUSION_SIDE:
        size = " by ".join(map(str, table.shape))
        shown.notes.append(f"The confusion matrix, {size}, is too large to show.")
        return None
    shares = table.div(table.sum(axis=1).clip(lower=1), axis=0)
    corner = f"Known \N{DOWNWARDS ARROW} \N{EM SPACE}{across} \N{RIGHTWARDS ARROW}"
    return _table(table, corner, [str(name) for name in table.columns], shares, None)


def cluster_confusion(shown: Shown) -> dict[str, Any] | None:
    """Lay out the result's confusion matrix, or else that of the known classes, if any."""
    findings = shown.findings
    table, clusters = findings.tables.get("confusion"), findings.assignments["cluster"].to_numpy()
    if table is None and findings.labels is not None and findings.labels[clusters >= 0].count():
        table = matched_confusion(findings.labels, clusters)
    return confusion_table(table, "Cluster", shown)
