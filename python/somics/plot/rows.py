"""The heat map of a clustering, with its tracks."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis, XAxis
from matplotlib.patches import Patch
from numpy.typing import ArrayLike

from somics._options import check_integer
from somics._text import quoted
from somics.data import TableLike
from somics.data.table import as_text
from somics.plot.scales import INK, add_color_bar, axes, literal, paint
from somics.plot.source import Source, shown_of
from somics.report import colors
from somics.report.heatmap import Z_SCALE, Clustered
from somics.report.shown import Shown
from somics.report.tracks import Track, annotation_tracks, cluster_track, track_of

MAX_NAMES = 100
TRACKS = 5


def heatmap(
    model: Source,
    X: TableLike | None = None,
    *,
    labels: ArrayLike | None = None,
    tracks: Sequence[str] | None = None,
    n_features: int = 40,
    ax: Axes | None = None,
) -> Axes:
    """Draw the rows as columns, by cluster, over the z-scores of the features that mark clusters.

    These are the best `n_features` of a result's markers; for a map without any, those whose mean
    in a cluster lies farthest from the overall mean. `tracks` names the annotations to draw as
    strips: by default the known classes, which `labels` can give, and those that go with the
    clusters most, five in all. Up to 100 rows are named; of over 1,500, an even sample is drawn.

    Examples
    --------
    >>> ax = heatmap(tumours, n_features=20)
    """
    clustered = Clustered(shown_of(model, X))
    shown = clustered.shown
    features = clustered.heat_features(check_integer("n_features", n_features, 1))
    order = clustered.heat_order(np.arange(len(shown.names)))
    groups = clustered.clusters[order]
    known = [] if labels is None else [track_of("Class", shown.part_of(labels), classes=True)]
    annotated = [track.of_rows(order) for track in (*known, *chosen_tracks(shown, tracks))]
    strips = [cluster_track(groups, clustered.count), *annotated]

    height = 1.8 + 0.13 * max(len(features) + len(strips), 15)
    ax = axes(ax, (max(8, 3.5 + 0.08 * min(len(order), MAX_NAMES)), height))
    lines = [paint(strip.codes, strip.scale)[None] for strip in strips]
    image = np.vstack([*lines, paint(clustered.heat_codes(order, features), Z_SCALE)])
    ax.imshow(image, aspect="auto", interpolation="none")
    starts = np.flatnonzero(np.diff(groups, prepend=-1))
    ax.vlines(starts[1:] - 0.5, -0.5, len(image) - 0.5, color="white", linewidth=2)
    ax.hlines(np.arange(len(strips)) + 0.5, -0.5, len(order) - 0.5, color="white", linewidth=1.5)
    names = [*(strip.title for strip in strips), *clustered.values.columns[features]]
    ax.set_yticks(range(len(image)), map(literal, names), size="x-small")
    name_rows(ax.xaxis, shown.names[order])
    for middle, group in zip(
        (starts + np.r_[starts[1:], len(order)] - 1) / 2, groups[starts], strict=True
    ):
        ax.text(middle, -0.8, str(group), ha="center", va="bottom")
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    add_color_bar(ax, Z_SCALE, (1.03, 0, 0.02, 0.15), "z-score")
    _explain(ax, annotated, lines=int(4.2 * height))
    return ax


def chosen_tracks(shown: Shown, names: Sequence[str] | None) -> list[Track]:
    """Return the tracks of some annotations, or else the first few that make groups."""
    tracks = {track.title: track for track in annotation_tracks(shown)}
    if names is None:
        return [track for track in tracks.values() if track.informative][:TRACKS]
    wanted = [names] if isinstance(names, str) else names
    if unknown := [name for name in wanted if name not in tracks]:
        raise ValueError(
            f"there is no annotation {quoted(unknown)}; there are {quoted(tracks) or 'none'}"
        )
    return [tracks[name] for name in wanted]


def name_rows(axis: Axis, names: pd.Index, most: int = MAX_NAMES) -> None:
    """Write the rows' names along an axis, if they are few enough to be read."""
    texts = [literal(name) for name in as_text(names)] if len(names) <= most else []
    size = np.clip(330 / max(len(texts), 1), 3.5, 7)
    axis.set_ticks(range(len(texts)), texts, size=size, rotation=90 * isinstance(axis, XAxis))
    axis.set_tick_params(length=0)


def _explain(ax: Axes, tracks: list[Track], lines: int) -> None:
    """Give the tracks one legend, with a heading for each, in columns of so many lines."""
    entries: list[tuple[str, str]] = []
    for track in tracks:
        scale = track.scale
        ends = [(f"{scale.low:,.4g}", scale.colors[0]), (f"{scale.high:,.4g}", scale.colors[-1])]
        levels = ends if scale.labels is None else zip(scale.labels, scale.colors, strict=True)
        entries += [(track.title, "none"), *levels]
        if (track.codes == colors.NO_VALUE).any():
            entries.append((colors.NO_VALUE_LABEL, colors.NO_VALUE_COLOR))
    if not entries:
        return
    legend = ax.legend(
        [
            Patch(facecolor=color, edgecolor=INK, linewidth=0.3 * (color != "none"))
            for _, color in entries
        ],
        [literal(text) for text, _ in entries],
        loc="upper left",
        bbox_to_anchor=(1, 1),
        ncols=-(-len(entries) // lines),
        frameon=False,
        fontsize="x-small",
        handlelength=1,
        labelspacing=0.3,
    )
    for text, (_, color) in zip(legend.get_texts(), entries, strict=True):
        text.set_fontweight("bold" if color == "none" else "normal")
