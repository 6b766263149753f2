"""The `somics` command.

Each subcommand is the `command` of a module here. A module imports only click and
`somics.cli.options` at its top, and the rest inside the command, so that `--help` answers at once.
A command that fits a model takes these steps::

    results.check_output(output)
    data = inputs.read_input(**source)
    choice = inputs.choose_steps(data, "cluster", **preprocessing)
    estimator.fit(choice.fit_transform(data.X))
    results.print_quality(quality)
    results.write_result(output, data, choice.pipeline(estimator), assignments, quality)
"""

import atexit
import gc
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import click

COMMANDS = ["demo", "map", "cluster", "train", "predict", "kmers", "enrich", "view"]


def _print_line(prefix: str, message: object) -> None:
    click.echo(f"{prefix}: {' '.join(str(message).split())}", err=True)


def _describe(error: Exception) -> str:
    if isinstance(error, click.ClickException):
        return error.format_message()
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    if isinstance(error, MemoryError):
        return f"out of memory. {error}"
    return str(error)


@contextmanager
def _plain_messages() -> Iterator[None]:
    """Show each warning, and any error that the user can mend, as one line."""
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: _print_line("Warning", message)
        try:
            yield
        except click.exceptions.NoArgsIsHelpError:
            raise
        except (click.ClickException, ValueError, OSError, MemoryError) as error:
            _print_line("Error", _describe(error))
            raise click.exceptions.Exit(2) from error


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"somics.cli.{cmd_name}").command if cmd_name in COMMANDS else None

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _plain_messages():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _plain_messages():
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
