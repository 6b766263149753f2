"""`somics kmers`: genome signatures as a table."""

from pathlib import Path
from typing import Any

import click

from somics._text import log
from somics.cli import options


def signature(*short_names: str) -> options.Decorator:
    """Add the options that say how FASTA files become signatures."""
    return options.together(
        click.option(
            *short_names,
            "--kmer",
            "kmer",
            metavar="K",
            type=click.IntRange(2, 6),
            help="The word length.  [default: 4]",
        ),
        click.option(
            "--window",
            metavar="BASES",
            type=click.IntRange(0),
            help="The length of a window; 0 takes each record whole.  [default: 5000]",
        ),
        click.option(
            "--step",
            metavar="BASES",
            type=click.IntRange(1),
            help="From the start of one window to the next.  [default: the window]",
        ),
        click.option(
            "--canonical/--plain",
            default=None,
            help="Count a word and its reverse complement as one, or apart.  [default: canonical]",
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
def command(paths: tuple[Path, ...], output: Path, threads: int | None, **given: Any) -> None:
    """Write genome signatures: the k-mer frequencies of each window of DNA."""
    from somics.io.genomes import write_signatures
    from somics.io.kmers import kmer_profiles, profile_options

    profiles = kmer_profiles(paths, **profile_options(**given), n_jobs=threads)
    write_signatures(profiles, output)
    log.info(f"Wrote {output}: {len(profiles):,} windows x {profiles.shape[1]:,} k-mers")
    log.info(f"{profiles.attrs['left_out']['bases']:,} bases are in no window")
