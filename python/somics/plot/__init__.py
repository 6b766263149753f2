"""The viewer's pictures as matplotlib figures, in the same colours.

Each function takes a `Result`. As `model` it also takes a fitted estimator, or a Pipeline that ends
in one, with its rows `X`. It draws on `ax` or on a new figure, and returns the Axes; those with
several panels, such as `modules`, return the Figure. A feature is given by name or by position.

Examples
--------
The functions' examples draw these results:

>>> from pathlib import Path
>>> from sklearn.datasets import load_iris
>>> import somics
>>> flowers = load_iris(as_frame=True).frame
>>> iris = somics.map_table(flowers, labels="target", k=3)
>>> classifier = somics.train(flowers, labels="target", model="map")
>>> regressor = somics.train(flowers, target="petal width (cm)", model="map")
>>> for job in ["samples", "genes", "cells"]:
...     somics.simulate(job, job)
>>> sheet = "samples/samples.tsv"
>>> tumours = somics.cluster_table("samples/counts.tsv", [2, 3], transpose=True, metadata=sheet)
>>> genes = somics.map_table("genes/counts.tsv", metadata="genes/samples.tsv", k=6)
>>> genes = genes.enrich("genes/sets.gmt")
>>> files = sorted(Path("cells").glob("*.fcs"))
>>> cells = somics.map_table(files, metadata="cells/samples.tsv", k=6)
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
