"""Write a command's result folder, and say what is in it."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import click
import pandas as pd
from sklearn.pipeline import Pipeline

import somics
from somics.cli.inputs import Input, listing
from somics.errors import InputError
from somics.io import result
from somics.io.output import Content, staging_folder

# These never change a result, so equal results get equal summaries.
_NOT_RECORDED = ("output", "scheduler", "threads")


def check_output(folder: Path, model: Path | None = None) -> None:
    """Fail before the work if its result could not be written, or would replace an input.

    `model` is the file that the command applies, if it fits none of its own.
    """
    with staging_folder(next(path for path in (folder, *folder.parents) if path.exists())):
        pass
    owned = result.owned_files(folder)
    fitted = [] if model else [result.MODEL, result.REPORT]
    result.refuse_to_overwrite(folder, [result.SUMMARY, result.ASSIGNMENTS, *fitted], owned)
    replaced = {(folder / name).resolve() for name in owned}
    for value in (model, *click.get_current_context().params.values()):
        for path in value if isinstance(value, tuple) else [value]:
            if isinstance(path, str | Path) and Path(path).resolve() in replaced:
                raise InputError(
                    f"{path} is part of the result that this run would replace; "
                    "choose another folder with -o"
                )


def write_result(
    folder: Path,
    data: Input,
    model: Pipeline,
    assignments: Mapping[str, Any] | Content,
    quality: Mapping[str, Any],
    *,
    tables: Mapping[str, pd.DataFrame] | None = None,
    files: Mapping[str, Content] | None = None,
    details: Mapping[str, Any] | None = None,
    fitted: bool = True,
) -> None:
    """Write assignments.tsv, summary.json and, if the command `fitted`, the model and its report.

    `assignments` has the columns that follow `id`, each with a value per object, or writes the
    whole file. Each of `tables` goes to the report and to NAME.tsv. `files` are written as they
    are, and `details` are further entries of the summary.
    """
    context = click.get_current_context()
    objects, features = data.shape
    summary = {
        "version": somics.__version__,
        "command": context.command.name,
        "options": {k: v for k, v in sorted(context.params.items()) if k not in _NOT_RECORDED},
        "input": {"objects": objects, "features": features, "set_aside": data.set_aside},
        "preprocessing": [
            {"step": name, **step.get_params(deep=False)}
            for name, step in model.steps[:-1]
            if hasattr(step, "get_params")
        ],
        "quality": quality,
        **(details or {}),
    }
    if isinstance(assignments, Mapping):
        assignments = pd.DataFrame(dict(assignments)).set_axis(data.X.index.rename("id"))
        if data.has_files:
            assignments["file"] = data.table.row_info["file"].to_numpy()
    contents: dict[str, Content] = {result.ASSIGNMENTS: assignments}
    if fitted:
        report = somics.make_report(
            model,
            data.X,
            annotations=data.table.row_info,
            labels=data.labels,
            tables=tables,
            quality=quality,
            title=data.name,
        )
        contents[result.REPORT] = report.html
        # The thread count suits this machine, not the one that will load the model.
        set_threads(model, None)
        if data.reading:
            model.reading_ = data.reading
        contents[result.MODEL] = partial(somics.save, model)
    contents |= {f"{name}.tsv": table for name, table in (tables or {}).items()}
    contents |= files or {}
    result.replace_result(folder, summary, contents)
    click.echo(f"Wrote {folder}: {listing([*contents, result.SUMMARY], 10)}")


def set_threads(model: Any, threads: int | None) -> None:
    """Set `n_jobs` in every step."""
    model.set_params(**{key: threads for key in model.get_params() if key.endswith("n_jobs")})


def print_quality(quality: Mapping[str, Any]) -> None:
    """Print the figures, and the counts that are not 0, on one line."""
    figures = [f"{k.replace('_', ' ')} {v:.4g}" for k, v in quality.items() if isinstance(v, float)]
    figures += [f"{v:,} {k}" for k, v in quality.items() if isinstance(v, int) and v]
    if figures:
        click.echo(f"Quality: {', '.join(figures)}")
