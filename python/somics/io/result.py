"""A result folder. Its summary.json lists the files that are ours to replace."""

import json
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from somics.errors import InputError
from somics.io.output import Content, commit, stage, staging_folder, to_json, unescape_formula

SUMMARY = "summary.json"
ASSIGNMENTS = "assignments.tsv"
MODEL = "model.somics"
REPORT = "report.html"


def _is_inside(name: str) -> bool:
    return not Path(name).anchor and ".." not in Path(name).parts


def read_summary(folder: Path) -> dict[str, Any]:
    """Read the summary of the result in `folder`."""
    try:
        summary: dict[str, Any] = json.loads((folder / SUMMARY).read_bytes())
        if all(map(_is_inside, summary["files"])) and summary["version"]:
            return summary
    except (FileNotFoundError, ValueError, LookupError, TypeError):
        pass
    raise InputError(f"{folder} holds no result of somics: {SUMMARY} is absent or is not ours")


def read_assignments(folder: Path) -> pd.DataFrame:
    """Read assignments.tsv as text, with the ids as they were in the input."""
    table = pd.read_csv(folder / ASSIGNMENTS, sep="\t", dtype=str, keep_default_na=False)
    return table.map(unescape_formula)


def owned_files(folder: Path) -> list[str]:
    """List the files of the result in `folder`, if it has one."""
    try:
        return list(read_summary(folder)["files"])
    except InputError:
        return []


def refuse_to_overwrite(folder: Path, names: Iterable[str], owned: Collection[str]) -> None:
    """Raise if writing `names` would destroy a file that is not ours."""
    for name in names:
        if name not in owned and (folder / name).exists():
            raise InputError(
                f"{folder / name} is in the way, and is no part of an earlier result of somics; "
                "move it, or choose another folder"
            )


def _write(
    folder: Path, summary: Mapping[str, Any], files: Mapping[str, Content], kept: Collection[str]
) -> None:
    owned = owned_files(folder)
    folder.mkdir(parents=True, exist_ok=True)
    with staging_folder(folder) as staging:
        # The summary moves in first, so that even after a kill it lists every file of ours.
        names = [SUMMARY, *stage(staging, files)]
        refuse_to_overwrite(folder, names, owned)
        stage(staging, {SUMMARY: to_json({**summary, "files": sorted({*names, *kept})})})
        commit(staging, folder, names, remove=set(owned) - set(kept))


def replace_result(folder: Path, summary: Mapping[str, Any], files: Mapping[str, Content]) -> None:
    """Write a result, and remove what is left of an earlier one."""
    _write(folder, summary, files, kept=())


def extend_result(folder: Path, files: Mapping[str, Content]) -> None:
    """Add files to the result in `folder`, or replace some of its own."""
    summary = read_summary(folder)
    _write(folder, summary, files, kept=summary["files"])
