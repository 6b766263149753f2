"""`somics enrich`: the gene sets that each cluster of a result is rich in."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from somics.cli import options

if TYPE_CHECKING:
    from somics.enrich import Enrichment

_TABLE = "enrichment.tsv"
_FDR = 0.05
_MOST_CLUSTERS = 30


@click.command("enrich")
@click.argument(
    "folder", metavar="DIR", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
@click.option(
    "--gene-sets", type=options.FILE, required=True, help="A GMT file, or SGD's GO-slim mapping."
)
@click.option(
    "--genes",
    metavar="NAME|FILE",
    help="Each row's gene, if the ids are probes: an annotation of the table, or a two-column "
    "file.  [default: the ids, or an annotation that matches better]",
)
@click.option(
    "--table",
    type=options.FILE,
    help="The table with the annotations.  [default: the input of the result]",
)
@click.option(
    "--min-size",
    metavar="N",
    type=click.IntRange(1),
    default=1,
    help="Test only sets with at least N measured genes.",
)
@click.option(
    "--max-size",
    metavar="N",
    type=click.IntRange(1),
    help="Test only sets with at most N measured genes.",
)
@options.threads
def command(
    folder: Path,
    gene_sets: Path,
    genes: str | None,
    table: Path | None,
    min_size: int,
    max_size: int | None,
    threads: int | None,
) -> None:
    """Test the clusters of genes in DIR against gene sets.

    DIR is a result of `somics map` or `somics cluster`. It gains enrichment.tsv, and its report
    gains the terms.
    """
    from somics.cli.genes import read_clustered_genes
    from somics.enrich import enrich, read_gene_sets
    from somics.io import output, result
    from somics.report import with_enrichment

    sets = read_gene_sets(gene_sets)
    click.echo(f"Read {gene_sets.name}: {len(sets):,} gene sets")
    names, clusters = read_clustered_genes(folder, sets, genes, table)
    found = enrich(names, clusters, sets, min_size=min_size, max_size=max_size)
    click.echo(f"Matched {found.matched:,} of {found.identifiers:,} identifiers ({names.name})")

    files: dict[str, output.Content] = {_TABLE: found.table}
    if result.REPORT in result.owned_files(folder) and (folder / result.REPORT).is_file():
        page = (folder / result.REPORT).read_text(encoding="utf-8")
        files[result.REPORT] = with_enrichment(page, found.table)
    result.extend_result(folder, files)
    _print_best(found, clusters[clusters >= 0].nunique())
    click.echo(f"Wrote {folder}: {', '.join(files)}")


def _print_best(found: Enrichment, clusters: int) -> None:
    best = found.best(fdr=_FDR)
    enriched = best.groupby("cluster")["fdr"].min()
    shown = enriched.nsmallest(_MOST_CLUSTERS).index
    strongest = f"; the {len(shown)} strongest follow" if len(shown) < len(enriched) else ""
    click.echo(f"{len(enriched):,} of {clusters:,} clusters have a term at FDR {_FDR}{strongest}")
    for cluster, terms in best[best["cluster"].isin(shown)].groupby("cluster"):
        click.echo(f"Cluster {cluster} ({terms['cluster_size'].iloc[0]:,} genes)")
        for term in terms.itertuples():
            click.echo(f"  FDR {term.fdr:<8.2g} {term.overlap:>4} of {term.size:<4} {term.term}")
