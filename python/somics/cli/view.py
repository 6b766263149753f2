"""`somics view`: the viewer for a result of SimpleSOM."""

from pathlib import Path

import click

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
@click.option(
    "--missing-above",
    metavar="X",
    type=float,
    help="Take larger values as missing, as SimpleSOM does above 10000.",
)
@options.threads
def command(clsom: Path, output: Path, missing_above: float | None, threads: int | None) -> None:
    """Make the viewer for a CLSOM file of SimpleSOM."""
    from somics.report import clsom_report

    if output.exists() and output.samefile(clsom):
        raise ValueError(f"{output} is the input; choose another file with -o")
    report = clsom_report(clsom, missing_above=missing_above)
    output.parent.mkdir(parents=True, exist_ok=True)
    report.save(output)
    click.echo(f"Wrote {output}; open it in a browser")
