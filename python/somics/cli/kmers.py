"""`somics kmers`: genome signatures as a table."""

from pathlib import Path
from typing import Any

import click

from somics.cli import options


def signature(*short_names: str) -> options.Decorator:
    """Add the arguments of `kmer_profiles`, which `read_tables` passes on, as `signature`."""
    return options.bundle(
        "signature",
        click.option(
            *short_names,
            "--kmer",
            "k",
            metavar="K",
            type=click.IntRange(2, 6),
            default=4,
            help="The word length.",
        ),
        click.option(
            "--window",
            metavar="BASES",
            type=click.IntRange(0),
            default=5000,
            callback=lambda _context, _option, bases: bases or None,
            help="The length of a window; 0 takes each record whole.",
        ),
        click.option(
            "--step",
            metavar="BASES",
            type=click.IntRange(1),
            help="From the start of one window to the next.  [default: the window]",
        ),
        click.option(
            "--canonical/--plain",
            default=True,
            help="Count a word and its reverse complement as one, or apart.",
        ),
    )


@click.command("kmers")
@click.argument("paths", metavar="FASTA...", nargs=-1, required=True, type=options.FILE)
@click.option(
    "-o",
    "--output",
    metavar="TABLE",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="The table to write: .tsv or .csv, with .gz to compress it.",
)
@signature("-k")
@options.threads
def command(
    paths: tuple[Path, ...], output: Path, signature: dict[str, Any], threads: int | None
) -> None:
    """Write genome signatures: the k-mer frequencies of each window of DNA."""
    from somics.io.genomes import write_signatures
    from somics.io.kmers import kmer_profiles

    profiles = kmer_profiles(paths, **signature, n_jobs=threads)
    write_signatures(profiles, output)
    click.echo(f"Wrote {output}: {len(profiles):,} windows x {profiles.shape[1]:,} k-mers")
    click.echo(f"{profiles.attrs['left_out']['bases']:,} bases are in no window")
