"""From a model and its rows to Findings. The rows are searched once, and all else derives."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, is_classifier

from somics import metrics
from somics.assays import ASSAYS
from somics.assignment import Assignment, ClassAssignment
from somics.data import Table
from somics.data.blocks import row_spans
from somics.evaluation.table import regression_table
from somics.granular import GranularSOM
from somics.results.findings import Findings
from somics.results.names import cluster_names
from somics.som.base import BaseSOM
from somics.steps.pipeline import final_step

# A result keeps about this many values for its page, in no fewer and no more rows than these.
SHOWN_VALUES = 1 << 23
SHOWN_ROWS = (1000, 200_000)
_FEW_ROWS = 30  # It also keeps up to so many of each node or cluster.


def examine(
    model: BaseEstimator, rows: Table, assignment: Assignment, *, show_all: bool = False
) -> Findings:
    """Sum up the assignment of some `rows`, which have been through the model's steps."""
    estimator, assay = final_step(model), ASSAYS[rows.kind]
    index = rows.row_info.index
    columns: dict[str, Any] = assignment.columns()
    if "cluster" in columns:
        columns = cluster_columns(estimator, columns["cluster"]) | columns
    columns |= {name: rows.row_info[name].array for name in assay.origins(rows)}
    index = index if isinstance(index, pd.MultiIndex) else index.rename("id")
    assignments = pd.DataFrame(columns, index, copy=False)
    annotations = rows.row_info.set_axis(pd.RangeIndex(len(rows)))
    labels = None if rows.labels is None else rows.labels.reset_index(drop=True)

    tables = {}
    if count := cluster_count(estimator):
        tables = assay.summaries(annotations.assign(cluster=columns["cluster"]), count)
    positions = np.arange(len(rows)) if show_all else _shown_rows(assignments, rows.shape[1])
    if len(positions) < len(rows):  # a measurement of each of millions of rows is no annotation
        annotations = annotations.select_dtypes(exclude=[np.float32, np.float64])
    # A classifier's page shows no values, unless it has a map.
    plain = isinstance(assignment, ClassAssignment) and "map_" not in vars(estimator)
    source = rows.select([]) if plain else rows
    return Findings(
        model,
        assignments,
        {**assignment.quality(), **agreement(estimator, assignments, labels)},
        tables,
        {"input": {"objects": len(rows), "features": rows.shape[1]}},
        annotations=annotations,
        labels=labels,
        feature_annotations=rows.column_info,
        shown=pd.DataFrame(_values_at(source, positions), positions, source.features, copy=False),
    )


def cluster_columns(estimator: BaseEstimator, clusters: np.ndarray) -> dict[str, Any]:
    """Return the column `cluster` and, if the clusters have been named, `name`."""
    if (names := cluster_names(estimator)) is None:
        return {"cluster": clusters}
    return {"cluster": clusters, "name": pd.Categorical.from_codes(clusters, pd.Index(names))}


def cluster_count(estimator: BaseEstimator) -> int:
    """Return how many clusters an estimator has; 0 for a classifier or a regressor."""
    if isinstance(estimator, BaseSOM):
        return int(estimator.node_clusters_.max()) + 1
    return len(estimator.cluster_centers_) if isinstance(estimator, GranularSOM) else 0


def winners_of(assignments: pd.DataFrame, columns: int) -> np.ndarray:
    """Return each row's node on a map of so many columns, or -1."""
    winners = np.multiply(assignments["row"].to_numpy(), columns, dtype=np.int32)
    winners += assignments["column"].to_numpy()
    return np.maximum(winners, -1, out=winners)


def agreement(
    estimator: BaseEstimator, assignments: pd.DataFrame, labels: "pd.Series[Any] | None"
) -> dict[str, float]:
    """Compare the assignments with the known classes, which are in the same order."""
    if labels is None:
        return {}
    known = labels.notna().to_numpy()
    if "cluster" not in assignments:
        if not is_classifier(estimator):
            targets = pd.to_numeric(labels.astype(object), errors="coerce").to_numpy(float)
            known = ~np.isnan(targets)
            return regression_table(targets[known], assignments["prediction"].to_numpy()[known])
        right = assignments["prediction"].astype(str).to_numpy() == labels.astype(str).to_numpy()
        return {"accuracy": float(right[known].mean())}
    clusters = assignments["cluster"].to_numpy()
    if not (known & (clusters >= 0)).any():
        return {}
    quality = {}
    if isinstance(estimator, BaseSOM):
        winners = winners_of(assignments, estimator.lattice.columns)
        quality["node_purity"] = metrics.purity(labels, winners)
        if estimator.n_clusters is None:
            return quality  # hundreds of single nodes are no clustering to compare with classes
    quality["purity"] = metrics.purity(labels, clusters)
    return quality | metrics.external_indices(labels, clusters)


def _shown_rows(assignments: pd.DataFrame, features: int) -> np.ndarray:
    """Return all positions, or a random sample with rows of each node or cluster, however rare."""
    rows, limit = len(assignments), int(np.clip(SHOWN_VALUES // features, *SHOWN_ROWS))
    if rows <= limit:
        return np.arange(rows)
    chosen = np.random.default_rng(0).choice(rows, limit, replace=False)
    if groups := [name for name in ("cluster", "row", "column") if name in assignments]:
        firsts = None
        for span in row_spans(rows, 1, 1 << 18):
            part = assignments.iloc[span][groups].set_axis(pd.RangeIndex(span.start, span.stop))
            firsts = pd.concat([firsts, part]).groupby(groups).head(_FEW_ROWS)
        assert firsts is not None
        turns = firsts.groupby(groups).cumcount()
        few = turns.sort_values(kind="stable")  # first one of each, then two
        chosen = np.concatenate(
            [chosen, few.index[: min(limit, max(limit // 10, few.eq(0).sum()))]]
        )
    return np.unique(chosen)


def _values_at(rows: Table, positions: np.ndarray) -> np.ndarray:
    if not rows.shape[1]:
        return np.empty((len(positions), 0))
    return (rows if len(positions) == len(rows) else rows.take(positions)).array()
