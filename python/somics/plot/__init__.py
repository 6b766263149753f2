"""The viewer's pictures as matplotlib figures, in the same colours.

Each function takes a `Result`, or a fitted model (an estimator, or a Pipeline that ends in one)
and its rows `X`. It draws on `ax` or on a new figure, and returns the Axes. A feature is given by
its name or its position. Those with several panels, such as `modules`, return the Figure.
"""

from somics.plot.genes import portrait_difference, portraits, spots, terms
from somics.plot.lines import modules, profiles
from somics.plot.maps import (
    annotation,
    clusters,
    comparison,
    component_plane,
    counts,
    feature_map,
    u_matrix,
)
from somics.plot.rows import heatmap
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
    "modules",
    "populations",
    "portrait_difference",
    "portraits",
    "predicted",
    "profiles",
    "projection",
    "roc",
    "scatter",
    "spanning_tree",
    "spots",
    "stability",
    "terms",
    "u_matrix",
]
