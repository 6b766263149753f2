"""`somics bin`: the genomes of a metagenome."""

from typing import Any

import click

import somics
from somics.cli import options


@click.command("bin")
@click.argument("data", metavar="CONTIGS", type=options.FILE)
@click.option(
    "--depth",
    metavar="FILE",
    multiple=True,
    type=options.FILE,
    help="The contigs' depths: from jgi_summarize_bam_contig_depths or CoverM, or a table with a "
    "column per sample. May be repeated.",
)
@options.output()
@click.option(
    "--min-length",
    metavar="BASES",
    type=click.IntRange(500),
    default=1000,
    help="Shorter contigs get no bin.",
)
@click.option(
    "--min-bin", metavar="BASES", type=click.IntRange(1), default=200_000, help="The smallest bin."
)
@click.option("--sample-id", metavar="NAME", default="assembly", help="The name in bins.cami.")
@options.threads
def command(depth: tuple[Any, ...], **arguments: Any) -> None:
    """Sort the contigs of a metagenome into genomes.

    CONTIGS is a FASTA file. The number of genomes is found. Depths tell close relatives apart, and
    more samples do so better.
    """
    somics.bin_contigs(depth=depth or None, **arguments)
