"""Profiles: of some rows, and of all modules. They follow the groups of a sample sheet."""

import math
import textwrap
from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from somics._text import count_of
from somics.data import TableLike
from somics.data.design import Design
from somics.plot.scales import INK, axes, literal
from somics.plot.source import Source, module_kind, module_names, shown_of, som_of
from somics.report import colors
from somics.report.listing import profile_features, profile_values, sample
from somics.report.shown import Shown
from somics.results.examine import winners_of
from somics.results.expression import By, design_of
from somics.results.findings import Findings

MAX_LINES = 200
MAX_TICKS = 25
MAX_MODULES = 60


def profiles(
    model: Source,
    X: TableLike | None = None,
    *,
    nodes: int | Sequence[int] | None = None,
    cluster: int | None = None,
    by: By = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw the profiles of the rows on some `nodes` of a map, or in one `cluster`, and their mean.

    A node is `row * columns + column`. At most 200 profiles are drawn, and the mean is of all.
    Of more than 600 features, the 60 most variable are shown. `by` is as in `modules`.

    Examples
    --------
    >>> ax = profiles(genes, cluster=0)
    """
    if (nodes is None) == (cluster is None):
        raise ValueError("give either nodes or cluster")
    shown = shown_of(model, X)
    if nodes is None:
        title, chosen = f"Cluster {cluster}", shown.assignments["cluster"].to_numpy() == cluster
    else:
        wanted = np.ravel(nodes)
        title = f"Node {wanted[0]}" if len(wanted) == 1 else count_of(len(wanted), "node")
        chosen = np.isin(winners_of(shown.assignments, som_of(model).lattice.columns), wanted)
    if not chosen.any():
        raise ValueError(f"{title}: no row of X is there")
    ax = axes(ax, (6, 3))
    _draw(ax, shown, np.flatnonzero(chosen), design_of(shown.findings, by))
    ax.set_title(f"{title} ({count_of(int(chosen.sum()), 'row')})")
    if ax.get_legend_handles_labels()[0]:
        ax.legend(frameon=False, fontsize="small")
    return ax


def modules(result: Findings, *, of: str | None = None, by: By = None) -> Figure:
    """Draw a panel for each cluster or spot, with its members' profiles and their mean.

    Parameters
    ----------
    result : Result of `map_table` or `cluster_table`
    of : "cluster" or "spot", optional
        By default the clusters, or the spots of a map that has none.
    by : str or list of str, optional
        The columns of the sample sheet whose groups the profiles follow; `[]` for each sample.
        By default the result's.

    Examples
    --------
    >>> figure = modules(genes)
    """
    from matplotlib import pyplot

    shown, design, kind = Shown(result), design_of(result, by), module_kind(result, of)
    names, numbers = module_names(result, kind), shown.assignments[kind].to_numpy()
    if not 0 < len(names) <= MAX_MODULES:
        raise ValueError(f"a figure holds 1 to {MAX_MODULES} {kind}s; there are {len(names):,}")
    across = min(len(names), max(3, math.ceil(math.sqrt(len(names)))))
    down = math.ceil(len(names) / across)
    figure = pyplot.figure(figsize=(2.7 * across + 0.4, 2 * down + 0.8), layout="constrained")
    for place, (number, name) in enumerate(names.items()):
        ax = figure.add_subplot(down, across, place + 1)
        _draw(ax, shown, np.flatnonzero(numbers == number), design)
        size = np.count_nonzero(result.assignments[kind] == number)
        ax.set_title(literal(textwrap.fill(f"{name} (n\xa0=\xa0{size:,})", 36)), size="small")
        if place % across:
            ax.set_ylabel("")
        if place + across < len(names):
            ax.set(xlabel="", xticklabels=[])
    if lines := figure.axes[0].get_legend_handles_labels()[0]:
        figure.legend(handles=lines, loc="outside upper center", ncols=6, frameon=False)
    return figure


def _draw(ax: Axes, shown: Shown, rows: np.ndarray, design: Design) -> None:
    features = np.arange(len(shown.features)) if design.columns else profile_features(shown)
    if not design.columns:
        design = Design.of_samples([shown.captions[feature] for feature in features])
    values, unit = profile_values(shown, rows, features)
    levels, groups = design.means(values), design.groups.reset_index(drop=True)
    count = groups["series"].nunique()
    lines = levels[sample(np.zeros(len(levels), int), MAX_LINES // count)]
    mean, opacity = pd.DataFrame(levels).mean().to_numpy(), 1.5 / np.sqrt(max(len(lines), 1))
    series = groups.groupby("series", sort=False)
    for (name, members), color in zip(series, colors.SERIES, strict=False):
        x, at = members["x"].to_numpy(), members.index
        ax.plot(x, lines[:, at].T, color=color, linewidth=0.5, alpha=min(0.7, opacity / count))
        ink, label = (color, literal(str(name))) if count > 1 else (INK, "")
        marker = "." if design.columns else ""
        ax.plot(x, mean[at], linewidth=1.6, marker=marker, zorder=3, color=ink, label=label)

    ticks = groups.drop_duplicates("x").sort_values("x")
    # Of ticks that crowd, as early times do, the first stands for the others.
    slots = (ticks["x"] - ticks["x"].min()) * MAX_TICKS // (np.ptp(ticks["x"]) + 1e-9)
    ticks = ticks[~slots.duplicated()] if len(ticks) > MAX_TICKS or design.columns else ticks
    labels = [literal(tick) for tick in ticks["tick"]]
    ax.set_xticks(ticks["x"], labels)
    if sum(map(len, labels)) > 24:
        ax.tick_params("x", labelrotation=45)
        for text in ax.get_xticklabels():
            text.set(ha="right", rotation_mode="anchor")
    ax.tick_params(labelsize="x-small")
    ax.set(xlabel=literal(design.axis), ylabel=unit)
    ax.margins(x=0.03)
    ax.spines[["top", "right"]].set_visible(False)
