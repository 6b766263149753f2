"""The part of a page that shows a cross-validation: its table, its charts and the importances."""

from typing import Any

import numpy as np
import pandas as pd

from somics.evaluation.table import with_spread
from somics.report import figures
from somics.report.charts import Chart, charts_of, leading_features
from somics.report.page import Section
from somics.results.findings import Findings

_SIDE = 300  # of a chart, in the units of its SVG


def validation_section(findings: Findings) -> Section:
    """Lay out as much of a cross-validation as the findings hold."""
    parts: dict[str, Any] = {"hint": _hint(findings.summary.get("cross_validation", {}))}
    if (scores := findings.tables.get("cross_validation")) is not None:
        parts["scores"] = figures.comparison_table(with_spread(scores), scores.index[0])
    parts["charts"] = [(chart, *_drawn(chart)) for chart in charts_of(findings)]
    if "importance" in findings.tables:
        table, parts["unit"] = leading_features(findings)
        rises: pd.Series[float] = table["importance"]
        percents = (100 * rises.clip(lower=0) / max(rises.max(), 1e-12)).round(1)
        parts["importance"] = list(
            zip(table.index, percents, rises.map("{:.4f}".format), strict=True)
        )
    return Section("validation", parts=parts)


def _hint(validation: dict[str, Any]) -> str:
    hint = "Each model is scored on rows that it was not trained on."
    if "folds" in validation:
        hint += f" In brackets, the standard deviation over {validation['folds']:,} folds."
    if validation.get("positive") is not None:
        hint += f" The positive class is {validation['positive']}."
    if "baseline_rows" in validation:
        hint += f" The baselines learnt from a sample of {validation['baseline_rows']:,} rows."
    return hint


def _drawn(chart: Chart) -> tuple[list[tuple[float, str]], list[tuple[str, str, str]]]:
    """Return the place and text of each tick, and each series' colour, line and dots as paths."""
    from matplotlib.ticker import MaxNLocator  # slow to load, and no other page needs it

    low, high = chart.limits

    def place(values: np.ndarray) -> np.ndarray:
        return np.asarray(np.round(_SIDE * (values - low) / (high - low), 1))

    ticks = np.array([t for t in MaxNLocator(5).tick_values(low, high) if low <= t <= high])
    paths = []
    for series in chart.series:
        across, up = place(series.x), place(series.y)
        points = [f"{x:g} {_SIDE - y:.1f}" for x, y in zip(across, up, strict=True)]
        paths.append((series.color, "M" + "L".join(points), "".join(f"M{p}h0" for p in points)))
    return [(at, f"{tick:g}") for at, tick in zip(place(ticks), ticks, strict=True)], paths
