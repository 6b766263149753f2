"""Test the clusters of a result against gene sets. The rows' ids may be probes."""

import os
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Literal, TypeAlias

import pandas as pd

from somics._text import count_of, log, quoted
from somics.data import align
from somics.data.table import as_text
from somics.enrich import Enrichment, GeneSets, best_identifiers, enrich, read_gene_sets
from somics.io.files import PathLike
from somics.io.labels import read_labels
from somics.io.read import open_table
from somics.results.findings import Findings, Found
from somics.results.significance import SIGNIFICANT_FDR
from somics.steps.pipeline import final_step

Genes: TypeAlias = "PathLike | pd.Series[Any] | None"

_FEW_SETS = 10
_MOST_CLUSTERS = 30
# Ids are genes if this share of an even sample of them is in the sets.
_ENOUGH_MATCHED, _TRIED_IDS = 0.1, 10_000


def enriched(
    findings: Found,
    gene_sets: PathLike | Mapping[str, Iterable[str]],
    genes: Genes,
    table: PathLike | None,
    min_size: int,
    max_size: int | None,
    background: Literal["annotated", "all"] = "annotated",
) -> Found:
    """Return the findings with the terms of their clusters and spots, and with each row's gene."""
    if "cluster" not in findings.assignments:
        raise ValueError("this result holds no clusters; use one of map or cluster")
    if isinstance(gene_sets, Mapping):
        sets = gene_sets if isinstance(gene_sets, GeneSets) else GeneSets(gene_sets)
    else:
        sets = read_gene_sets(gene_sets)
        log.info(f"Read {Path(gene_sets).name}: {len(sets):,} gene sets")
    names = _genes(findings, sets, genes, table)
    clustered = findings.assignments["cluster"].to_numpy() >= 0
    rows = findings.assignments[clustered]
    test = partial(
        enrich,
        names[clustered].tolist(),
        gene_sets=sets,
        min_size=min_size,
        max_size=max_size,
        background=background,
    )
    found = test(rows["cluster"].to_numpy())
    log.info(f"Matched {found.matched:,} of {found.identifiers:,} identifiers ({names.name})")
    which = "the clustered genes that are in some set" if background == "annotated" else "all"
    log.info(f"Background: {found.background:,} genes ({which})")
    if background == "annotated" and len(sets) <= _FEW_SETS:
        advice = "for a few sets of your own, use `background=all`"
        warnings.warn(f"the background has only the genes of these sets; {advice}", stacklevel=2)
    tables = {**findings.tables, "enrichment": found.table}
    has_spots = "spot" in rows and bool((rows["spot"] >= 0).any())
    # Where each node is a cluster, the spots say more.
    if not has_spots or findings.model is None or final_step(findings.model).n_clusters:
        _log_best(found, rows["cluster"], "cluster")
    if has_spots:
        of_spots = test(rows["spot"].to_numpy(), keep_unassigned=True)
        _log_best(of_spots, rows["spot"], "spot")
        tables["spot_enrichment"] = of_spots.table.rename(
            columns={"cluster": "spot", "cluster_size": "spot_size"}
        )
    return replace(findings, tables=tables, annotations=_with_genes(findings, names))


def _with_genes(findings: Findings, names: "pd.Series[Any]") -> pd.DataFrame:
    """Return the annotations, with the genes first unless the ids or a column already say them."""
    genes = names.astype("string").fillna("").tolist()
    known = (column.astype("string").fillna("") for _, column in findings.annotations.items())
    if any(column.tolist() == genes for column in (as_text(findings.assignments.index), *known)):
        return findings.annotations
    name = "gene (2)" if "gene" in findings.annotations else "gene"
    added = pd.DataFrame({name: [gene or None for gene in genes]}, dtype=object)
    return added.join(findings.annotations.drop(columns=name, errors="ignore"))


def _genes(
    findings: Findings, sets: GeneSets, genes: Genes, table: PathLike | None
) -> "pd.Series[Any]":
    """Return each row's gene, named after where it was found."""
    ids = pd.Series(as_text(findings.assignments.index), name="id")
    if isinstance(genes, pd.Series):
        return pd.Series(align(genes, findings.assignments.index, "genes"))
    if genes is not None and Path(genes).is_file():
        return read_labels(genes, ids).rename(Path(genes).name)
    tried = ids[:: 1 + len(ids) // _TRIED_IDS]
    if genes is None and table is None and tried.map(sets.knows).mean() > _ENOUGH_MATCHED:
        return ids

    annotations = findings.annotations if table is None else _annotations(table, findings, ids)
    columns = ids.to_frame().join(annotations.rename(columns={"id": "id (2)"}))
    name = str(best_identifiers(columns, sets)) if genes is None else os.fspath(genes)
    if name not in columns:
        raise ValueError(
            f"`genes={name}` is no file and no annotation; there are {quoted(columns)}"
        )
    names = columns[name]
    if not any(map(sets.knows, names.dropna())):
        raise ValueError(
            f"none of the identifiers ({quoted(names.dropna())}) is in the gene sets "
            f"({quoted(next(iter(sets.values())))}). If they are probes, give their genes with "
            "`genes` or `table`; if they are samples, cluster the genes instead"
        )
    return names


def _annotations(path: PathLike, findings: Findings, ids: "pd.Series[str]") -> pd.DataFrame:
    """Read a table as the result's input was read, and return its annotations of these ids."""
    options = findings.summary.get("options", {})
    aside = [name for name in (*options.get("ignore", ()), options.get("labels")) if name]
    with warnings.catch_warnings(action="ignore"):  # they were shown when the result was made
        table = open_table(
            [path], annotations=aside, sheet=options.get("sheet"), layer=options.get("layer")
        )
    info = table.column_info if options.get("transpose") else table.row_info
    info = info.set_axis(as_text(info.index))
    if info.index.tolist() != ids.tolist():
        info = info[~info.index.duplicated()].reindex(ids)
    return info.reset_index(drop=True)


def _log_best(found: Enrichment, groups: "pd.Series[int]", noun: str) -> None:
    best = found.best(fdr=SIGNIFICANT_FDR)
    enriched = best.groupby("cluster")["fdr"].min()
    shown = enriched.nsmallest(_MOST_CLUSTERS).index
    strongest = f"; the {len(shown)} strongest follow" if len(shown) < len(enriched) else ""
    tested = count_of(groups[groups >= 0].nunique(), noun)
    log.info(f"{len(enriched):,} of {tested} have a term at FDR {SIGNIFICANT_FDR}{strongest}")
    for cluster, terms in best[best["cluster"].isin(shown)].groupby("cluster"):
        log.info(f"{noun.title()} {cluster} ({terms['cluster_size'].iloc[0]:,} genes)")
        for term in terms.itertuples():
            log.info(f"  FDR {term.fdr:<8.2g} {term.overlap:>4} of {term.size:<4} {term.term}")
