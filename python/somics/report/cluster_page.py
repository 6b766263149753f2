"""The page of a `GranularSOM`."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from somics._text import count_of, listing
from somics.granular import GranularSOM
from somics.report import figures, heatmap
from somics.report.heatmap import Clustered
from somics.report.listing import Column, list_rows
from somics.report.page import Report, render
from somics.report.projection import project
from somics.report.shown import Shown
from somics.report.tracks import Track, annotation_tracks, cluster_track

HEAT_FEATURES = 48
MAX_WHOLE_HEAT_MAP = 80  # Up to this many features, it has all, in their own order.
MARKERS = 8
MAX_TRACKS = 40


def cluster_page(shown: Shown, model: GranularSOM) -> Report:
    clustered, tables = Clustered(shown), shown.findings.tables
    clusters, count = clustered.clusters, clustered.count
    results: list[Column] = [("cluster", clusters), ("certainty", clustered.certainty)]
    listed, rows = list_rows(shown, clusters, results)
    sizes = np.bincount(shown.findings.assignments["cluster"] + 1, minlength=count + 1)
    if unassigned := int(sizes[0]):
        shown.notes.append(f"{count_of(unassigned, 'row')} could not be given a cluster.")
    if count == 1 and "counts" in tables:
        shown.notes.append("There is no evidence of clusters, so all rows are in one.")

    tracks = [cluster_track(clusters, count), *_tracks(shown)]
    width, order = len(shown.features), clustered.heat_order(listed)
    whole = clustered.markers is None and width <= MAX_WHOLE_HEAT_MAP
    features = clustered.heat_features(width if whole else HEAT_FEATURES)
    data = {
        "rows": rows,
        "clusters": {"sizes": sizes[1:], "scale": tracks[0].scale},
        "colorings": [track.of_rows(listed) for track in tracks],
        "heatmap": {
            "rows": order,
            "certainty": clustered.certainty[listed].astype(np.float32),
            "names": clustered.values.columns[features].tolist(),
            "codes": clustered.heat_codes(listed[order], features),
            "scale": heatmap.Z_SCALE,
        },
        "projection": _projection(shown, listed),
        "markers": [_markers(clustered, model, cluster) for cluster in range(count)],
        "consensus": _consensus(clustered, listed),
        "curve": _curve(tables.get("counts"), count),
    }
    facts = [count_of(shown.total, "row"), count_of(width, "feature"), count_of(count, "cluster")]
    columns = "All" if len(order) == shown.total - unassigned else f"{len(order):,} of the"
    lines = "every feature" if whole else "the features that mark each best"
    return render(
        "clusters",
        ("cards", "heatmap", "projection", "consensus", "clusters"),
        shown,
        [*facts, *figures.model_facts(shown)],
        data,
        heatmap=f"{columns} rows side by side, by cluster, and {lines}, as z-scores. "
        "Certainty is 1 at a cluster's centre and 0 on its border.",
        measure="dependency (0 to about 0.5)" if clustered.markers is None else "log2 fold change",
        consensus=data["consensus"] is not None,
        curve=data["curve"] is not None,
        confusion=figures.cluster_confusion(shown),
        counts=figures.comparison_table(tables.get("counts"), count),
        associations=figures.comparison_table(tables.get("associations"), None),
    )


def _tracks(shown: Shown) -> list[Track]:
    """Return every column of a sample sheet, and of other annotations those that make groups."""
    sheet = shown.findings.summary.get("input", {}).get("metadata", ())
    tracks = [
        track for track in annotation_tracks(shown) if track.informative or track.title in sheet
    ]
    if left_out := [track.title for track in tracks[MAX_TRACKS:]]:
        shown.notes.append(f"For size, the heat map has no track for {listing(left_out, 8)}.")
    return tracks[:MAX_TRACKS]


def _markers(clustered: Clustered, model: GranularSOM, cluster: int) -> list[tuple[str, bool, str]]:
    """Return the name, direction and figure of the features that set a cluster apart best."""
    if clustered.count == 1:
        return []
    if (markers := clustered.markers) is not None:
        best = markers[markers.index == cluster].head(MARKERS)
        changes = zip(best["feature"], best["log2_fold_change"], strict=True)
        return [(name, change >= 0, f"{change:+.1f}") for name, change in changes]
    shifts, dependency = clustered.shifts[cluster], model.dependency_[cluster]
    return [
        (
            clustered.shown.features[feature],
            bool(shifts[feature] >= 0),
            f"{dependency[feature]:.3f}",
        )
        for feature in clustered.ranking[cluster, :MARKERS]
    ]


def _projection(shown: Shown, listed: NDArray[np.intp]) -> dict[str, Any]:
    rows, scores, shares, features = project(shown, listed)
    # Whole numbers drop the last bits, which depend on the BLAS library and its threads.
    first, second = (1000 * scores / (abs(scores).max(initial=0) or 1)).round().astype(np.int16)
    selected = features < len(shown.features)
    return {
        "rows": rows,
        "first": first,
        "second": second,
        "shares": shares.round(2).tolist(),
        "caption": f"{count_of(len(rows), 'row')}, by "
        + (f"the {features:,} most variable features." if selected else "all features."),
    }


def _consensus(clustered: Clustered, listed: NDArray[np.intp]) -> dict[str, Any] | None:
    found = clustered.consensus()
    if found is None or not np.isin(found[0], listed).all():
        return None
    return {
        "rows": listed.searchsorted(found[0]),
        "codes": found[1],
        "scale": heatmap.CONSENSUS_SCALE,
    }


def _curve(table: pd.DataFrame | None, chosen: int) -> dict[str, Any] | None:
    if table is None or "null_stability" not in table:
        return None
    lines = {
        name: table[name].to_numpy(np.float32) for name in ("stability", "null_stability", "score")
    }
    return {"counts": table.index.tolist(), "chosen": chosen, **lines}
