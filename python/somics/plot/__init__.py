"""The viewer's pictures as matplotlib figures, in the same colours.

Each function takes a `Result`, or a fitted model (an estimator, or a Pipeline that ends in one)
and its rows `X`. It draws on `ax` or on a new figure, and returns the Axes. A feature is given by
its name or its position.
"""

from somics.plot.maps import (
    annotation,
    clusters,
    comparison,
    component_plane,
    counts,
    feature_map,
    u_matrix,
)
from somics.plot.rows import heatmap, profiles
from somics.plot.samples import consensus, projection, stability
from somics.plot.study import (
    abundance,
    differences,
    distributions,
    populations,
    scatter,
    spanning_tree,
)
from somics.plot.validation import calibration, importance, predicted, roc

__all__ = [
    "abundance",
    "annotation",
    "calibration",
    "clusters",
    "comparison",
    "component_plane",
    "consensus",
    "counts",
    "differences",
    "distributions",
    "feature_map",
    "heatmap",
    "importance",
    "populations",
    "predicted",
    "profiles",
    "projection",
    "roc",
    "scatter",
    "spanning_tree",
    "stability",
    "u_matrix",
]
