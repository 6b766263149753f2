"""The page of a map."""

from typing import Any

import numpy as np

from somics.report import colors, figures
from somics.report.figures import count_of
from somics.report.listing import Column, encode_profiles, list_rows
from somics.report.mapped import (
    Mapped,
    View,
    annotation_view,
    as_numbers,
    cell_corners,
    cluster_anchors,
    clusters_view,
    counts_view,
    u_matrix_view,
)
from somics.report.page import Report, render, to_script
from somics.report.subject import Context, Rows, Subject

PAGE_BYTES = 19_500_000  # The features' maps get what the rest of the page leaves of this.
MIN_FEATURE_BYTES = 1_500_000
MAX_ANNOTATION_CELLS = 300_000  # Nodes times annotations; each takes five bytes.
MAX_PORTRAITS = 300


def som_page(subject: Subject, context: Context) -> Report:
    return map_page(Mapped.of(subject), context, subject)


def map_page(mapped: Mapped, context: Context, subject: Subject | None = None) -> Report:
    """Make the page. Without a `subject` there is no model, only the nodes of the rows."""
    som: Any = subject.estimator if subject else None
    lattice, rows = mapped.lattice, mapped.rows
    hits = _hits(mapped, som, context.notes)
    grouped = som is not None and som.n_clusters is not None
    of_node = som.node_clusters_.ravel() if grouped else np.arange(lattice.nodes)
    clusters = np.append(of_node, -1)[mapped.winners]

    views = {"counts": counts_view(hits)}
    cluster_data = {"of_node": of_node, "sizes": np.bincount(of_node, hits).astype(np.int64)}
    if som is not None:
        views["u_matrix"] = u_matrix_view(som)
    if grouped:
        views["clusters"] = clusters_view(som)
        cluster_data |= {
            "scale": views["clusters"].scale,
            "anchors": cluster_anchors(lattice, of_node),
        }

    results: list[Column] = [("cluster", clusters)] if grouped else []
    places = np.where(mapped.winners < 0, -1, np.divmod(mapped.winners, lattice.columns))
    results += [("row", places[0]), ("column", places[1])]
    if mapped.distances is not None:
        results.append(("distance", mapped.distances))
    listed, listing = list_rows(rows.names, mapped.winners, results, context)
    profiles = encode_profiles(rows, listed, mapped.winners, context.notes)
    data = {
        "lattice": {
            "rows": lattice.rows,
            "columns": lattice.columns,
            "hexagonal": lattice.hexagonal,
            "corners": cell_corners(lattice).round(9).tolist(),
            "hits": hits.astype(np.float64),
        },
        "views": views,
        "annotations": _annotations(mapped, context),
        "labelled": context.labels is not None,
        "clusters": cluster_data,
        "rows": listing,
        "profiles": {**profiles, "standardize": getattr(som, "metric", "") == "correlation"},
        "convergence": np.asarray(getattr(som, "convergence_", []), np.float64),
    }
    room = max(PAGE_BYTES - len(to_script(data).encode()), MIN_FEATURE_BYTES)
    data["features"] = features = _features(mapped, som, room, context.notes)

    kind = ("toroidal " if lattice.toroidal else "") + ("hexagonal " if lattice.hexagonal else "")
    facts = [
        count_of(max(len(rows.names), int(hits.sum())), "row"),
        count_of(len(rows.features), "feature"),
        f"{lattice.rows} \N{MULTIPLICATION SIGN} {lattice.columns} {kind}map",
        *([count_of(int(of_node.max()) + 1, "cluster")] if grouped else []),
        *(figures.subject_facts(subject) if subject else []),
    ]
    return render(
        "map",
        context,
        facts,
        data,
        gallery=_some_features(len(features["listed"]), rows, "; the search box finds others"),
        profile_features=_some_features(len(profiles["names"]), rows),
        figures=figures.quality_figures(_quality(subject, context)),
        confusion=figures.cluster_confusion(clusters, context) if grouped else None,
    )


def _some_features(count: int, rows: Rows, advice: str = "") -> str:
    total = len(rows.features)
    return f"The {count:,} most variable of {total:,} features{advice}." if count < total else ""


def _hits(mapped: Mapped, som: Any, notes: list[str]) -> Any:
    """Return the counts on the nodes: the model's own, if the rows are a sample of its rows."""
    given = len(mapped.winners)
    if unassigned := given - int(mapped.hits.sum()):
        notes.append(
            f"{count_of(unassigned, 'row')} had too few values, or too little variation, "
            "to be placed on the map."
        )
    fitted = np.ravel(getattr(som, "hits_", 0))
    if fitted.sum() <= given:
        return mapped.hits
    if (mapped.hits > fitted).any():
        notes.append(
            f"This page shows {count_of(given, 'row')} on a map fitted on {fitted.sum():,}."
        )
        return mapped.hits
    notes.append(
        f"The map was fitted on {fitted.sum():,} rows, and the counts are theirs. Feature maps, "
        f"annotations, profiles and lists come from the {given:,} given to this page."
    )
    return fitted


def _quality(subject: Subject | None, context: Context) -> Any:
    if context.quality is not None or subject is None:
        return context.quality or {}
    return {
        "quantization_error": subject.estimator.quantization_error(subject.prepared),
        "topographic_error": subject.estimator.topographic_error(subject.prepared),
    }


def _annotations(mapped: Mapped, context: Context) -> list[View]:
    """Colour by the known classes, and by each annotation that is not a name of its own per row."""
    views: list[View] = []
    left_out = []
    for name, column in context.columns:
        known = column.dropna()
        distinct = known.unique()
        naming = len(distinct) > max(len(colors.CATEGORIES), len(known) / 2)
        classes = column is context.labels
        if naming and not classes and as_numbers(distinct) is None:
            continue
        if views and mapped.lattice.nodes * (len(views) + 1) > MAX_ANNOTATION_CELLS:
            left_out.append(name)
        else:
            views.append(annotation_view(mapped, name, column, classes=classes and not naming))
    if left_out:
        context.notes.append(f"For size, the map is not coloured by: {', '.join(left_out)}.")
    return views


def _features(mapped: Mapped, som: Any, room: int, notes: list[str]) -> dict[str, Any]:
    """Encode the feature map and the component plane of as many features as fit."""
    rows = mapped.rows
    # A feature takes its name, and in base64 two bytes a node and four figures.
    name_size = len(repr(rows.features).encode()) // len(rows.features) + 1
    size = name_size + (2 * mapped.lattice.nodes + 24) * 4 // 3
    kept = rows.most_variable(max(2, room // size))
    if len(kept) < len(rows.features):
        notes.append(
            f"The map can show the {len(kept):,} most variable of {len(rows.features):,} "
            "features; somics.plot draws any."
        )
    if som is None:
        weights = mapped.per_node(rows.values[:, kept], "mean")
    else:
        weights = som.weights_.reshape(mapped.lattice.nodes, -1)[:, kept]
    planes, low, high = colors.plane_codes(weights)
    mean, deviation = rows.moments
    return {
        "names": [rows.features[feature] for feature in kept.tolist()],
        "listed": np.flatnonzero(np.isin(kept, rows.most_variable(MAX_PORTRAITS))),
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
