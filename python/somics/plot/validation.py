"""Figures of a cross-validation, from the Result of `somics.train`."""

from matplotlib.axes import Axes

from somics._options import check_integer
from somics.plot.scales import INK, axes, literal
from somics.report import charts
from somics.report.colors import CLUSTERS, OTHER_COLOR
from somics.results.findings import Findings

_STYLES = {"line": "-", "dots": ".", "both": "o-"}


def roc(result: Findings, *, ax: Axes | None = None) -> Axes:
    """Draw the cross-validated ROC curve of the positive class, or of the 12 largest classes.

    Examples
    --------
    >>> ax = roc(classifier)
    """
    return _draw(charts.roc_chart(_checked(result)), ax)


def calibration(result: Findings, *, ax: Axes | None = None) -> Axes:
    """Draw how often a class occurs against its cross-validated probability, in up to 10 bins.

    Examples
    --------
    >>> ax = calibration(classifier)
    """
    return _draw(charts.calibration_chart(_checked(result)), ax)


def predicted(result: Findings, *, ax: Axes | None = None) -> Axes:
    """Draw the cross-validated predictions of a target against its values, for up to 3,000 rows.

    Examples
    --------
    >>> ax = predicted(regressor)
    """
    return _draw(charts.predicted_chart(_checked(result)), ax)


def importance(result: Findings, *, top: int = charts.MAX_FEATURES, ax: Axes | None = None) -> Axes:
    """Draw the `top` features by their importance on held-out rows, with its spread over folds.

    Examples
    --------
    >>> ax = importance(classifier, top=3)
    """
    table, unit = charts.leading_features(_checked(result), check_integer("top", top, 1))
    ax, places = axes(ax, (5.5, 1 + len(table) / 4.5)), range(len(table))
    spread = {"ecolor": INK, "linewidth": 0.8}
    ax.barh(
        places, table["importance"], xerr=table["importance_sd"], color=CLUSTERS[0], error_kw=spread
    )
    ax.set_yticks(places, [literal(str(name)) for name in table.index], size="small")
    ax.set(title="Importance", xlabel=unit, ylim=(len(table) - 0.4, -0.6))
    ax.locator_params(axis="x", nbins=5)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def _checked(result: object) -> Findings:
    if not isinstance(result, Findings):
        raise ValueError(f"this figure needs the Result of `train`; got {type(result).__name__}")
    return result


def _draw(chart: charts.Chart, ax: Axes | None) -> Axes:
    ax, alpha = axes(ax, (4.2, 4.2)), 0.5 if chart.style == "dots" else 1
    ax.plot(chart.limits, chart.limits, "--", color=OTHER_COLOR, linewidth=0.8)
    lines = [
        ax.plot(s.x, s.y, _STYLES[chart.style], color=s.color, ms=4, alpha=alpha, clip_on=False)[0]
        for s in chart.series
    ]
    labels = [literal(series.label) for series in chart.series]
    ax.legend(lines, labels, loc="lower right", frameon=False, fontsize="small")
    ax.set(title=chart.title, xlabel=chart.x_label, ylabel=chart.y_label)
    ax.set(xlim=chart.limits, ylim=chart.limits, aspect="equal")
    ax.spines[["top", "right"]].set_visible(False)
    return ax
