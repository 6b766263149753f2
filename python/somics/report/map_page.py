"""The page of a map."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from somics._text import count_of
from somics.report import colors, figures
from somics.report.listing import Column, encode_profiles, list_rows
from somics.report.mapped import (
    Mapped,
    View,
    annotation_view,
    cell_corners,
    cluster_anchors,
    clusters_view,
    counts_view,
    finite_numbers,
    mostly_distinct,
    u_matrix_view,
)
from somics.report.page import Report, Section, render, to_script
from somics.report.shown import Shown
from somics.results.expression import GeneMap
from somics.results.names import cluster_names
from somics.som.base import BaseSOM
from somics.som.lattice import Lattice
from somics.steps.pipeline import binned_assembly

PAGE_BYTES = 19_500_000  # The features' maps get what the rest of the page leaves of this.
MIN_FEATURE_BYTES = 1_500_000
MAX_ANNOTATION_CELLS = 300_000  # Nodes times annotations; each takes five bytes.
MAX_THUMBNAILS = 300
_ANSWERS = ("prediction", "probability", "spot")
_SCRIPTS = ("cards", "lattice", "views", "profiles", "gallery", "selection", "map")


def map_page(
    shown: Shown, lattice: Lattice, som: BaseSOM | None = None, sections: Sequence[Section] = ()
) -> Report:
    """Make the page. Without a `som` there are only the nodes of the rows."""
    mapped = Mapped(shown, lattice)
    hits = mapped.hits
    _note_absent_rows(mapped)
    grouped = som is not None and som.n_clusters is not None
    of_node = np.arange(lattice.nodes) if som is None else som.node_clusters_.ravel()

    views = {"counts": counts_view(hits)}
    cluster_data: dict[str, Any] = {
        "of_node": of_node,
        "sizes": np.bincount(of_node, hits).astype(np.int64),
    }
    if som is not None:
        views["u_matrix"] = u_matrix_view(som)
    if som is not None and grouped:
        views["clusters"] = clusters_view(som)
        cluster_data |= {
            "scale": views["clusters"].scale,
            "anchors": cluster_anchors(lattice, of_node),
            "names": cluster_names(som),
        }

    names = [*_ANSWERS, *["cluster", "name"] * grouped, "row", "column", "distance"]
    results: list[Column] = [(n, shown.assignments[n]) for n in names if n in shown.assignments]
    listed, listing = list_rows(shown, mapped.winners, results)
    profiles = encode_profiles(shown, listed, mapped.winners)
    noun = "row" if GeneMap.of(shown.findings) is None else "gene"
    if noun == "gene":  # Those that change most come first.
        swings = np.r_[profiles["high"] - profiles["low"], 0][profiles["slots"]]
        listing |= {"noun": noun, "order": np.argsort(-swings, kind="stable")}
    data = {
        "lattice": {
            "rows": lattice.rows,
            "columns": lattice.columns,
            "hexagonal": lattice.hexagonal,
            "corners": cell_corners(lattice).round(9).tolist(),
            "hits": hits.astype(np.float64),
        },
        "views": views,
        "annotations": _annotations(mapped),
        "labelled": shown.labels is not None,
        "clusters": cluster_data,
        "rows": listing,
        "profiles": {**profiles, "standardize": som is not None and som.metric == "correlation"},
        "convergence": np.empty(0) if som is None else som.convergence_,
    }
    data |= {section.name: section.data for section in sections}
    room = max(PAGE_BYTES - len(to_script(data).encode()), MIN_FEATURE_BYTES)
    data["features"] = _features(mapped, som, room)

    kind = ("toroidal " if lattice.toroidal else "") + ("hexagonal " if lattice.hexagonal else "")
    facts = [
        count_of(shown.total, noun),
        count_of(len(shown.features), "feature" if noun == "row" else "column"),
        f"{lattice.rows} \N{MULTIPLICATION SIGN} {lattice.columns} {kind}map",
        *([count_of(int(of_node.max()) + 1, "cluster")] if grouped else []),
        *figures.model_facts(shown),
    ]
    return render(
        "map",
        [*_SCRIPTS, *(script for section in sections for script in section.scripts)],
        shown,
        facts,
        data,
        sections=sections,
        profile_features=_some_features(len(profiles["names"]), shown),
        confusion=figures.cluster_confusion(shown) if grouped else None,
    )


def _some_features(count: int, shown: Shown, advice: str = "") -> str:
    total = len(shown.features)
    return f"The {count:,} most variable of {total:,} features{advice}." if count < total else ""


def _note_absent_rows(mapped: Mapped) -> None:
    shown = mapped.shown
    counted = len(shown.names) if shown.predictor else shown.total
    if unassigned := counted - int(mapped.hits.sum()):
        shown.notes.append(f"Not on the map: {_absent(shown, unassigned)}.")
    if counted < shown.total:
        shown.notes.append(f"The map shows a sample of {counted:,} of the {shown.total:,} rows.")
    elif len(shown.names) < shown.total:
        shown.notes.append(
            f"The counts are those of all {shown.total:,} rows. Feature maps, annotations and "
            f"profiles come from a sample of {len(shown.names):,}."
        )


def _absent(shown: Shown, count: int) -> str:
    if binned_assembly(shown.findings.model) is not None:
        return f"{count_of(count, 'contig')}, too short or mostly unknown bases"
    if GeneMap.of(shown.findings):
        return f"{count_of(count, 'gene')}, silent, flat or mostly missing"
    return f"{count_of(count, 'row')} with too few values or too little variation"


def _annotations(mapped: Mapped) -> list[View]:
    """Colour by the known classes, and by each annotation that is not a name of its own per row."""
    shown = mapped.shown
    views: list[View] = []
    left_out = []
    for name, column in shown.annotations:
        naming = mostly_distinct(column) and finite_numbers(column.dropna()) is None
        if naming and column is not shown.labels:
            continue
        if views and mapped.lattice.nodes * (len(views) + 1) > MAX_ANNOTATION_CELLS:
            left_out.append(name)
        else:
            views.append(annotation_view(mapped, name, column))
    if left_out:
        shown.notes.append(f"For size, the map is not coloured by: {', '.join(left_out)}.")
    return views


def _features(mapped: Mapped, som: BaseSOM | None, room: int) -> dict[str, Any]:
    """Encode the feature map and the component plane of as many features as fit."""
    shown = mapped.shown
    # A feature takes its name, and in base64 two bytes a node and four figures.
    name_size = len(repr(shown.features).encode()) // len(shown.features) + 1
    size = name_size + (2 * mapped.lattice.nodes + 24) * 4 // 3
    kept = shown.most_variable(max(2, room // size))
    if len(kept) < len(shown.features):
        shown.notes.append(
            f"The map can show the {len(kept):,} most variable of {len(shown.features):,} "
            "features; somics.plot draws any."
        )
    if som is None:
        weights = mapped.per_node(shown.values[:, kept], "mean")
    else:
        weights = som.weights_.reshape(mapped.lattice.nodes, -1)[:, kept]
    planes, low, high = colors.plane_codes(weights)
    mean, deviation = shown.moments
    listed = np.isin(kept, shown.most_variable(MAX_THUMBNAILS))
    layers = shown.layers if len(shown.layers) > 1 else {"": kept}
    return {
        "names": [shown.captions[feature] for feature in kept.tolist()],
        "shelves": [
            {"heading": name, "listed": np.flatnonzero(listed & np.isin(kept, layer)).tolist()}
            for name, layer in layers.items()
        ],
        "hint": _some_features(int(listed.sum()), shown, "; the search box finds others")
        or "The map of each feature.",
        "mean": mean[kept].astype(np.float32),
        "deviation": deviation[kept].astype(np.float32),
        "states": mapped.feature_states(kept).T,
        "state_scale": colors.FEATURE_SCALE,
        "comparison": colors.COMPARISON.tolist(),
        "comparison_scale": colors.COMPARISON_SCALE,
        "planes": planes.T,
        "low": low,
        "high": high,
        "plane_colors": colors.DIVERGING,
        "plane_caption": f"Each node's {'mean' if som is None else 'weight'} for this feature.",
    }
