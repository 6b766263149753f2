"""`somics cluster`: SOMGCL clusters of samples or genes."""

from typing import Any

import click

import somics
from somics.cli import options


@click.command("cluster")
@options.source
@click.option(
    "-k",
    "--clusters",
    "k",
    metavar="N|N-M|auto",
    default="auto",
    callback=options.counts,
    help="The number of clusters. A range, or auto for 2-10, compares counts with tables that "
    "have no clusters, and may find that there is only one.",
)
@options.output()
@click.option(
    "--metric",
    type=click.Choice(["euclidean", "cosine", "correlation"]),
    help="[default: euclidean, of z-scored rows for an expression table]",
)
@click.option("--starts", metavar="N", type=click.IntRange(1), default=10, help="The best is kept.")
@click.option("--epochs", metavar="N", type=click.IntRange(1), default=10, help="Passes per start.")
@click.option(
    "--resamples",
    metavar="N",
    type=click.IntRange(1),
    help="The pairs of resamples that measure each count's stability.  [default: 100 to 1000]",
)
@options.preprocessing
@options.seed
@options.threads
def command(**arguments: Any) -> None:
    """Cluster a table's rows by granular competitive learning (SOMGCL).

    Known classes, given with --labels, only judge the clusters and never influence them.
    """
    somics.cluster_table(**arguments)
