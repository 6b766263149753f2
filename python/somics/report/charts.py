"""The charts of a cross-validation, as numbers, for the viewer and for `somics.plot` alike."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from sklearn.calibration import calibration_curve
from sklearn.metrics import auc, roc_curve

from somics.report.colors import CLUSTERS
from somics.results.findings import Findings

MAX_CLASSES, MAX_POINTS, MAX_FEATURES = 12, 3000, 15


class Series(NamedTuple):
    label: str
    color: str
    x: np.ndarray
    y: np.ndarray


@dataclass(frozen=True)
class Chart:
    """Some series in a square, both of whose axes run between the `limits`, with its diagonal."""

    title: str
    hint: str
    x_label: str
    y_label: str
    style: Literal["line", "dots", "both"]
    series: list[Series]
    limits: tuple[float, float] = (0, 1)


def roc_chart(findings: Findings) -> Chart:
    """Return the ROC curve of the positive class, or of each class against the rest."""
    series = []
    for name, color, present, probabilities in _classes(findings):
        x, y, _ = roc_curve(present, probabilities)
        kept = _thinned(len(x), MAX_POINTS // 6)
        series.append(Series(f"{name} (AUC {auc(x, y):.3f})", color, x[kept], y[kept]))
    hint = "What each threshold finds, and at what cost. Guessing is the diagonal."
    return Chart("ROC curve", hint, "False positive rate", "True positive rate", "line", series)


def calibration_chart(findings: Findings) -> Chart:
    """Return how often a class occurred, among rows that were given like probabilities of it."""
    series = []
    for name, color, present, probabilities in _classes(findings):
        bins = int(np.clip(len(present) // 30, 3, 10))
        y, x = calibration_curve(present, probabilities, n_bins=bins, strategy="quantile")
        series.append(Series(name, color, x, y))
    hint = "Each point is an equal share of the rows. On the diagonal, probabilities come true."
    return Chart("Calibration", hint, "Predicted probability", "Observed share", "both", series)


def predicted_chart(findings: Findings) -> Chart:
    """Return the cross-validated predictions of a number, against the known values."""
    if not {"target", "cross_validated"} <= set(findings.assignments):
        raise ValueError("this figure needs the Result of `train` with a `target`")
    pairs = findings.assignments[["target", "cross_validated"]].dropna().sort_values("target")
    x, y = pairs.to_numpy(float)[_thinned(len(pairs), MAX_POINTS)].T
    label = "R² {r2:.3f}, RMSE {rmse:.3g}".format_map(findings.quality)
    low, high = min(x.min(), y.min()), max(x.max(), y.max())
    limits = low - (high - low) / 25, high + (high - low) / 25
    hint = "Each row, as predicted by a model that had not seen it."
    if len(x) < len(pairs):
        hint += f" A sample of {len(x):,} is drawn."
    series = [Series(label, CLUSTERS[0], x, y)]
    return Chart(
        "Predicted against observed", hint, "Observed", "Predicted", "dots", series, limits
    )


def charts_of(findings: Findings) -> list[Chart]:
    """Return the charts that a result has the data for."""
    if "cross_validated" not in findings.assignments:
        return []
    if "target" in findings.assignments:
        return [predicted_chart(findings)]
    return [roc_chart(findings), calibration_chart(findings)]


def leading_features(findings: Findings, count: int = MAX_FEATURES) -> tuple[pd.DataFrame, str]:
    """Return the first lines of the table `importance`, and what its numbers are."""
    if "importance" not in findings.tables:
        raise ValueError("this figure needs the Result of `train`")
    unit = "Fall in R²" if "target" in findings.assignments else "Rise in Brier score"
    return findings.tables["importance"].head(count), f"{unit} when the feature is shuffled"


def _classes(findings: Findings) -> Iterator[tuple[str, str, np.ndarray, np.ndarray]]:
    """Yield the name, colour, presence and probability of the positive class, or of the largest."""
    if not {"label", "cross_validated"} <= set(findings.assignments):
        raise ValueError("this figure needs the Result of `train` with `labels`")
    rows = findings.assignments.dropna(subset=["label", "cross_validated"])
    labels, positive = rows["label"].astype(str), findings.summary["cross_validation"]["positive"]
    names = sorted(labels.value_counts().index[:MAX_CLASSES]) if positive is None else [positive]
    for name, color in zip(map(str, names), CLUSTERS, strict=False):
        if 0 < (present := (labels == name).to_numpy()).sum() < len(present):
            yield name, color, present, rows[f"cross_validated_{name}"].to_numpy().clip(0, 1)


def _thinned(count: int, most: int) -> np.ndarray:
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)
