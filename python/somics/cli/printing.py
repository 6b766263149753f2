"""The log, the warnings and the errors of a workflow, as plain lines in a command's own words."""

import logging
import os
import re
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

from somics._text import log

# The library names its arguments as `labels` or as `labels=tissue`.
_ARGUMENT = re.compile(r"`(\w+)(?:=([^`]*))?`")


class _Printer(logging.Handler):
    def __init__(self, translate: Callable[[str], str]) -> None:
        super().__init__()
        self._translate = translate

    def emit(self, record: logging.LogRecord) -> None:
        try:
            click.echo(self._translate(record.getMessage()))
        except OSError:  # nobody reads the output any more, but the result is still wanted
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@contextmanager
def printing(group: click.Group, context: click.Context) -> Iterator[None]:
    """Print the log, and show each warning and any error that the user can mend as one line."""

    def as_option(argument: re.Match[str]) -> str:
        command = group.get_command(context, context.invoked_subcommand or "") or group
        name, value = argument.groups()
        for option in command.params:
            if option.name == name and isinstance(option, click.Option):
                flag = option.opts[0 if len(name) == 1 else -1]
                return f"{flag} {value}" if value else flag
        return argument[0]

    def complain(prefix: str, message: object) -> None:
        click.echo(
            f"{prefix}: {_ARGUMENT.sub(as_option, ' '.join(str(message).split()))}", err=True
        )

    printer, level = _Printer(lambda line: _ARGUMENT.sub(as_option, line)), log.level
    log.addHandler(printer)
    log.setLevel(logging.INFO)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: complain("Warning", message)
            yield
    except click.exceptions.NoArgsIsHelpError:
        raise
    except (click.ClickException, ValueError, OSError, MemoryError) as error:
        complain("Error", _describe(error))
        raise click.exceptions.Exit(2) from error
    finally:
        log.removeHandler(printer)
        log.setLevel(level)


def _describe(error: Exception) -> str:
    if isinstance(error, click.ClickException):
        return error.format_message()
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    if isinstance(error, MemoryError):
        return f"out of memory. {error}"
    return str(error)
