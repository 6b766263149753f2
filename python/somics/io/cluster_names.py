"""A small table that names clusters, as people save it."""

import re
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from somics._text import quoted
from somics.io.cells import unescape_formula
from somics.io.sheets import Sheet, sheet_cells

Names: TypeAlias = "Sheet | Mapping[Any, str] | pd.Series[Any]"

_OF_CLUSTERS = re.compile(
    r"(?i)((original|old|somics)[ _.]?)?(meta)?clusters?([ _.]?(id|no|number))?|id|old|from|number"
)
_OF_NAMES = re.compile(r"(?i).*(name|population|label|type|annotation|new|merged).*|to")
_NUMBERS = re.compile(r"\d+([,; ]+\d+)*")


def read_cluster_names(names: Names) -> dict[str, str]:
    """Return the name of each cluster that is listed, by its number or its present name, as text.

    The table has a column of clusters and one of names, in any order. With more columns it needs
    headings. A cell may list several numbers, and a name may be empty.
    """
    if isinstance(names, Mapping | pd.Series):
        pairs = [(str(key), "" if pd.isna(name) else str(name)) for key, name in names.items()]
    else:
        pairs = _pairs(sheet_cells(names, "names"))
    found: dict[str, str] = {}
    for cell, text in pairs:
        name = " ".join(unescape_formula(text).split())
        for key in re.findall(r"\d+", cell) if _NUMBERS.fullmatch(cell) else [cell.strip()]:
            if key and found.setdefault(key, name) != name:
                raise ValueError(f"`names` calls cluster {key} both {found[key]!r} and {name!r}")
    return found


def _pairs(cells: np.ndarray) -> list[tuple[str, str]]:
    cells = cells[:, (cells != "").any(axis=0)]
    if cells.shape[1] > 2 and not cells[0, 0]:  # the row numbers that R and pandas write
        cells = cells[:, 1:]
    header, columns = [cell.strip() for cell in cells[0]], range(cells.shape[1])
    keys = [i for i in columns if _OF_CLUSTERS.fullmatch(header[i])]
    if len(columns) == 2:
        digits = [sum(bool(_NUMBERS.fullmatch(cell)) for cell in column) for column in cells.T]
        key = keys[0] if keys else int(digits[1] > digits[0])
        named = not re.search(r"\d", header[key]) and (
            any(digits) or bool(_OF_NAMES.fullmatch(header[1 - key]))
        )
        return [(row[key], row[1 - key]) for row in cells[int(bool(keys) or named) :]]
    others = [i for i in columns if i not in keys[:1] and _OF_NAMES.fullmatch(header[i])]
    others = [i for i in others if any(cells[1:, i])] or others
    if not keys or len(others) != 1:
        raise ValueError(
            "`names` needs a column of clusters and one of names. Among more columns, head them "
            f"cluster and name; it has {quoted(header)}"
        )
    return [(row[keys[0]], row[others[0]]) for row in cells[1:]]
