"""`somics cluster`: SOMGCL clusters of samples or genes."""

import re
from typing import Any

import click

import somics
from somics.cli import options

_MOST_COUNTS = 100


def _parse_counts(_: click.Context, __: click.Parameter, text: str) -> int | range | str:
    if text == "auto":
        return text
    if not (match := re.fullmatch(r"\s*(\d+)\s*(?:[-\u2013:]\s*(\d+)\s*)?", text)):
        raise click.BadParameter(
            f"{text!r} is not a number of clusters, a range such as 2-8, or auto"
        )
    first, last = int(match[1]), int(match[2] or match[1])
    if not 2 <= first <= last < first + _MOST_COUNTS:
        raise click.BadParameter(
            f"{text!r} must be 2 or more, or a rising range of at most {_MOST_COUNTS} such counts"
        )
    return first if first == last else range(first, last + 1)


@click.command("cluster")
@options.source
@click.option(
    "-k",
    "--clusters",
    "k",
    metavar="N|N-M|auto",
    default="auto",
    callback=_parse_counts,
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
