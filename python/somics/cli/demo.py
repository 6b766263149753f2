"""`somics demo`: a first result, with no files of one's own."""

import shlex
from contextlib import chdir
from pathlib import Path

import click

import somics
from somics._text import log
from somics.cli import options

# The commands of each job, as they would be typed in the demo's folder.
_JOBS = {
    "samples": ["cluster input/counts.tsv --transpose --metadata input/samples.tsv -o result"],
    "genes": [
        "map input/counts.tsv --metadata input/samples.tsv --average hours -k auto -o result",
        "enrich result --gene-sets input/sets.gmt",
    ],
    "cells": [
        "map input/*.fcs --metadata input/samples.tsv --features 'CD*' -k auto -o result",
        "compare result --by condition --paired donor",
    ],
    "genomes": ["bin input/contigs.fa --depth input/depth.tsv -o result"],
    "compounds": [
        "train input/compounds.tsv --labels toxic --groups scaffold -o result",
        "predict result input/new.tsv -o predicted",
    ],
}


@click.command("demo")
@click.argument("job", type=click.Choice(list(_JOBS)), required=False)
@options.output(default="somics-demo")
@options.threads
@click.pass_context
def command(context: click.Context, job: str | None, output: Path, threads: int | None) -> None:
    """See what a result looks like.

    With a job, simulate its input in DIR/input, and run its commands on that.

    Without one, map 569 breast tumours: the Wisconsin diagnostic set of Wolberg, Street and
    Mangasarian, as scikit-learn ships it. The map never sees the diagnoses.
    """
    if job is not None:
        somics.simulate(job, output / "input")
        _run(context, _JOBS[job], output, threads)
        log.info(
            f"\nOpen {output / 'result' / 'report.html'} in a browser. The input is simulated."
        )
        return
    from somics.workflows.demo import TABLE, demo

    demo(output=output, threads=threads)
    log.info(f"Open {output / 'report.html'} in a browser. The same from the table:")
    log.info(f"  somics map {output / TABLE} --labels diagnosis -k 2 -o my-map")


def _run(context: click.Context, lines: list[str], folder: Path, threads: int | None) -> None:
    """Show each command and run it, as a shell in `folder` would."""
    from threadpoolctl import threadpool_limits

    root = context.find_root()
    assert isinstance(root.command, click.Group)
    log.info(f"\n$ cd {shlex.quote(str(folder))}")
    with chdir(folder), threadpool_limits(threads):
        for line in lines:
            log.info(f"$ somics {line}")
            words = [p for w in shlex.split(line) for p in sorted(map(str, Path().glob(w))) or [w]]
            root.invoked_subcommand, step, arguments = root.command.resolve_command(root, words)
            assert step is not None
            step.invoke(step.make_context(root.invoked_subcommand, arguments, root))
