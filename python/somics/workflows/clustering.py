"""Divide a table's rows into clusters by SOMGCL."""

from collections.abc import Iterable
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from somics import metrics
from somics._options import check_integer
from somics._text import listing, log
from somics.assays import Overrides
from somics.data import Table
from somics.granular import GranularSOM, compare_counts, internal_indices
from somics.io.files import PathLike
from somics.results.findings import Findings
from somics.steps import fit_steps
from somics.workflows.fitting import choose, log_quality, sum_up
from somics.workflows.inputs import Data, Reading, file_name, load_table
from somics.workflows.progress import progress_bar
from somics.workflows.running import naming, options_for, workflow

_RESAMPLES = 10


@workflow("cluster", Reading, Overrides)
def cluster_table(
    data: Data,
    k: int | Iterable[int],
    *,
    metric: str | None = None,
    starts: int = 10,
    epochs: int = 10,
    resamples: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    output: PathLike | None = None,
    **options: Any,
) -> Findings:
    """Cluster a table's rows by granular competitive learning, as `somics cluster` does.

    Known classes only judge the clusters, and never influence them.

    Parameters
    ----------
    data, seed, threads, output, **options
        As in `map_table`.
    k : int or range
        The number of clusters. A range compares counts, and keeps the most stable.
    metric : {"euclidean", "cosine", "correlation"}, optional
        By default correlation for samples of an expression table, and otherwise Euclidean.
    starts, epochs : int, default 10
        The starts, of which the best is kept, and the passes in each.
    resamples : int, default 10
        For a range: the resamples that measure each count's stability.

    Returns
    -------
    Result
        Its `tables` are `centers` and `markers`, with `confusion` and `counts` where they apply.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> result = cluster_table(load_wine(as_frame=True).frame, 3, labels="target")
    >>> result.quality["adjusted_rand"] > 0.8
    True
    """
    reading, overrides = options_for(Reading, options), options_for(Overrides, options)
    counts = [check_integer("k", n, 2) for n in ([k] if isinstance(k, Integral) else k)]  # type: ignore[union-attr]
    if resamples is not None and len(counts) == 1:
        raise ValueError("`resamples` compares counts, so `k` must be a range")
    table = load_table(data, reading)
    with naming(file_name(data)):
        choice = choose(table, "cluster", overrides, reading.transpose)
        rows = fit_steps(choice.steps, table)
        rows = replace(rows, values=rows.array())
        som = GranularSOM(
            metric=metric or choice.metric, n_init=starts, epochs=epochs, random_state=seed
        )
        tables = {}
        if len(counts) == 1:
            assignment = som.set_params(n_clusters=counts[0]).fit_assign(rows)
        else:
            som, tables["counts"] = _most_stable(som, rows, counts, resamples or _RESAMPLES)
            assignment = som.assign(rows)
        found = {"count": som.n_clusters, "metric": som.metric}
        findings = sum_up(
            choice.pipeline(som), table, rows, assignment, choices=choice.reasons, clusters=found
        )
        quality = {**internal_indices(som, rows, assignment), **findings.quality}

    sizes = [f"{size:,}" for size in np.bincount(som.labels_[som.labels_ >= 0])]
    log.info(f"Clusters: {len(sizes)} by the {som.metric} metric, of {listing(sizes, 12)} rows")
    if findings.labels is not None:
        tables["confusion"] = metrics.matched_confusion(findings.labels, assignment.clusters)
        log.info(tables["confusion"].to_string(max_rows=20, max_cols=20))
    tables["centers"] = pd.DataFrame(
        som.cluster_centers_.T, pd.Index(rows.features, name="feature")
    )
    tables["markers"] = som.markers()
    findings = replace(findings, quality=quality, tables={**tables, **findings.tables})
    log_quality(findings)
    return findings


def _most_stable(
    som: GranularSOM, rows: Table, counts: list[int], resamples: int
) -> tuple[GranularSOM, pd.DataFrame]:
    with progress_bar("Comparing", "count") as progress:
        found = compare_counts(som, rows, counts, resamples=resamples, progress=progress)
    if rows.labels is not None:
        models = found.models.values()
        found.table["adjusted_rand"] = [
            metrics.adjusted_rand(rows.labels, m.labels_) for m in models
        ]
    log.info(found.table.reset_index().to_string(index=False, float_format="{:.3f}".format))
    return found.models[found.best], found.table
