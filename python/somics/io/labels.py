"""The known class of each object, from a CLS file or a file of two columns."""

import re
import warnings
from collections.abc import Iterable

import pandas as pd

from somics._text import quoted
from somics.errors import InputError
from somics.io.annotations import annotation_frame
from somics.io.files import PathLike, read_lines, reading
from somics.io.grid import Grid, split_lines

_CLS_START = re.compile(r"\s*(\d{1,12}[ \t]+\d{1,12}[ \t]+1|#numeric)[ \t]*\n\s*#")


def read_labels(path: PathLike, ids: Iterable[str]) -> "pd.Series[str]":
    """Return the label of each id, as text, in the order of `ids`.

    A CLS file lists its labels in the order of the table. A file of two columns, an id and a
    label, may have any order and a header; an id that it lacks gets a missing label.
    """
    index = pd.Index(list(ids), dtype=object)
    with reading(path):
        lines = read_lines(path)
        if is_cls(lines):
            labels = _parse_cls([line.strip() for line in lines if line.strip()], len(index))
        else:
            labels = _match_by_id(split_lines(lines), index.astype(str).tolist())
    return annotation_frame([("label", labels)], index)["label"]


def is_cls(lines: list[str]) -> bool:
    return bool(_CLS_START.match("\n".join(line[:1000] for line in lines[:10])))


def _parse_cls(lines: list[str], rows: int) -> list[str]:
    if lines[0] == "#numeric":
        raise InputError("this CLS file holds numeric profiles, not classes")
    samples, classes = map(int, lines[0].split()[:2])
    names = lines[1][1:].split()
    if len(names) != classes and "\t" in lines[1]:
        names = lines[1][1:].strip().split("\t")
    codes = " ".join(lines[2:]).split()
    distinct = list(dict.fromkeys(codes))
    if len(codes) != samples:
        raise InputError(f"line 1 declares {samples} samples, but {len(codes)} labels follow")
    if len(names) != classes or len(distinct) > classes:
        raise InputError(
            f"line 1 declares {classes} classes, but there are {len(names)} names "
            f"and {len(distinct)} codes"
        )
    if samples != rows:
        raise InputError(
            f"it labels {samples} samples, but the table has {rows} rows; "
            "if the samples are its columns, use `transpose`"
        )
    if set(distinct) <= set(names):
        return codes
    # GenePattern counts the names from 0. GSEA takes them in order of first appearance.
    by_appearance = dict(zip(distinct, names, strict=False))
    by_number = {str(number): name for number, name in enumerate(names)}
    if not by_number.keys() >= set(distinct):
        return [by_appearance[code] for code in codes]
    if not by_appearance.items() <= by_number.items():
        warnings.warn(
            f"code 0 of the CLS file is read as {names[0]!r}, as GenePattern does; "
            f"GSEA would give that name to code {distinct[0]}, which comes first",
            stacklevel=3,
        )
    return [by_number[code] for code in codes]


def _match_by_id(grid: Grid, ids: list[str]) -> list[str]:
    wanted = set(ids)
    rows = [grid.cells(i) for i in range(len(grid))]
    if len(rows[0]) == 3 and not rows[0][0] and rows[0][2]:
        rows = [row[1:] or [""] for row in rows]  # the row numbers that R and pandas write
    column = max((0, 1), key=lambda j: len(wanted & {row[j] for row in rows if len(row) > j}))
    labels: dict[str, str] = {}
    for line, row in zip(grid.lines, rows, strict=True):
        if len(row) <= column or row[column] not in wanted:
            continue  # a header, a title or an object that the table lacks
        if len(row) < 2 or any(row[2:]):
            raise InputError(f"line {line} has {len(row)} fields; expected an id and a label")
        name, label = row[column], row[1 - column]
        if labels.setdefault(name, label) != label:
            raise InputError(f"line {line} labels {name!r} {label!r}, after {labels[name]!r}")
    if not labels:
        raise InputError(
            f"none of its ids ({quoted(row[0] for row in rows)}) is among the table's "
            f"({quoted(ids)}); if they name its columns, use `transpose`"
        )
    if absent := [name for name in ids if name not in labels]:
        warnings.warn(f"the file has no line for {quoted(absent)}", stacklevel=3)
    return [labels.get(name, "") for name in ids]
