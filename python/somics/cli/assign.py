"""What each kind of model says of some rows: the columns of assignments.tsv, and their quality."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from somics import metrics
from somics.cli.inputs import Input
from somics.io import fcs, genomes
from somics.io.fasta import is_fasta
from somics.io.output import Content

Labels: TypeAlias = "pd.Series[str] | None"
Assigned: TypeAlias = tuple[dict[str, Any], dict[str, Any]]


def to_nodes(som: Any, X: Any, labels: Labels) -> Assigned:
    """Place the rows on a map."""
    winners, distances = som.match(X)
    columns = node_columns(som, winners, distances)
    return columns, map_quality(som, X, winners, columns["cluster"], labels)


def node_columns(som: Any, winners: np.ndarray, distances: np.ndarray) -> dict[str, Any]:
    """Return the columns of assignments.tsv for a map."""
    row, column = np.where(winners >= 0, np.divmod(winners, som.lattice.columns), -1)
    return {
        "cluster": som.clusters_of(winners),
        "distance": distances,
        "row": row,
        "column": column,
    }


def map_quality(
    som: Any, X: Any, winners: np.ndarray, clusters: np.ndarray, labels: Labels
) -> dict[str, Any]:
    """Return the quality figures of a map."""
    quality = {
        "quantization_error": som.quantization_error(X),
        "topographic_error": som.topographic_error(X),
    }
    if labels is not None and (winners >= 0).any():
        quality["node_purity"] = metrics.purity(labels, winners)
    # Hundreds of single nodes are no clustering to compare with a few classes.
    return quality | _cluster_quality(clusters, labels if som.n_clusters else None)


def to_clusters(model: Any, X: Any, labels: Labels) -> Assigned:
    """Give each row to the nearest centre of a `GranularSOM`."""
    clusters, distances = model.match(X)
    quality = {"quantization_error": model.quantization_error(X)}
    columns = {"cluster": clusters, "distance": distances, "certainty": model.certainty(X)}
    return columns, quality | _cluster_quality(clusters, labels)


def _cluster_quality(clusters: np.ndarray, labels: Labels) -> dict[str, Any]:
    quality: dict[str, Any] = {"unassigned": int(np.count_nonzero(clusters < 0))}
    if labels is not None and (clusters >= 0).any():
        quality["purity"] = metrics.purity(labels, clusters)
        quality |= metrics.external_indices(labels, clusters)
    return quality


def to_classes(classifier: Any, X: Any, labels: Labels) -> Assigned:
    """Classify the rows. A classifier that can abstain says where it does, and by which region."""
    prediction, probabilities = classifier.predict(X), classifier.predict_proba(X)
    columns = {"prediction": prediction, "probability": probabilities.max(axis=1)}
    quality = {}
    if labels is not None:
        known = labels.notna().to_numpy()
        quality["accuracy"] = float(np.mean((prediction.astype(str) == labels)[known]))
    if hasattr(classifier, "predict_or_abstain"):
        columns["abstained"] = pd.isna(classifier.predict_or_abstain(X))
        columns["region"] = classifier.predict_region(X)
        quality["abstained"] = int(columns["abstained"].sum())
    names = [f"probability_{name}" for name in classifier.classes_]
    return columns | dict(zip(names, probabilities.T, strict=True)), quality


def to_values(regressor: Any, X: Any) -> Assigned:
    """Predict a number, or several, for each row."""
    values = regressor.predict(X)
    first, *others = values.reshape(len(values), -1).T
    return {"prediction": first} | {f"prediction_{n}": v for n, v in enumerate(others, 2)}, {}


def by_any(estimator: Any, X: Any, labels: Labels) -> Assigned:
    """Apply whichever of the above suits the estimator."""
    if hasattr(estimator, "winners"):
        return to_nodes(estimator, X, labels)
    if hasattr(estimator, "cluster_centers_"):
        return to_clusters(estimator, X, labels)
    if hasattr(estimator, "classes_"):
        return to_classes(estimator, X, labels)
    return to_values(estimator, X)


def bin_sources(paths: Sequence[Path], wanted: bool) -> Sequence[Path]:
    """Return the files from which `--bins` copies sequences."""
    if wanted and not all(map(is_fasta, paths)):
        raise ValueError("--bins copies sequences, so the input must be FASTA files")
    return paths if wanted else ()


def by_source(data: Input, clusters: np.ndarray, fasta: Sequence[Path]) -> dict[str, Content]:
    """Sum up the clusters: per record for windows of DNA, and per file for cytometry."""
    info, files = data.table.row_info, dict[str, Content]()
    if data.table.kind == "kmers" and {"file", "record"} <= set(info.columns):
        files["bins.tsv"] = bins = genomes.contig_bins(info, clusters)
        if fasta:
            files["bins"] = partial(genomes.write_bins, fasta, bins)
    elif data.table.kind == "fcs" and "file" in info.columns:
        files["abundance.tsv"] = fcs.cluster_abundance(info["file"], clusters)
    return files
