"""The page of a `GranularSOM`."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from somics._text import count_of
from somics.data.metric import normalized
from somics.granular import GranularSOM
from somics.report import colors, figures, heatmap
from somics.report.heatmap import Clustered
from somics.report.listing import Column, list_rows, sample
from somics.report.page import Report, render
from somics.report.shown import Shown

HEAT_FEATURES = 48
MAX_WHOLE_HEAT_MAP = 80  # Up to this many features, it has all, in their own order.
MARKERS = 8
MAX_POINTS = 3000
MAX_PROJECTED_FEATURES = 2000


def cluster_page(shown: Shown, model: GranularSOM) -> Report:
    clustered = Clustered.of(shown)
    clusters, count = clustered.clusters, len(clustered.ranking)
    results: list[Column] = [("cluster", clusters), ("certainty", clustered.certainty)]
    listed, listing = list_rows(shown, clusters, results)
    sizes = np.bincount(shown.findings.assignments["cluster"] + 1, minlength=count + 1)
    if unassigned := int(sizes[0]):
        shown.notes.append(f"{count_of(unassigned, 'row')} could not be given a cluster.")

    scale = colors.cluster_scale(count)
    colorings = [
        {"title": "Cluster", "codes": colors.cluster_codes(clusters[listed]), "scale": scale}
    ]
    if shown.labels is not None:
        numbers, levels = colors.categories(shown.labels)
        codes = colors.category_codes(numbers[listed])
        colorings.append(
            {"title": "Known class", "codes": codes, "scale": colors.category_scale(levels)}
        )

    rows, width = shown.total, len(shown.features)
    order = clustered.heat_order(listed)
    features = clustered.heat_features(width if width <= MAX_WHOLE_HEAT_MAP else HEAT_FEATURES)
    data = {
        "rows": listing,
        "clusters": {"sizes": sizes[1:], "scale": scale},
        "colorings": colorings,
        "heatmap": {
            "rows": order,
            "certainty": clustered.certainty[listed].astype(np.float32),
            "names": [shown.features[feature] for feature in features],
            "codes": clustered.heat_codes(listed[order], features),
            "scale": heatmap.SCALE,
        },
        "projection": _projection(
            shown, model.metric, listed, sample(clusters[listed], MAX_POINTS)
        ),
        "markers": [_markers(clustered, model, cluster) for cluster in range(count)],
    }
    facts = [count_of(rows, "row"), count_of(width, "feature"), count_of(count, "cluster")]
    columns = "All" if len(order) == rows - unassigned else f"{len(order):,} of the"
    lines = "every feature" if len(features) == width else "the features that mark each best"
    return render(
        "clusters",
        ("cards", "heatmap", "projection", "clusters"),
        shown,
        [*facts, *figures.model_facts(shown)],
        data,
        heatmap=f"{columns} rows side by side, by cluster, and {lines}, as z-scores. "
        "Certainty is 1 at a cluster's centre and 0 on its border.",
        confusion=figures.cluster_confusion(shown),
        counts=figures.comparison_table(shown.findings.tables.get("counts"), count),
    )


def _markers(clustered: Clustered, model: GranularSOM, cluster: int) -> list[tuple[str, bool, str]]:
    """Return the name, direction and dependency of the features that a cluster depends on most."""
    shown = clustered.shown
    shifts, dependency = clustered.shifts[cluster], model.dependency_[cluster]
    return [
        (shown.features[feature], bool(shifts[feature] >= 0), f"{dependency[feature]:.3f}")
        for feature in clustered.ranking[cluster, :MARKERS]
    ]


def _projection(
    shown: Shown, metric: str, listed: NDArray[np.intp], drawn: NDArray[np.intp]
) -> dict[str, Any]:
    """Project some of the listed rows on their first two principal components, in the metric."""
    from sklearn.utils.extmath import randomized_svd

    features = shown.most_variable(MAX_PROJECTED_FEATURES)
    table = pd.DataFrame(normalized(metric, shown.values[np.ix_(listed[drawn], features)]))
    values = np.nan_to_num(table.to_numpy() - table.mean().to_numpy())
    values /= abs(values).max() or 1
    left, lengths, _ = randomized_svd(values, 2, n_iter=4, random_state=0)
    scores = np.zeros((2, len(drawn)))
    scores[: len(lengths)] = (left * lengths).T
    # Whole numbers drop the last bits, which depend on the BLAS library and its threads.
    first, second = (1000 * scores / (abs(scores).max() or 1)).round().astype(np.int16)
    shares = (scores**2).sum(axis=1) / ((values**2).sum() or 1)
    some = len(features) < len(shown.features)
    return {
        "rows": drawn,
        "first": first,
        "second": second,
        "shares": shares.round(2).tolist(),
        "caption": f"{count_of(len(drawn), 'row')}, by "
        + (f"the {len(features):,} most variable features." if some else "all features."),
    }
