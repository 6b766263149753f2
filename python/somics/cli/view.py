"""`somics view`: the viewer for a result of SimpleSOM."""

from pathlib import Path

import click
from threadpoolctl import threadpool_limits

import somics
from somics._text import log
from somics.cli import options


@click.command("view")
@click.argument("clsom", type=options.FILE)
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    type=click.Path(dir_okay=False, path_type=Path),
    required=True,
    help="The HTML file to write.",
)
@options.missing_above
@options.threads
def command(clsom: Path, output: Path, missing_above: float | None, threads: int | None) -> None:
    """Make the viewer for a CLSOM file of SimpleSOM."""
    if output.exists() and output.samefile(clsom):
        raise ValueError(f"{output} is the input; choose another file with `output`")
    with threadpool_limits(threads):
        report = somics.report.clsom_report(clsom, missing_above=missing_above)
    output.parent.mkdir(parents=True, exist_ok=True)
    report.save(output)
    log.info(f"Wrote {output}; open it in a browser")
