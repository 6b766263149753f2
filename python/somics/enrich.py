"""Which gene sets are over-represented in each cluster of genes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.stats import false_discovery_control, hypergeom

from somics._options import check_integer
from somics._text import some
from somics.data.gate import row_names
from somics.data.labels import encode_clusters
from somics.io.gene_sets import GeneSets, gene_key, read_gene_sets

__all__ = ["Enrichment", "GeneSets", "best_identifiers", "enrich", "read_gene_sets"]


@dataclass(frozen=True)
class Enrichment:
    """The result of `enrich`.

    Attributes
    ----------
    table : DataFrame
        A row for each cluster and term that share a gene, by cluster and then by p-value:
        `cluster`, `term`, `overlap`, `size` (the term's measured genes), `cluster_size`, `fold`
        (overlap over its expectation), `p_value`, `fdr` and `genes` (those of the overlap).
    identifiers, matched : int
        How many rows have a cluster and an identifier, and how many of them the gene sets know.
    """

    table: pd.DataFrame
    identifiers: int
    matched: int

    def best(self, count: int = 3, fdr: float = 0.05) -> pd.DataFrame:
        """The first `count` terms of each cluster, among those at or below `fdr`."""
        return self.table[self.table["fdr"] <= fdr].groupby("cluster").head(count)


def enrich(
    genes: Iterable[Any],
    clusters: ArrayLike,
    gene_sets: Mapping[str, Iterable[str]],
    *,
    min_size: int = 1,
    max_size: int | None = None,
) -> Enrichment:
    """Test every cluster against every gene set.

    The test is the one-sided hypergeometric one, and its background is the genes given, not the
    genome. The false discovery rate is Benjamini and Hochberg's, over all the tests together.

    Parameters
    ----------
    genes : iterable of shape (rows,)
        An identifier per row. Padding and letter case do not matter. A gene with several probes
        counts once, in the cluster that has most of them. Rows with no identifier are left out.
    clusters : array-like of shape (rows,)
        The cluster of each row. Unassigned rows (-1) are left out. A Series is joined to the
        index of `genes`, or to `genes` itself if that is an Index.
    gene_sets : mapping
        The genes of each term: the result of `read_gene_sets`, or a plain dict.
    min_size, max_size : int
        Test only the terms with this many measured genes.

    Examples
    --------
    >>> result = enrich(["a", "b", "c", "d"], [0, 0, 1, 1], {"first": ["A", "B"]})
    >>> result.table[["cluster", "term", "overlap", "genes"]]
       cluster   term  overlap genes
    0        0  first        2  a, b
    """
    check_integer("min_size", min_size, 1)
    largest = np.inf if max_size is None else check_integer("max_size", max_size, min_size)
    sets = _as_gene_sets(gene_sets)
    names = ["" if gene is np.ma.masked or pd.isna(gene) else str(gene).strip() for gene in genes]
    index = genes if isinstance(genes, pd.Index) else row_names(genes)
    codes, cluster_names = encode_clusters(clusters, len(names), index)
    rows = pd.DataFrame({"cluster": codes, "name": names, "gene": map(sets.resolve, names)})
    rows = rows[(rows["cluster"] >= 0) & (rows["gene"] != "")]
    matched = sum(map(sets.knows, rows["name"]))
    if not matched:
        raise ValueError(
            f"none of the identifiers ({some(rows['name'])}) is in the gene sets, "
            f"of which the first has {some(next(iter(sets.values()), ()))}"
        )

    # Well-studied genes have more probes and more terms, so counting each probe finds false terms.
    votes = rows.groupby(["gene", "cluster"])["name"].transform("size").to_numpy()
    measured = rows.iloc[np.argsort(-votes, kind="stable")].drop_duplicates("gene").sort_index()
    background = set(measured["gene"])
    members = pd.DataFrame(
        [(term, key) for term in sets for key in background & set(map(gene_key, sets[term]))],
        columns=["term", "gene"],
    )
    sizes = members["term"].value_counts()
    sizes = sizes[sizes.between(min_size, largest)]
    hits = measured.merge(members[members["term"].isin(sizes.index)], on="gene")
    table = _test(hits, sizes, measured["cluster"].value_counts(), len(background))
    table["cluster"] = cluster_names[table["cluster"].to_numpy()]
    return Enrichment(table, len(rows), matched)


def best_identifiers(annotations: pd.DataFrame, gene_sets: Mapping[str, Iterable[str]]) -> Any:
    """Name the column that holds the most genes of `gene_sets`; in a tie, the first.

    This finds the gene symbols of a table whose rows are probes.
    """
    sets = _as_gene_sets(gene_sets)
    known = [sum(map(sets.knows, column.dropna().unique())) for _, column in annotations.items()]
    return annotations.columns[int(np.argmax(known))]


def _as_gene_sets(gene_sets: Mapping[str, Iterable[str]]) -> GeneSets:
    return gene_sets if isinstance(gene_sets, GeneSets) else GeneSets(gene_sets)


def _test(
    hits: pd.DataFrame, sizes: "pd.Series[int]", cluster_sizes: "pd.Series[int]", background: int
) -> pd.DataFrame:
    """Turn a row per cluster, term and shared gene into a row per test."""
    hits = hits.sort_values(["cluster", "term"], kind="stable")
    table = hits.groupby(["cluster", "term"], sort=False).size().reset_index(name="overlap")
    table["size"] = table["term"].map(sizes).astype(int)
    table["cluster_size"] = table["cluster"].map(cluster_sizes).astype(int)
    table["fold"] = table["overlap"] * background / (table["size"] * table["cluster_size"])
    # Many tests have the same three counts, and a tail is slow to sum.
    same = table.groupby(["overlap", "size", "cluster_size"]).ngroup().to_numpy()
    distinct = table.iloc[np.unique(same, return_index=True)[1]]
    tails = hypergeom.sf(
        distinct["overlap"] - 1, background, distinct["size"], distinct["cluster_size"]
    )
    table["p_value"] = np.take(tails, same)
    # The tests with no overlap have p = 1. They get no row, but they count in the correction.
    share_listed = len(table) / max(len(sizes) * len(cluster_sizes), 1)
    table["fdr"] = np.minimum(false_discovery_control(table["p_value"]) / share_listed, 1)
    names = iter(hits["name"].tolist())
    table["genes"] = [", ".join(islice(names, overlap)) for overlap in table["overlap"]]
    return table.sort_values(["cluster", "p_value", "term"], ignore_index=True)
