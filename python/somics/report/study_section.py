"""The part of a map's page in which populations of cells are named and compared."""

from typing import Any

import numpy as np

from somics._threads import map_in_threads
from somics.report import colors
from somics.report.page import Section
from somics.report.shown import Shown
from somics.report.study import BINS, StudyViews, effect_scale
from somics.report.tree import MOST_NODES, spanning_tree
from somics.results.examine import cluster_count
from somics.results.names import cluster_names
from somics.results.study import files_note, sampling_note
from somics.som.base import BaseSOM

_MOST_CLUSTERS = 150


def study_section(shown: Shown, som: BaseSOM) -> Section | None:
    """Make the section, if the findings are those of a study whose nodes are grouped."""
    findings = shown.findings
    if "study" not in findings.summary:
        return None
    shown.notes.extend(filter(None, [files_note(findings), sampling_note(findings)]))
    if som.n_clusters is None or cluster_count(som) > _MOST_CLUSTERS:
        shown.notes.append(
            "To see and name populations, group the nodes: somics regroup DIR -k 20, or -k auto."
        )
        return None
    study = StudyViews(findings)
    low, high = study.limits["low"].to_numpy(), study.limits["high"].to_numpy()
    histograms = np.array(map_in_threads(study.histograms, study.markers))
    points = study.events.iloc[study.points][study.markers].to_numpy()
    data = {
        "labels": study.labels,
        "names": cluster_names(som),
        "colors": study.colors,
        "sizes": study.sizes.tolist(),
        "order": study.order.tolist(),
        "markers": study.markers,
        "lineage": len(study.markers) - len(study.state_markers),
        "limits": study.limits.to_numpy().tolist(),
        "medians": study.overall.to_numpy(np.float32),
        "heat": study.heat,
        "ramp": colors.Scale(colors.SEQUENTIAL),
        "bins": BINS,
        "histograms": histograms.astype(np.float32),
        "points": colors.ramp_codes(points, low, high).T,
        "point_clusters": study.event_clusters[study.points],
        "samples": list(map(str, study.samples)),
        "shares": study.shares.to_numpy(np.float32),
        "sample_medians": study.medians[study.markers].to_numpy(np.float32),
        "conditions": [[name, values.tolist()] for name, values in study.conditions.items()],
        "tree": _tree(som),
        **_comparisons(study),
    }
    parts = {"samples": len(study.samples) > 1, "state": bool(study.state_markers)}
    return Section("study", ["study", "study_samples"], data, parts)


def _tree(som: BaseSOM) -> dict[str, Any] | None:
    if np.count_nonzero(som.hits_) > MOST_NODES:
        return None
    nodes, places, parents = spanning_tree(som)
    x, y = places.T.astype(np.float32)
    return {"nodes": nodes, "x": x, "y": y, "parents": parents}


def _comparisons(study: StudyViews) -> dict[str, Any]:
    comparisons = []
    for title, (effects, fdrs) in study.effects().items():
        codes, scale = effect_scale(effects)
        comparisons.append(
            {
                "title": title,
                "features": effects.columns.tolist(),
                "effects": effects.to_numpy(np.float32),
                "fdrs": fdrs.to_numpy(np.float64),
                "codes": codes,
                "scale": scale,
            }
        )
    design = study.findings.summary.get("comparison", {})
    pairs = study.condition(design["paired"]).tolist() if design.get("paired") else None
    return {"comparisons": comparisons, "design": design, "pairs": pairs}
