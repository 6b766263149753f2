"""Keeping a zipped workbook's cost to that of its cells.

The reader allocates the whole rectangle around a sheet's cells, so one stray blank in the last row
takes gigabytes. Such a sheet is handed over with its empty rows and columns closed up.
"""

import io
import re
import zipfile
from itertools import accumulate, pairwise
from pathlib import Path

from somics.io.limits import check_expansion

_CELL_BYTES = 32
_FREE_CELLS = 1 << 20
_LONGEST_GAP = 10  # short gaps stay, so that a message about the table still names the right line
_PLACE = re.compile(rb"""(<(?:\w+:)?(?:c|row)\s(?:[^<>]*?\s)??r=["'])([A-Za-z]*)(\d+)""")
_EMPTY = re.compile(rb"""<(?:\w+:)?(?:c|row)\s(?=[^<>]*\br=)[^<>]*(?:/>|></(?:\w+:)?(?:c|row)>)""")
_SHARED = re.compile(rb"""t=["']s["'][^<>]*>\s*<(?:\w+:)?v>(\d+)""")
_ODS_TAG = re.compile(rb"<table:(table-row|(?:covered-)?table-cell)(?=[\s/>])[^<>]*")
_ODS_ROW = re.compile(rb"(?=<table:table-row[\s/>])")
_REPEATED = re.compile(rb"""(-repeated=["'])(\d+)""")


def closed_up(path: Path) -> Path | io.BytesIO:
    """Return the workbook, or a copy without its wide gaps; refuse one that expands too far."""
    if not zipfile.is_zipfile(path):
        return path
    with zipfile.ZipFile(path) as book:
        check_expansion(sum(part.file_size for part in book.infolist()), path)
        parts = {name: book.read(name) for name in book.namelist()}
    texts = b"".join(xml for name, xml in parts.items() if "sharedstrings" in name.lower())
    lengths = dict(enumerate(map(len, re.split(rb"</(?:\w+:)?si>|<si/>", texts))))
    sheets = {name: xml for name, xml in parts.items() if b"sheetData" in xml}
    copied = (
        lengths.get(int(cell[1]), 0) for xml in sheets.values() for cell in _SHARED.finditer(xml)
    )
    check_expansion(sum(copied), path)
    closed = {name: new for name, xml in sheets.items() if (new := _close_gaps(xml, path))}
    if "content.xml" in parts:
        closed["content.xml"] = _close_ods_gaps(parts["content.xml"], path)
    if not closed:
        return path
    copy = io.BytesIO()
    with zipfile.ZipFile(copy, "w") as book:
        for name, content in (parts | closed).items():
            book.writestr(name, content)
    copy.seek(0)
    return copy


def _close_gaps(xml: bytes, path: Path) -> bytes | None:
    rows, columns = _used(xml)
    area = max(rows, default=0) * max(map(_column_number, columns), default=0)
    if area <= max(_FREE_CELLS, len(xml) // _CELL_BYTES * 4):
        return None
    xml = _EMPTY.sub(b"", _EMPTY.sub(b"", xml))  # cells, and then the rows that this empties
    rows, columns = _used(xml)
    gaps = (min(below - above, _LONGEST_GAP) for above, below in pairwise([0, *sorted(rows)]))
    new_row = dict(zip(sorted(rows), accumulate(gaps), strict=True))
    check_expansion(_CELL_BYTES * max(new_row.values(), default=0) * len(columns), path)
    new_column = {c: _letters(i) for i, c in enumerate(sorted(columns, key=_column_number), 1)}
    return _PLACE.sub(lambda m: m[1] + new_column.get(m[2], b"") + b"%d" % new_row[int(m[3])], xml)


def _close_ods_gaps(xml: bytes, path: Path) -> bytes:
    """OpenDocument gives no places: it says how often a row or a cell is repeated."""
    rows = _ODS_ROW.split(xml)
    height = width = 0
    for i, row in enumerate(rows):
        if b"office:value" not in row:
            rows[i] = row = _REPEATED.sub(
                lambda m: m[1] + b"%d" % min(int(m[2]), _LONGEST_GAP), row
            )
        column = 0
        for tag in _ODS_TAG.finditer(row):
            times = int(found[2]) if (found := _REPEATED.search(tag[0])) else 1
            if tag[1] == b"table-row":
                height += times
            else:
                column += times
                width = max(width, column) if b"office:value" in tag[0] else width
    check_expansion(_CELL_BYTES * height * width, path)
    return b"".join(rows)


def _used(xml: bytes) -> tuple[set[int], set[bytes]]:
    rows, columns = set(), set()
    for place in _PLACE.finditer(xml):
        columns.add(place[2])
        rows.add(place[3])
    return set(map(int, rows)), columns - {b""}


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(letters.upper()[::-1]))


def _letters(number: int) -> bytes:
    before, last = divmod(number - 1, 26)
    return (_letters(before) if before else b"") + bytes([65 + last])
