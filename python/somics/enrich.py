"""Which gene sets are over-represented in each cluster of genes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.stats import false_discovery_control, hypergeom

from somics._options import check_integer
from somics._text import quoted
from somics.data.gate import row_names
from somics.data.labels import encode_clusters
from somics.io.gene_sets import GeneSets, read_gene_sets

__all__ = ["Enrichment", "GeneSets", "best_identifiers", "enrich", "read_gene_sets"]


@dataclass(frozen=True)
class Enrichment:
    """The result of `enrich`.

    Attributes
    ----------
    table : DataFrame
        A row for each cluster and term that share a gene, by cluster and then by p-value:
        `cluster`, `term`, `overlap`, `size` and `cluster_size` (all within the background),
        `fold` (overlap over its expectation), `p_value`, `fdr` and `genes` (those of the overlap).
    identifiers, matched : int
        How many rows have a cluster and an identifier, and how many of them the gene sets know.
    background : int
        The number of genes against which the clusters were tested.
    """

    table: pd.DataFrame
    identifiers: int
    matched: int
    background: int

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
    background: Literal["annotated", "all"] = "annotated",
    keep_unassigned: bool = False,
) -> Enrichment:
    """Test every cluster against every gene set.

    The test is the one-sided hypergeometric one. The false discovery rate is Benjamini and
    Hochberg's, over all the tests together.

    Parameters
    ----------
    genes : iterable of shape (rows,)
        An identifier per row. Padding, letter case and Ensembl versions do not matter. A gene with
        several probes counts once, in the cluster that has most of them. Rows with no identifier
        are left out.
    clusters : array-like of shape (rows,)
        The cluster of each row. Unassigned rows (-1) are left out. A Series is joined to the
        index of `genes`, or to `genes` itself if that is an Index.
    gene_sets : mapping
        The genes of each term: the result of `read_gene_sets`, or a plain dict.
    min_size : int, default 1
    max_size : int, optional
        Test only the terms with from `min_size` to `max_size` measured genes.
    background : {"annotated", "all"}, default "annotated"
        The genes given that are in some set, or all of them. Annotated genes are better expressed
        than others and so cluster together: "all" suits only a few sets of one's own.
    keep_unassigned : bool, default False
        Count the unassigned rows in the background, as for modules that hold only some genes.

    Examples
    --------
    >>> result = enrich(["a", "b", "c", "d"], [0, 0, 1, 1], {"first": ["A", "B"], "next": ["C"]})
    >>> result.table[["cluster", "term", "overlap", "genes"]]
       cluster   term  overlap genes
    0        0  first        2  a, b
    1        1   next        1     c
    """
    check_integer("min_size", min_size, 1)
    largest = np.inf if max_size is None else check_integer("max_size", max_size, min_size)
    if background not in ("annotated", "all"):
        raise ValueError(f"`background` must be 'annotated' or 'all'; got {background!r}")
    sets = _as_gene_sets(gene_sets)
    names = ["" if gene is np.ma.masked or pd.isna(gene) else str(gene).strip() for gene in genes]
    index = genes if isinstance(genes, pd.Index) else row_names(genes)
    codes, cluster_names = encode_clusters(clusters, len(names), index)
    rows = pd.DataFrame({"cluster": codes, "name": names, "gene": map(sets.resolve, names)})
    rows = rows[((rows["cluster"] >= 0) | keep_unassigned) & (rows["gene"] != "")]
    matched = sum(map(sets.knows, rows["name"]))
    if not matched:
        raise ValueError(
            f"none of the identifiers ({quoted(rows['name'])}) is in the gene sets, "
            f"of which the first has {quoted(next(iter(sets.values()), ()))}"
        )

    # Well-studied genes have more probes and more terms, so counting each probe finds false terms.
    votes = rows.groupby(["gene", "cluster"])["name"].transform("size").to_numpy()
    measured = rows.iloc[np.argsort(-votes, kind="stable")].drop_duplicates("gene").sort_index()
    members = _membership(sets, measured["gene"])
    if background == "annotated":
        annotated = np.unique(members.indices)
        measured, members = measured.iloc[annotated], members[:, annotated]
    sizes = np.diff(members.indptr)
    tested = np.flatnonzero((sizes >= min_size) & (sizes <= largest))
    table = _test(members[tested], np.array(list(sets), object)[tested], measured)
    table["cluster"] = cluster_names[table["cluster"].to_numpy()]
    return Enrichment(table, len(rows), matched, len(measured))


def best_identifiers(annotations: pd.DataFrame, gene_sets: Mapping[str, Iterable[str]]) -> Any:
    """Name the column that holds the most genes of `gene_sets`; in a tie, the first.

    This finds the gene symbols of a table whose rows are probes.

    Examples
    --------
    >>> annotations = pd.DataFrame({"probe": ["1007_at"], "symbol": ["TP53"]})
    >>> best_identifiers(annotations, {"repair": ["TP53", "ATM"]})
    'symbol'
    """
    sets = _as_gene_sets(gene_sets)
    known = [sum(map(sets.knows, column.dropna().unique())) for _, column in annotations.items()]
    return annotations.columns[int(np.argmax(known))]


def _as_gene_sets(gene_sets: Mapping[str, Iterable[str]]) -> GeneSets:
    return gene_sets if isinstance(gene_sets, GeneSets) else GeneSets(gene_sets)


def _membership(sets: GeneSets, genes: "pd.Series[str]") -> sparse.csr_array:
    """Return a row for each term, which marks the `genes` that are in it."""
    columns = sets.places_among(genes)
    terms = np.repeat(np.arange(len(sets), dtype=np.int32), list(map(len, sets.values())))
    marked = terms[columns >= 0], columns[columns >= 0]
    return sparse.csr_array((np.ones(len(marked[0]), bool), marked), (len(sets), len(genes)))


def _test(members: sparse.csr_array, terms: np.ndarray, measured: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each cluster and term that share a gene."""
    clusters, background = measured["cluster"].to_numpy(), len(measured)
    inside = np.flatnonzero(clusters >= 0)
    cluster_sizes = np.bincount(clusters[inside])
    in_cluster = sparse.csr_array(
        (np.ones(len(inside), int), (inside, clusters[inside])), (background, len(cluster_sizes))
    )
    shared = (members @ in_cluster).tocsc().sorted_indices().tocoo()  # by cluster, then by term
    table = pd.DataFrame(
        {
            "cluster": shared.col,
            "term": terms[shared.row],
            "overlap": shared.data,
            "size": np.diff(members.indptr)[shared.row].astype(int),
            "cluster_size": cluster_sizes[shared.col],
        }
    )
    table["fold"] = table["overlap"] * background / (table["size"] * table["cluster_size"])
    # Many tests have the same three counts, and a tail is slow to sum.
    same = table.groupby(["overlap", "size", "cluster_size"]).ngroup().to_numpy()
    distinct = table.iloc[np.unique(same, return_index=True)[1]]
    tails = hypergeom.sf(
        distinct["overlap"] - 1, background, distinct["size"], distinct["cluster_size"]
    )
    table["p_value"] = np.take(tails, same)
    # The tests with no overlap have p = 1. They get no row, but they count in the correction.
    share_listed = len(table) / max(len(terms) * int(np.count_nonzero(cluster_sizes)), 1)
    table["fdr"] = np.minimum(false_discovery_control(table["p_value"]) / share_listed, 1)
    hits = members.indices[clusters[members.indices] >= 0]
    names = iter(measured["name"].to_numpy()[hits[np.argsort(clusters[hits], kind="stable")]])
    table["genes"] = [", ".join(islice(names, overlap)) for overlap in table["overlap"]]
    return table.sort_values(["cluster", "p_value", "term"], ignore_index=True)
