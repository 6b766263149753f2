"""Divide a table's rows into clusters by SOMGCL."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from somics import metrics
from somics._options import check_choice, check_integer
from somics._text import listing, log
from somics.assays import Overrides
from somics.data import Table
from somics.granular import CountChoice, GranularSOM, consensus_matrix, internal_indices
from somics.granular.consensus import COMPARED_ROWS
from somics.granular.counts import DUNN_ROWS, fit_counts
from somics.io.files import PathLike
from somics.results.findings import Findings
from somics.steps.pipeline import fit_steps
from somics.workflows.counting import count_clusters
from somics.workflows.fitting import choose, log_quality, sum_up
from somics.workflows.inputs import Data, Reading, file_name, load_table
from somics.workflows.progress import progress_bar
from somics.workflows.running import naming, options_for, workflow
from somics.workflows.samples import with_sample_tables

_MOST_COUNTS = 100


@workflow("cluster", Reading, Overrides)
def cluster_table(
    data: Data,
    k: int | str | Iterable[int] = "auto",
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

    `data`, `seed`, `threads`, `output` and `**options` are as in `map_table`.

    Parameters
    ----------
    k : int, range or "auto", default "auto"
        The number of clusters. For a range, and for "auto", which is 2 to 10, see `choose_count`.
        It may find that there is only one.
    metric : "euclidean", "cosine" or "correlation", optional
        By default Euclidean. The steps for an expression table z-score its rows, to the effect of
        correlation.
    starts, epochs : int, default 10
        The starts, of which the best is kept, and the passes in each.
    resamples : int, optional
        The pairs of resamples that measure each count's stability; by default 100 to 1,000.

    Returns
    -------
    Result
        Its `tables` are `centers` and `markers`, with `confusion`, `counts` and `associations`
        where they apply.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> result = cluster_table(load_wine(as_frame=True).frame, 3, labels="target")
    >>> result.quality["adjusted_rand"] > 0.8
    True
    """
    reading, overrides = options_for(Reading, options), options_for(Overrides, options)
    counts = _counts(k)
    fixed = counts[0] if counts and len(counts) == 1 else None
    if resamples is not None and fixed:
        raise ValueError("`resamples` compares counts, so `k` must be auto or a range")
    table = load_table(data, reading, annotations=overrides.annotations)
    with naming(file_name(data)):
        choice = choose(table, "cluster", overrides, reading.transpose)
        rows = fit_steps(choice.steps, table)
        rows = replace(rows, values=rows.array())
        som = GranularSOM(
            metric=metric or choice.metric, n_init=starts, epochs=epochs, random_state=seed
        )
        tables, choices = {}, list(choice.reasons)
        if not fixed:
            found, said = count_clusters(
                choice, table, rows, counts, metric=som.metric, resamples=resamples, seed=seed
            )
            tables["counts"], choices = _with_indices(found, som, rows), [*choices, *said]
        assignment = som.set_params(n_clusters=fixed or found.best).fit_assign(rows)
        if len(rows) > DUNN_ROWS and som.n_clusters > 1:
            choices.append(f"Dunn's index is from about {DUNN_ROWS:,} of the rows")
            log.info(choices[-1])
        details = {"choices": choices, "clusters": {"count": som.n_clusters, "metric": som.metric}}
        findings = sum_up(choice.pipeline(som), table, rows, assignment, **details)
        indices = internal_indices(som, rows, assignment) if som.n_clusters > 1 else {}
        quality = {**indices, **findings.quality}
        kept = dict(findings.kept)
        if som.n_clusters > 1 and (len(rows) <= COMPARED_ROWS or not fixed):
            kept["consensus"] = consensus_matrix(som, rows)

    sizes = [f"{size:,}" for size in np.bincount(som.labels_[som.labels_ >= 0])]
    log.info(f"Clusters: {len(sizes)} by the {som.metric} metric, of {listing(sizes, 12)} rows")
    if findings.labels is not None:
        tables["confusion"] = metrics.matched_confusion(findings.labels, assignment.clusters)
        log.info(tables["confusion"].to_string(max_rows=20, max_cols=20))
    tables["centers"] = pd.DataFrame(
        som.cluster_centers_.T, pd.Index(rows.features, name="feature")
    )
    if som.n_clusters > 1:
        tables["markers"] = som.markers()
    findings = replace(findings, quality=quality, tables={**tables, **findings.tables}, kept=kept)
    findings = with_sample_tables(findings, choice, table)
    log_quality(findings)
    return findings


def _counts(k: int | str | Iterable[int]) -> list[int] | None:
    if isinstance(k, str):
        check_choice("k", k, ("auto",))
        return None
    counts = [check_integer("k", count, 2) for count in (k if isinstance(k, Iterable) else [k])]
    if not 1 <= len(counts) <= _MOST_COUNTS:
        raise ValueError(f"`k` must be a rising range of at most {_MOST_COUNTS} counts")
    return counts


def _with_indices(found: CountChoice, som: GranularSOM, rows: Table) -> pd.DataFrame:
    """Fit each count to the rows that were compared, and add the indices of its clusters."""
    compared = rows.take(np.sort(found.rows))
    with progress_bar("Comparing", "count") as progress:
        models, indices = fit_counts(som, compared, found.table.index.tolist(), progress)
    if (labels := compared.labels) is not None and labels.count():
        indices["adjusted_rand"] = [
            metrics.adjusted_rand(labels, m.labels_) for m in models.values()
        ]
    log.info(found.table.reset_index().to_string(index=False, float_format="{:.3f}".format))
    return found.table.join(indices)
