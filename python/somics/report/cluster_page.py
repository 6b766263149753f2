"""The page of a `GranularSOM`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from somics.data.metric import normalized
from somics.report import colors, figures, heatmap
from somics.report.figures import count_of
from somics.report.heatmap import Clustered
from somics.report.listing import Column, list_rows, sample
from somics.report.page import Report, render
from somics.report.subject import Context, Subject

HEAT_FEATURES = 48
MAX_WHOLE_HEAT_MAP = 80  # Up to this many features, it has all, in their own order.
MARKERS = 8
MAX_POINTS = 3000
MAX_PROJECTED_FEATURES = 2000


def cluster_page(subject: Subject, context: Context) -> Report:
    clustered = Clustered.of(subject)
    clusters, count = clustered.clusters, len(clustered.ranking)
    results: list[Column] = [("cluster", clusters), ("certainty", clustered.certainty)]
    listed, listing = list_rows(subject.names, clusters, results, context)
    if unassigned := int((clusters < 0).sum()):
        context.notes.append(f"{count_of(unassigned, 'row')} could not be given a cluster.")

    scale = colors.cluster_scale(count)
    colorings = [
        {"title": "Cluster", "codes": colors.cluster_codes(clusters[listed]), "scale": scale}
    ]
    if context.labels is not None:
        numbers, levels = colors.categories(context.labels)
        codes = colors.category_codes(numbers[listed])
        colorings.append(
            {"title": "Known class", "codes": codes, "scale": colors.category_scale(levels)}
        )

    rows, width = subject.values.shape
    order = clustered.heat_order(listed)
    features = clustered.heat_features(width if width <= MAX_WHOLE_HEAT_MAP else HEAT_FEATURES)
    data = {
        "rows": listing,
        "clusters": {"sizes": np.bincount(clusters + 1, minlength=count + 1)[1:], "scale": scale},
        "colorings": colorings,
        "heatmap": {
            "rows": order,
            "certainty": clustered.certainty[listed].astype(np.float32),
            "names": [subject.features[feature] for feature in features],
            "codes": clustered.heat_codes(listed[order], features),
            "scale": heatmap.SCALE,
        },
        "projection": _projection(subject, listed, sample(clusters[listed], MAX_POINTS)),
        "markers": [_markers(clustered, cluster) for cluster in range(count)],
    }
    facts = [count_of(rows, "row"), count_of(width, "feature"), count_of(count, "cluster")]
    columns = "All" if len(order) == rows - unassigned else f"{len(order):,} of the"
    lines = "every feature" if len(features) == width else "the features that mark each best"
    return render(
        "clusters",
        context,
        [*facts, *figures.subject_facts(subject)],
        data,
        heatmap=f"{columns} rows side by side, by cluster, and {lines}, as z-scores. "
        "Certainty is 1 at a cluster's centre and 0 on its border.",
        figures=figures.quality_figures(_quality(clustered, context)),
        confusion=figures.cluster_confusion(clusters, context),
        counts=figures.comparison_table(context.tables.get("counts"), count),
    )


def _markers(clustered: Clustered, cluster: int) -> list[tuple[str, bool, str]]:
    """Return the name, direction and dependency of the features that a cluster depends on most."""
    subject = clustered.subject
    shifts, dependency = clustered.shifts[cluster], subject.estimator.dependency_[cluster]
    return [
        (subject.features[feature], bool(shifts[feature] >= 0), f"{dependency[feature]:.3f}")
        for feature in clustered.ranking[cluster, :MARKERS]
    ]


def _projection(
    subject: Subject, listed: NDArray[np.intp], shown: NDArray[np.intp]
) -> dict[str, Any]:
    """Project some of the listed rows on their first two principal components, in the metric."""
    from sklearn.utils.extmath import randomized_svd

    features = subject.most_variable(MAX_PROJECTED_FEATURES)
    table = pd.DataFrame(
        normalized(subject.estimator.metric, subject.values[np.ix_(listed[shown], features)])
    )
    values = np.nan_to_num(table.to_numpy() - table.mean().to_numpy())
    values /= abs(values).max() or 1
    left, lengths, _ = randomized_svd(values, 2, n_iter=4, random_state=0)
    scores = np.zeros((2, len(shown)))
    scores[: len(lengths)] = (left * lengths).T
    # Whole numbers drop the last bits, which depend on the BLAS library and its threads.
    first, second = (1000 * scores / (abs(scores).max() or 1)).round().astype(np.int16)
    shares = (scores**2).sum(axis=1) / ((values**2).sum() or 1)
    some = len(features) < len(subject.features)
    return {
        "rows": shown,
        "first": first,
        "second": second,
        "shares": shares.round(2).tolist(),
        "caption": f"{count_of(len(shown), 'row')}, by "
        + (f"the {len(features):,} most variable features." if some else "all features."),
    }


def _quality(clustered: Clustered, context: Context) -> Mapping[str, Any]:
    if context.quality is not None:
        return context.quality
    from somics.metrics import external_indices, internal_indices

    subject = clustered.subject
    model = subject.estimator
    quality = internal_indices(normalized(model.metric, subject.values), clustered.clusters)
    quality["quantization_error"] = model.quantization_error(subject.prepared)
    if (labels := figures.known_classes(clustered.clusters, context)) is not None:
        quality |= external_indices(labels, clustered.clusters)
    return quality
