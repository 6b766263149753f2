"""Give the result of a map other clusters, or names for them. No row is read or placed again."""

import warnings
from collections.abc import Iterable
from copy import copy
from dataclasses import replace
from numbers import Integral
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline

from somics._options import check_integer
from somics._text import count_of, listing, log
from somics.assays import ASSAYS
from somics.io.cluster_names import Names, read_cluster_names
from somics.io.result import REPORT
from somics.results.examine import agreement, cluster_columns, cluster_count, winners_of
from somics.results.findings import Found
from somics.results.names import cluster_names, named
from somics.results.study import with_study
from somics.som.base import BaseSOM
from somics.som.valleys import judge_splits
from somics.steps.pipeline import binned_assembly, final_step
from somics.workflows.fcs_copies import with_fcs_again
from somics.workflows.fitting import log_quality

Count: TypeAlias = int | Iterable[int] | Literal["auto"]

_AUTOMATIC = range(1, 41)
# Any other table is taken to depend on the clusters.
_LASTING_TABLES = ("spots", "spot_profiles", "spot_enrichment", "foreignness")


def counts_in(k: Count) -> list[int]:
    """Return the numbers of clusters that `k` allows, in rising order."""
    if isinstance(k, str) and k == "auto":
        return list(_AUTOMATIC)
    counts = list(k) if isinstance(k, Iterable) and not isinstance(k, str) else [k]
    if not counts or not all(isinstance(count, Integral) for count in counts):
        raise ValueError(f'`k` must be a number of clusters, a range or "auto"; got {k!r}')
    return sorted({check_integer("k", count, 1) for count in counts})


def regrouped(
    findings: Found, k: Count | None, names: "Names | None", grouping: str | None
) -> Found:
    """Do the work of `Result.regroup`."""
    som = None if findings.model is None else final_step(findings.model)
    if not isinstance(som, BaseSOM) or not findings.fitted:
        raise ValueError("only the result of a map can be regrouped")
    if binned_assembly(findings.model):
        raise ValueError("bins are no groups of nodes; run somics bin again")
    if (k is None) == (names is None):
        raise ValueError("give either `k` or `names`")
    if k is None and grouping is not None:
        raise ValueError("`grouping` makes new clusters, so it goes with `k`")
    if k is not None:
        if cluster_names(som):
            log.info("The names were those of the earlier clusters, and go with them.")
        som = copy(som).set_params(grouping=grouping or som.grouping)
        findings = with_count(findings, som, counts_in(k))
    elif names is not None:
        findings = _with_map(findings, named(som, read_cluster_names(names)))
    log_quality(findings)
    return findings


def with_count(findings: Found, som: BaseSOM, counts: list[int]) -> Found:
    """Group the nodes of `som` into the most of these `counts` whose last split is clear."""
    if counts[0] > (occupied := np.count_nonzero(som.hits_)):
        raise ValueError(f"`k={counts[0]}`: only {occupied} of the map's nodes hold rows")
    if len(counts) == 1:
        return _with_map(findings, som.regroup(counts[0]))
    if findings.shown is None:
        raise ValueError("this result holds no values to choose `k` by; give one number")
    winners = winners_of(findings.assignments.iloc[findings.shown.index], som.lattice.columns)
    splits = judge_splits(som, findings.shown.to_numpy(), winners, counts)
    clear = splits.index[splits["clear"]].tolist()
    if clear:
        among = listing([str(count) for count in clear], 40)
        choice = f"k = {clear[-1]}, the most at which a valley parts the last split (of {among})"
    else:
        choice = f"k = {counts[0]}, since no valley parts the clusters of any split"
    log.info("Chose %s", choice)
    findings = _with_map(findings, som.regroup(max(clear, default=counts[0])))
    clusters = {**findings.summary["clusters"], "choice": choice}
    summary, tables = (
        {**findings.summary, "clusters": clusters},
        {**findings.tables, "splits": splits},
    )
    return replace(findings, summary=summary, tables=tables)


def _with_map(findings: Found, som: BaseSOM) -> Found:
    """Put in a map with the same nodes, and make anew all that follows from its clusters."""
    assert findings.model is not None
    before, count = findings, cluster_count(som)
    clusters = som.clusters_of(winners_of(findings.assignments, som.lattice.columns))
    others = findings.assignments.drop(columns=["cluster", "name"], errors="ignore")
    assignments = pd.DataFrame(cluster_columns(som, clusters) | dict(others.items()), copy=False)
    same = np.array_equal(clusters, findings.assignments["cluster"])

    lasting = {name: t for name, t in findings.tables.items() if same or name in _LASTING_TABLES}
    assay = ASSAYS[findings.summary.get("input", {}).get("kind", "values")]
    tables = lasting | assay.summaries(findings.annotations.assign(cluster=clusters), count)
    outdated = (REPORT,) if same else (REPORT, "bins", "fcs/")
    summary = {name: value for name, value in findings.summary.items() if name != "comparison"}
    summary["clusters"] = {"count": count, "grouping": som.grouping, "names": cluster_names(som)}
    findings = replace(
        findings,
        model=_ending_in(findings.model, som),
        assignments=assignments,
        quality={**findings.quality, **agreement(som, assignments, findings.labels)},
        tables=tables,
        summary=summary,
        kept={name: v for name, v in findings.kept.items() if same or name != "marker_values"},
        files={name: f for name, f in findings.files.items() if not name.startswith(outdated)},
    )
    sizes = [f"{size:,}" for size in np.bincount(clusters + 1, minlength=count + 1)[1:]]
    log.info(f"{count_of(count, 'cluster')}, of {listing(sizes, 12)} rows")

    if "events" in findings.kept:
        findings = with_study(findings)
    if not same and any(name.startswith("fcs/") for name in before.files):
        findings = with_fcs_again(findings, before)
    if design := before.summary.get("comparison"):
        from somics.results.comparison import compared  # SciPy's statistics are slow to load

        findings = compared(findings, **design)
    gone = [f"{name}.tsv" for name in before.tables if name not in {*findings.tables, "splits"}]
    gone += sorted({name.split("/")[0] for name in before.files.keys() - {*findings.files, REPORT}})
    if gone:
        warnings.warn(f"dropped, as of the earlier clusters: {listing(gone, 8)}", stacklevel=2)
    return findings


def _ending_in(model: BaseEstimator, som: BaseSOM) -> BaseEstimator:
    if not isinstance(model, Pipeline):
        return som
    pipeline, (name, last) = copy(model), model.steps[-1]
    pipeline.steps = [*model.steps[:-1], (name, _ending_in(last, som))]
    return pipeline
