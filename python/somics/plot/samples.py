"""Figures of clusters of samples: their projection, and how well they hold."""

import numpy as np
from matplotlib.axes import Axes

from somics.data import TableLike
from somics.data.table import as_text
from somics.plot.rows import MAX_NAMES, chosen_tracks, name_rows
from somics.plot.scales import INK, add_color_bar, add_legend, axes, literal, paint
from somics.plot.source import Source, shown_of
from somics.report.heatmap import CONSENSUS_SCALE, Clustered
from somics.report.projection import project
from somics.report.tracks import cluster_track
from somics.results.findings import Findings

MAX_NAMED_POINTS = 16


def projection(
    model: Source, X: TableLike | None = None, *, color: str | None = None, ax: Axes | None = None
) -> Axes:
    """Draw the rows on their first two principal components, after the model's steps.

    `color` names an annotation, such as a column of the sample sheet; by default the points have
    the colours of their clusters. Up to 16 are named, and of more than 3,000 a sample is drawn.

    Examples
    --------
    >>> ax = projection(tumours, color="subtype")
    """
    clustered = Clustered(shown_of(model, X))
    shown = clustered.shown
    rows, scores, shares, _ = project(shown, np.arange(len(shown.names)))
    track = (
        cluster_track(clustered.clusters, clustered.count)
        if color is None
        else chosen_tracks(shown, [color])[0]
    )

    ax = axes(ax, (5.5, 4))
    size = np.clip(3000 / max(len(rows), 1), 4, 45)
    fills = paint(track.codes[rows], track.scale)
    ax.scatter(scores[0], scores[1], s=size, c=fills, edgecolors=INK, linewidths=size / 120)
    if len(rows) <= MAX_NAMED_POINTS:
        for name, point in zip(as_text(shown.names[rows]), scores.T, strict=True):
            ax.annotate(literal(name), point, (5, 3), textcoords="offset points", size="x-small")
        ax.margins(0.15)
    first, second = (f"PC {n} ({share:.0%} of the variance)" for n, share in enumerate(shares, 1))
    ax.set(xlabel=first, ylabel=second, title=literal(color or ""))
    ax.spines[["top", "right"]].set_visible(False)
    add_legend(ax, track.scale, track.codes[rows])
    return ax


def consensus(result: Findings, *, ax: Axes | None = None) -> Axes:
    """Draw how often each two rows share a cluster in resamples, with the rows by cluster.

    `cluster_table` measures that for up to 400 rows; of more, on a sample and if it chose `k`.

    Examples
    --------
    >>> ax = consensus(tumours)
    """
    clustered = Clustered(shown_of(result, None))
    if (found := clustered.consensus()) is None:
        raise ValueError(
            "this result has no consensus; `somics.granular.consensus_matrix` makes one"
        )
    rows, codes = found
    track = cluster_track(clustered.clusters[rows], clustered.count)

    ax = axes(ax, (6.5, 5.5))
    ax.imshow(paint(codes, CONSENSUS_SCALE), interpolation="none")
    strip = ax.inset_axes((0, 1.01, 1, 0.03))
    strip.imshow(paint(track.codes, track.scale)[None], aspect="auto", interpolation="none")
    strip.set_axis_off()
    for axis in (ax.xaxis, ax.yaxis):
        name_rows(axis, clustered.shown.names[rows], MAX_NAMES // 2)
    ax.spines[:].set_visible(False)
    add_color_bar(ax, CONSENSUS_SCALE, (1.04, 0, 0.025, 0.35), "Share of resamples together")
    add_legend(ax, track.scale, track.codes)
    return ax


def stability(result: Findings, *, ax: Axes | None = None) -> Axes:
    """Draw the evidence for each number of clusters; see `somics.granular.choose_count`.

    Examples
    --------
    >>> ax = stability(tumours)
    """
    table = result.tables.get("counts")
    if table is None or "null_stability" not in table:
        raise ValueError('this result compared no counts by consensus; run it with `k="auto"`')
    ax = axes(ax, (5, 3.2))
    ax.plot(table["stability"], "o-", color="#24619c", label="Stability")
    ax.plot(table["null_stability"], "o--", color="#8a94a3", label="Stability without clusters")
    ax.plot(table["score"], "o-", color="#d55e00", label="Score")
    ax.plot(table["score"][~table["sound"]], "o", color="#d55e00", mfc="white", label="Not sound")
    if (chosen := result.assignments["cluster"].max() + 1) in table.index:
        ax.axvspan(chosen - 0.2, chosen + 0.2, color="#e8f0f8", zorder=0)
    ax.set_xlabel("Clusters")
    ax.locator_params(axis="x", integer=True)
    ax.legend(frameon=False, fontsize="small", loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
    ax.spines[["top", "right"]].set_visible(False)
    return ax
