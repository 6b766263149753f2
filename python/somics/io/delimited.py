"""Plain tables, as spreadsheets, R and pipelines save them."""

import re
import warnings
from collections.abc import Collection
from dataclasses import replace

from somics.io.annotations import annotation_frame, numbered
from somics.io.columns import inferred_table
from somics.io.grid import Grid
from somics.io.header import find_layout
from somics.io.table import Table

_TOTAL = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE)


def parse_delimited(grid: Grid, annotations: Collection[str], expect_header: bool = True) -> Table:
    layout = find_layout(grid)
    body, header = layout.body, layout.header
    if len(body) > 1 and _TOTAL.fullmatch(body.cells(-1)[0]):
        warnings.warn(f"line {body.lines[-1]} holds totals, and is left out", stacklevel=2)
        body = body[:-1]
    if header is None:
        if expect_header:
            warnings.warn(f"found no header: line {body.lines[0]} is read as data", stacklevel=2)
        width = max(row.rstrip("\t ").count("\t") + 1 for row in body.sample().rows)
        header = [f"column {number}" for number in numbered(width)]
    table = inferred_table(body, header, annotations)
    place = {name or f"column {i + 1}": i for i, name in enumerate(header)}
    columns = [place[name] for name in table.data.columns]
    notes = [
        (row[0] or "note", [row[i] if i < len(row) else "" for i in columns])
        for row in layout.notes
    ]
    return replace(table, column_info=annotation_frame(notes, table.data.columns))
