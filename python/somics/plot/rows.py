"""Figures of the rows themselves: their profiles, and the heat map of a clustering."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from somics._options import check_integer
from somics._text import count_of
from somics.data import TableLike
from somics.plot.scales import INK, add_color_bar, add_legend, axes, literal, paint
from somics.plot.source import Source, shown_of, som_of
from somics.report import colors
from somics.report import heatmap as heat
from somics.report.listing import profile_features, sample
from somics.results.examine import winners_of

MAX_LINES = 200
MAX_TICKS = 25


def profiles(
    model: Source,
    X: TableLike | None = None,
    *,
    nodes: int | Sequence[int] | None = None,
    cluster: int | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw the profiles of the rows on some `nodes` of a map, or in one `cluster`, and their mean.

    A node is `row * columns + column`. At most 200 profiles are drawn, and the mean is of all.
    Of more than 600 features, the 60 most variable are shown.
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
    features = profile_features(shown)
    values = shown.values[np.ix_(chosen, features)]
    lines = values[sample(np.zeros(len(values), int), MAX_LINES)]

    ax = axes(ax, (6, 3))
    ax.plot(lines.T, color="#4b8bbf", linewidth=0.6, alpha=min(0.7, 1.5 / np.sqrt(len(lines))))
    ax.plot(pd.DataFrame(values).mean().to_numpy(), color=INK, linewidth=1.5)
    ticks = range(0, len(features), -(-len(features) // MAX_TICKS))
    names = [literal(shown.features[features[tick]]) for tick in ticks]
    ax.set_xticks(ticks, names, rotation=45, rotation_mode="anchor", ha="right", size="small")
    ax.set_title(f"{title} ({count_of(len(values), 'row')})")
    ax.margins(x=0.01)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def heatmap(
    model: Source,
    X: TableLike | None = None,
    *,
    labels: ArrayLike | None = None,
    n_features: int = 40,
    ax: Axes | None = None,
) -> Axes:
    """Draw the rows as columns, by cluster, over the z-scores of the features that mark clusters.

    For a `GranularSOM` these are the `n_features` that its clusters depend on most; for a map,
    those whose mean in a cluster lies farthest from the overall mean. `labels` adds a strip of
    the known classes. Of more than 1,500 rows, an even sample is drawn.
    """
    clustered = heat.Clustered.of(shown_of(model, X))
    shown = clustered.shown
    features = clustered.heat_features(check_integer("n_features", n_features, 1))
    order = clustered.heat_order(np.arange(len(shown.names)))
    groups = clustered.clusters[order]
    strips = [("Cluster", colors.cluster_codes(groups), colors.cluster_scale(groups.max() + 1))]
    known = shown.known(labels)
    if known is not None:
        numbers, levels = colors.categories(known)
        strips.append(
            ("Class", colors.category_codes(numbers[order]), colors.category_scale(levels))
        )

    ax = axes(ax, (7.5, 1.2 + 0.13 * max(len(features), 15)))
    lines = [paint(codes, scale)[None] for _, codes, scale in strips]
    image = np.vstack([*lines, paint(clustered.heat_codes(order, features), heat.SCALE)])
    ax.imshow(image, aspect="auto", interpolation="none")
    starts = np.flatnonzero(np.diff(groups, prepend=-1))
    ax.vlines(starts[1:] - 0.5, -0.5, len(image) - 0.5, color="white", linewidth=2)
    ax.hlines(np.arange(len(strips)) + 0.5, -0.5, len(order) - 0.5, color="white", linewidth=1.5)
    names = [name for name, _, _ in strips] + [literal(shown.features[f]) for f in features]
    ax.set_yticks(range(len(image)), names, size="x-small")
    ax.set_xticks((starts + np.r_[starts[1:], len(order)] - 1) / 2, map(str, groups[starts]))
    ax.tick_params(length=0, labeltop=True, labelbottom=False)
    ax.spines[:].set_visible(False)
    add_color_bar(ax, heat.SCALE, (1.03, 0, 0.025, 0.3), "z-score")
    if known is not None:
        add_legend(ax, strips[1][2], strips[1][1])
    return ax
