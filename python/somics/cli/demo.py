"""`somics demo`: a map of a table that comes with scikit-learn."""

from pathlib import Path

import click

from somics._text import log
from somics.cli import options


@click.command("demo")
@options.output(default="somics-demo")
@options.threads
def command(output: Path, threads: int | None) -> None:
    """Map 569 breast tumours, to see what a result looks like.

    The table is the Wisconsin diagnostic set of Wolberg, Street and Mangasarian, as scikit-learn
    ships it. The map never sees the diagnoses.
    """
    from somics.workflows.demo import TABLE, demo

    demo(output=output, threads=threads)
    log.info(f"Open {output / 'report.html'} in a browser. The same from the table:")
    log.info(f"  somics map {output / TABLE} --labels diagnosis -k 2 -o my-map")
