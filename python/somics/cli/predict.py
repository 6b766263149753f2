"""`somics predict`: apply a saved model to a table."""

from pathlib import Path
from typing import Any

import click

import somics
from somics.cli import options
from somics.cli.map import write_fcs


@click.command("predict")
@click.argument("model", metavar="MODEL", type=click.Path(exists=True, path_type=Path))
@options.table
@options.output()
@click.option(
    "--any-scale", is_flag=True, help="Go on though the table seems to be on another scale."
)
@click.option(
    "--window",
    metavar="BASES",
    type=click.IntRange(0),
    help="For FASTA: the length of a window; 0 takes each record whole.  [default: the model's]",
)
@options.bins
@write_fcs
@options.threads
def command(**arguments: Any) -> None:
    """Apply a saved model, with its preprocessing, to new rows.

    MODEL is a model.somics file, or the folder that holds one. Columns are matched by name.
    """
    somics.predict(**arguments)
