"""`somics enrich`: the gene sets that each cluster of a result is rich in."""

from pathlib import Path
from typing import Any

import click
from threadpoolctl import threadpool_limits

import somics
from somics.cli import options


@click.command("enrich")
@options.folder
@click.option(
    "--gene-sets",
    type=options.FILE,
    required=True,
    help="A GMT, GMX or GAF file, or SGD's GO-slim mapping.",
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
    help="A table with the annotations, if the result's input lacked them.",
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
@click.option(
    "--background",
    type=click.Choice(["annotated", "all"]),
    default="annotated",
    help="Test against the clustered genes that are in some set, or against all of them.",
)
@options.threads
def command(folder: Path, threads: int | None, **arguments: Any) -> None:
    """Test the clusters of genes in DIR against gene sets.

    DIR is a result of `somics map` or `somics cluster`. It gains enrichment.tsv, and its report
    gains the terms.
    """
    with threadpool_limits(threads):
        somics.Result.load(folder).enrich(**arguments).save(folder)
