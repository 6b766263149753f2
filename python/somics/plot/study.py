"""Figures of a study of cells. Each takes the Result of a map of cytometry data."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from somics._text import quoted
from somics.plot.scales import INK, add_color_bar, add_legend, axes, literal, paint
from somics.plot.source import som_of
from somics.report import colors, tree
from somics.report.study import BINS, StudyViews, effect_scale
from somics.results.findings import Findings
from somics.results.significance import SIGNIFICANT_FDR


def populations(result: Findings, *, ax: Axes | None = None) -> Axes:
    """Draw each cluster's marker medians, each on the marker's own range, with its share of cells.

    Examples
    --------
    >>> ax = populations(cells)
    """
    study = StudyViews(result)
    shares = study.sizes / study.sizes.sum()
    labels = [f"{name} ({100 * x:.3g}%)" for name, x in zip(study.labels, shares, strict=True)]
    scale = colors.Scale(colors.SEQUENTIAL)
    ax = _matrix(ax, study, paint(study.heat, scale), labels, study.markers)
    if study.state_markers:
        ax.axvline(len(study.markers) - len(study.state_markers) - 0.5, color="white", linewidth=4)
    add_color_bar(ax, scale, (1.03, 0.15, 0.025, 0.7), "Median, within the marker's range")
    return ax


def distributions(
    result: Findings, markers: Sequence[str] | None = None, *, ax: Axes | None = None
) -> Axes:
    """Draw the distribution of each of the `markers` in each cluster; by default, of the lineage's.

    Heights are the square roots of counts, so that a small peak shows beside a tall one.

    Examples
    --------
    >>> ax = distributions(cells, ["CD3", "CD4"])
    """
    study = StudyViews(result)
    lineage = [name for name in study.markers if name not in study.state_markers]
    names = [
        _marker(study, name)
        for name in ([markers] if isinstance(markers, str) else markers or lineage)
    ]
    ax = axes(ax, (2 + 0.75 * len(names), 1.2 + 0.3 * len(study.labels)))
    for column, name in enumerate(names):
        heights, across = np.sqrt(study.histograms(name)), column + np.linspace(-0.45, 0.45, BINS)
        heights *= 0.9 / np.maximum(heights.max(axis=1, keepdims=True), 1)
        for row, cluster in enumerate(study.order):
            outline, color = row + 0.4 - heights[cluster], study.colors[cluster]
            ax.fill_between(across, row + 0.4, outline, facecolor=color, edgecolor=INK, lw=0.4)
    ax.set(xlim=(-0.5, len(names) - 0.5), ylim=(len(study.labels) - 0.5, -0.6))
    _label(ax, study, study.labels, names)
    return ax


def scatter(result: Findings, x: str, y: str, *, ax: Axes | None = None) -> Axes:
    """Draw two markers of a sample of the cells, by cluster. Rare clusters get more points.

    Examples
    --------
    >>> ax = scatter(cells, "CD3", "CD4")
    """
    study = StudyViews(result)
    x, y = _marker(study, x), _marker(study, y)
    points, clusters = study.events.iloc[study.points], study.event_clusters[study.points]
    ax = axes(ax, (6.5, 4.5))
    ax.scatter(points[x], points[y], 3, np.array(study.colors)[clusters], lw=0, rasterized=True)
    ax.set(xlabel=literal(x), ylabel=literal(y), xlim=study.limits.loc[x], ylim=study.limits.loc[y])
    ax.spines[["top", "right"]].set_visible(False)
    return _with_legend(ax, study)


def spanning_tree(result: Findings, *, ax: Axes | None = None) -> Axes:
    """Draw the minimum spanning tree of the map's nodes, by cluster, with areas by their cells.

    Examples
    --------
    >>> ax = spanning_tree(cells)
    """
    study, som = StudyViews(result), som_of(result)
    nodes, places, parents = tree.spanning_tree(som)
    ax = axes(ax, (7.5, 5))
    edges = list(np.stack([places, places[parents]], axis=1))
    ax.add_collection(LineCollection(edges, colors=colors.OTHER_COLOR, lw=0.5, zorder=0))
    areas = np.maximum(80 * som.hits_.ravel()[nodes] / som.hits_.max(), 6)
    fills = np.array(study.colors)[som.node_clusters_.ravel()[nodes]]
    ax.scatter(places[:, 0], places[:, 1], areas, fills, edgecolors="white", lw=0.3)
    ax.set_axis_off()
    return _with_legend(ax, study)


def abundance(result: Findings, by: str | None = None, *, ax: Axes | None = None) -> Axes:
    """Draw each sample's share of cells in each cluster, with the samples grouped by a column.

    By default that is the column that was compared, or the sample sheet's first of conditions.

    Examples
    --------
    >>> ax = abundance(cells, by="condition")
    """
    study = StudyViews(result)
    if by is not None and by not in result.annotations:
        raise ValueError(f"`by={by}` is no annotation; there are {quoted(result.annotations)}")
    groups = next(iter(study.conditions.values()), None) if by is None else study.condition(by)
    labels = [str(name) for name in study.samples]
    codes = np.zeros(len(labels), np.intp)
    if groups is not None:
        codes = colors.categories(groups)[0]
        labels = [f"{name} ({group})" for name, group in groups.items()]
    places = np.argsort(codes, kind="stable").argsort() + 0.7 * codes
    shares = 100 * study.shares.to_numpy()[:, study.order]
    ax = axes(ax, (9, max(1 + 0.22 * len(labels), 0.22 * len(study.labels))))
    for cluster, share, end in zip(study.order, shares.T, shares.cumsum(axis=1).T, strict=True):
        ax.barh(places, share, 0.9, end - share, color=study.colors[cluster])
    ax.set_yticks(places, list(map(literal, labels)), size="small")
    ax.set(
        xlabel="Share of cells (%)", xlim=(0, 100), ylim=(places.max() + 0.6, places.min() - 0.6)
    )
    ax.spines[:].set_visible(False)
    return _with_legend(ax, study)


def differences(result: Findings, condition: str | None = None, *, ax: Axes | None = None) -> Axes:
    """Draw the effects that `Result.compare` found, with a dot where the FDR is at most 0.05.

    Of several conditions that were compared with the reference, the default is the first.

    Examples
    --------
    >>> ax = differences(cells.compare("condition", paired="donor"))
    """
    study = StudyViews(result)
    if not (found := study.effects()):
        raise ValueError("this result holds no comparison; call `compare` first")
    reference = result.summary["comparison"]["reference"]
    title = next(iter(found)) if condition is None else f"{condition} against {reference}"
    if title not in found:
        raise ValueError(f"`condition={condition}` was not compared; there are {quoted(found)}")
    effects, fdrs = found[title]
    codes, scale = effect_scale(effects)
    ax = _matrix(ax, study, paint(codes, scale), study.labels, effects.columns.tolist())
    rows, columns = np.nonzero(fdrs.to_numpy()[study.order] <= SIGNIFICANT_FDR)
    ax.scatter(columns, rows, 14, INK, edgecolors="white", lw=0.5)
    ax.set_title(literal(title))
    add_color_bar(ax, scale, (1.03, 0.15, 0.025, 0.7), "Change in log2 share, or in median")
    return ax


def _marker(study: StudyViews, name: str) -> str:
    if name not in study.markers:
        raise ValueError(f"{name!r} is no marker; there are {', '.join(study.markers)}")
    return name


def _matrix(
    ax: Axes | None, study: StudyViews, image: np.ndarray, rows: list[str], columns: list[str]
) -> Axes:
    ax = axes(ax, (3.5 + 0.26 * len(columns), 1.8 + 0.26 * len(rows)))
    ax.imshow(image[study.order], aspect="auto", interpolation="nearest")
    _label(ax, study, rows, columns)
    return ax


def _label(ax: Axes, study: StudyViews, rows: list[str], columns: list[str]) -> None:
    ax.set_xticks(range(len(columns)), list(map(literal, columns)), rotation=90, size="small")
    ax.set_yticks(range(len(rows)), [literal(rows[row]) for row in study.order], size="small")
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)


def _with_legend(ax: Axes, study: StudyViews) -> Axes:
    if len(study.labels) <= len(colors.CLUSTERS):  # beyond that, colours repeat
        add_legend(ax, colors.Scale(study.colors, study.labels), np.zeros(0, np.uint8))
    return ax
