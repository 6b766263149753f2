"""Plain tables, as spreadsheets, R and pipelines save them."""

import re
import warnings
from collections.abc import Collection

from somics.data.table import Table
from somics.errors import InputError
from somics.io.annotations import numbered
from somics.io.columns import inferred_table
from somics.io.grid import Grid
from somics.io.header import find_layout
from somics.io.headings import CLASS
from somics.io.producers import as_produced

_TOTAL = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE)


def parse_delimited(grid: Grid, annotations: Collection[str], expect_header: bool = True) -> Table:
    layout = find_layout(grid, expect_header)
    header, notes, body = layout.header, layout.notes, layout.body
    if not body:
        raise InputError("the file holds no values")
    last = body.cells(-1)
    if len(body) > 1 and _TOTAL.fullmatch(next(filter(None, last))):
        warnings.warn(f"line {body.lines[-1]} holds totals, and is left out", stacklevel=2)
        body = body[:-1]
    elif CLASS.fullmatch(last[0]):
        notes, body = [*notes, last], body[:-1]
    if header is None:
        width = max(row.rstrip().count("\t") + 1 for row in layout.body.sample().rows)
        header = [f"column {number}" for number in numbered(min(width, layout.body.usual_width))]
    return as_produced(inferred_table(body, header, notes, annotations))
