"""What surrounds every workflow: its options, its threads, its record and its folder."""

import inspect
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields, replace
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

import somics
from somics._options import MAX_THREADS, check_integer
from somics.errors import InputError
from somics.io.checkpoint import FileCheckpoint
from somics.io.result import check_folder
from somics.io.spillover import read_spillover
from somics.results.findings import Findings
from somics.workflows.result import Result

P = ParamSpec("P")
Group = TypeVar("Group")

# These never change a result, so equal results get equal summaries.
_NOT_RECORDED = ("output", "scheduler", "threads")


def options_for(group: type[Group], options: Mapping[str, Any]) -> Group:
    """Make a dataclass of options from those of a workflow's keywords that are its fields."""
    return group(**{name: options[name] for name in _defaults(group) if name in options})


def workflow(
    command: str, *groups: type, fits: bool = True
) -> Callable[[Callable[P, Findings]], Callable[P, Result]]:
    """Make a workflow of a function that takes `data`, `output`, `threads` and `**options`.

    The `options` are the fields of the dataclasses in `groups`, and show in the signature.
    """

    def decorate(function: Callable[P, Findings]) -> Callable[P, Result]:
        signature = _expanded(inspect.signature(function), groups)

        @wraps(function)
        def run(*args: P.args, **kwargs: P.kwargs) -> Result:
            call = signature.bind(*args, **kwargs)
            call.apply_defaults()
            output, threads = call.arguments["output"], call.arguments["threads"]
            if threads is not None:
                check_integer("threads", threads, 1, MAX_THREADS)
            if output is not None:
                check_folder(Path(output), writes_model=fits, inputs=_files_in(call.arguments))
            with threadpool_limits(threads):
                findings = function(*args, **kwargs)
                if fits and (spillover := call.arguments.get("spillover")) is not None:
                    state = vars(findings.model)  # `predict` compensates in the same way
                    state.setdefault("reading_", {})["spillover"] = read_spillover(spillover)
                record = {"version": somics.__version__, "command": command}
                summary = {**record, "options": _recorded(call.arguments), **findings.summary}
                result = Result(**vars(replace(findings, summary=summary, fitted=fits)))
                if output is not None:
                    result.save(output)
                    FileCheckpoint(output).discard()
            return result

        run.__signature__ = signature.replace(return_annotation=Result)  # type: ignore[attr-defined]
        return run

    return decorate


@contextmanager
def naming(file: str | None) -> Iterator[None]:
    """Name the input's file, if it has one, in any ValueError that does not yet name a file."""
    try:
        yield
    except ValueError as error:
        if file is None or isinstance(error, InputError):
            raise
        raise InputError(f"{file}: {error}") from error


def paths_in(data: object) -> list[Path]:
    """Return the paths that `data` is: one, several, or none if it is a table in memory."""
    items = data if isinstance(data, list | tuple) else [data]
    return [Path(item) for item in items if isinstance(item, str | os.PathLike)]


def _defaults(group: type) -> dict[str, Any]:
    return {field.name: field.default for field in fields(group)}


def _expanded(signature: inspect.Signature, groups: tuple[type, ...]) -> inspect.Signature:
    own = [p for p in signature.parameters.values() if p.kind != p.VAR_KEYWORD]
    defaults = {name: default for group in groups for name, default in _defaults(group).items()}
    keyword = inspect.Parameter.KEYWORD_ONLY
    shared = [inspect.Parameter(name, keyword, default=value) for name, value in defaults.items()]
    return signature.replace(parameters=[*own, *shared])


def _files_in(arguments: Mapping[str, Any]) -> list[Path]:
    named = (paths_in(value) for name, value in arguments.items() if name != "output")
    return [path for paths in named for path in paths]


def _recorded(arguments: Mapping[str, Any]) -> dict[str, Any]:
    options = {name: value for name, value in arguments.items() if name not in _NOT_RECORDED}
    options["paths"] = paths_in(options.pop("data"))
    return {name: _plain(value) for name, value in sorted(options.items())}


def _plain(value: Any) -> Any:
    """Return an option as JSON has it. Of a table or a model, only the type is recorded."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, list | tuple | range):
        return list(map(_plain, value))
    if isinstance(value, np.generic):
        return value.item()
    return value if isinstance(value, str | int | float | None) else f"<{type(value).__name__}>"
