"""`somics compare`: the clusters and markers that differ between conditions."""

from pathlib import Path
from typing import Any

import click

import somics
from somics.cli import options


@click.command("compare")
@options.folder
@click.option(
    "--by", metavar="COLUMN", required=True, help="The sample sheet's column of conditions."
)
@click.option(
    "--paired", metavar="COLUMN", help="The column that pairs samples, such as a patient."
)
@click.option(
    "--reference",
    metavar="VALUE",
    help="The condition that the others are compared with.  "
    "[default: one called control or the like, else the first in the alphabet]",
)
@click.option(
    "--sample", metavar="COLUMN", help="The column that tells each cell's sample.  [default: file]"
)
@click.option(
    "--metadata", type=options.FILE, help="A sample sheet, if the result was made without it."
)
def command(folder: Path, **arguments: Any) -> None:
    """Test each cluster's abundance and markers between conditions.

    DIR is a result of `somics map`. It gains comparison.tsv, and its report gains the differences.
    The sample is the unit of each test, never the cell.
    """
    somics.Result.load(folder).compare(**arguments).save(folder)
