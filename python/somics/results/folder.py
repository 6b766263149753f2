"""Findings as a result folder, and back."""

from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from somics.io import result
from somics.io.output import Content, write_table
from somics.results import model_file
from somics.results.archive import read_archive, write_archive
from somics.results.findings import Findings

#: Holds the tables exactly, and what the page is drawn from.
STATE = "result.somics"
_FORMAT, _VERSION = "somics-result", 1
# These have files of their own.
_ELSEWHERE = ("model", "summary", "files")


def write_folder(findings: Findings, folder: Path, page: str | None) -> list[str]:
    """Replace the result in `folder`, and return the names of its files."""
    contents: dict[str, Content] = {
        result.ASSIGNMENTS: partial(write_table, findings.assignments, id_column="id")
    }
    if page is not None:
        contents[result.REPORT] = page
    if findings.fitted:
        contents[result.MODEL] = partial(model_file.save, findings.model)
    contents |= {f"{name}.tsv": table for name, table in findings.tables.items()}
    contents |= {name: file for name, file in findings.files.items() if name not in contents}
    state = {
        f.name: getattr(findings, f.name) for f in fields(Findings) if f.name not in _ELSEWHERE
    }
    if not findings.fitted:  # without the model, no page can be drawn
        state["shown"] = None
    contents[STATE] = lambda path: write_archive(path, _FORMAT, _VERSION, state)
    result.replace_result(folder, {**findings.summary, "quality": findings.quality}, contents)
    return [*contents, result.SUMMARY]


def read_folder(folder: Path) -> dict[str, Any]:
    """Return the fields of the Findings in `folder`."""
    summary = result.read_summary(folder)
    names, quality = summary.pop("files"), summary.pop("quality", {})
    model = model_file.load(folder / result.MODEL) if result.MODEL in names else None
    if STATE in names:
        _, state = read_archive(folder / STATE, _FORMAT, _VERSION)
    else:
        state = {"assignments": _typed(folder), "quality": quality, "fitted": model is not None}
    rewritten = {result.SUMMARY, result.ASSIGNMENTS, result.MODEL, STATE}
    rewritten |= {f"{name}.tsv" for name in state.get("tables", ())}
    carried = [name for name in names if name not in rewritten and (folder / name).is_file()]
    files = {name: (folder / name).resolve() for name in carried}
    return {**state, "model": model, "summary": summary, "files": files}


def _typed(folder: Path) -> pd.DataFrame:
    """Read the assignments of a folder from version 0.1, which has them as text alone."""
    text = result.read_assignments(folder)
    table = pd.read_csv(folder / result.ASSIGNMENTS, sep="\t").drop(columns="id")
    for name, column in table.select_dtypes(float).items():  # pandas may miss the last digit
        table[name] = text[name].where(column.notna()).astype(float)
    return table.set_axis(pd.Index(text["id"]))
