"""A result folder. Its summary.json lists the files that are ours to replace."""

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from somics.errors import InputError
from somics.io.folder import SUMMARY as SUMMARY
from somics.io.folder import holding, parse_summary, recover, refuse_to_overwrite, replacing
from somics.io.output import Content, stage, staging_folder, to_json, unescape_formula

ASSIGNMENTS = "assignments.tsv"
MODEL = "model.somics"
REPORT = "report.html"


def read_summary(folder: Path) -> dict[str, Any]:
    """Read the summary of the result in `folder`.

    Call this before opening its other files: it completes a result whose writer was killed.
    """
    recover(folder)
    if summary := parse_summary(folder / SUMMARY):
        return summary
    raise InputError(f"{folder} holds no result of somics: {SUMMARY} is absent or is not ours")


def read_assignments(folder: Path) -> pd.DataFrame:
    """Read assignments.tsv as text, with the ids as they were in the input.

    Examples
    --------
    >>> from somics import map_table
    >>> map_table(pd.DataFrame({"x": [0.5, 1.5, 9.5]}, ["=a", "b", "c"]), shape=(1, 2)).save("map")
    >>> read_assignments(Path("map"))["id"].tolist()
    ['=a', 'b', 'c']
    """
    recover(folder)
    table = pd.read_csv(folder / ASSIGNMENTS, sep="\t", dtype=str, keep_default_na=False)
    return table.map(unescape_formula)


def owned_files(folder: Path) -> list[str]:
    """List the files of the result in `folder`, if it has one."""
    recover(folder)
    return list((parse_summary(folder / SUMMARY) or {}).get("files", []))


def _check_names(folder: Path, names: Collection[str]) -> None:
    owned = set(owned_files(folder))
    refuse_to_overwrite(folder, names, owned)
    if MODEL in owned and MODEL not in names and (folder / MODEL).exists():
        raise InputError(
            f"{folder} holds a trained model, which this run would delete; "
            "choose another folder as `output`"
        )


def check_folder(folder: Path, *, writes_model: bool, inputs: Iterable[Path]) -> None:
    """Fail before the work if its result could not be written, or would delete an input or a model.

    `inputs` are all the files that the run reads, with the model that it applies.
    """
    nearest = next(path for path in (folder, *folder.parents) if path.exists())
    with holding(folder) if nearest == folder else staging_folder(nearest):
        replaced = {(folder / name).resolve() for name in owned_files(folder)}
        for path in inputs:
            if path.resolve() in replaced:
                raise InputError(
                    f"{path} is part of the result that this run would replace; "
                    "choose another folder as `output`"
                )
        _check_names(folder, [SUMMARY, ASSIGNMENTS, *([MODEL, REPORT] if writes_model else [])])


def replace_result(folder: Path, summary: Mapping[str, Any], files: Mapping[str, Content]) -> None:
    """Write a result in place of an earlier one, and leave all other files as they are.

    Raises
    ------
    InputError
        If a user's file has a name that is needed, or a model would go without a successor.
    """
    for name, content in files.items():
        if isinstance(content, Path) and not content.exists():
            raise InputError(f"{content} is gone, and the result needs it as {name}")
    with replacing(folder) as new:
        names = sorted({SUMMARY, *stage(new, files)})
        _check_names(folder, names)
        stage(new, {SUMMARY: to_json({**summary, "files": names})})
