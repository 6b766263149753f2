"""`somics regroup`: other clusters, or names for them, from the same map."""

from pathlib import Path
from typing import Any

import click

import somics
from somics.cli import options
from somics.cli.map import clusters


@click.command("regroup")
@options.folder
@clusters
@click.option(
    "--names",
    type=options.FILE,
    help="A table of clusters and their names, such as populations.tsv with its column 'name' "
    "filled in. Clusters with the same name merge.",
)
def command(folder: Path, **arguments: Any) -> None:
    """Change the number of clusters in DIR, or name and merge them.

    DIR is a result of `somics map`. Its model, tables and report are made anew, without the input
    and without training.
    """
    somics.Result.load(folder).regroup(**arguments).save(folder)
