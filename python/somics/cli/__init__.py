"""The `somics` command.

Each subcommand is the `command` of a module here. It parses its options and calls one workflow,
whose keywords have the same names; what the workflow logs is printed. Workflows load on first use,
so `--help` answers at once.
"""

import atexit
import gc
import os
from importlib import import_module
from typing import Any

import click

from somics.cli.printing import printing

COMMANDS = [
    "demo",
    "map",
    "cluster",
    "train",
    "predict",
    "bin",
    "kmers",
    "enrich",
    "regroup",
    "compare",
    "view",
]


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"somics.cli.{cmd_name}").command if cmd_name in COMMANDS else None

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with printing(self, ctx):
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with printing(self, ctx):
            return super().invoke(ctx)


def _print_version(ctx: click.Context, _: click.Parameter, wanted: bool) -> None:
    if not wanted:
        return
    import somics
    from somics import _core

    threads = "no OpenMP, so 1 thread"
    if _core.built_with_openmp():
        threads = f"OpenMP, threads: {_core.available_threads()}"
    click.echo(f"somics {somics.__version__} ({_core.instruction_set()} kernels; {threads})")
    ctx.exit()


@click.group(
    cls=_LazyGroup,
    context_settings={
        "help_option_names": ["-h", "--help"],
        "max_content_width": 100,
        "show_default": True,
    },
)
@click.option(
    "--version",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_print_version,
    help="Show the version, the instruction set and the threads.",
)
def main() -> None:
    """Self-organizing maps and their relatives for omics data. Try `somics demo`."""
    # Importing SciPy and pandas makes a million lasting objects. Searching them for garbage again
    # and again, and once more at exit, would take a fifth of a small run.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # An allocator of Arrow's own would keep 30 to 60 MB that NumPy could use again.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
