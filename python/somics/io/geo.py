"""Downloads from NCBI's Gene Expression Omnibus: SOFT data sets and series matrices."""

from collections import defaultdict
from dataclasses import replace

from somics.data.table import Table
from somics.errors import InputError
from somics.io.annotations import annotation_frame
from somics.io.columns import fixed_table
from somics.io.foreign import not_read
from somics.io.grid import split_lines

_STARTS = ("^DATABASE", "^DATASET", "^SERIES", "^SAMPLE", "^PLATFORM", "!SERIES_", "!SAMPLE_")

_Notes = defaultdict[str, dict[str, str]]  # annotation, then sample


def is_geo(lines: list[str]) -> bool:
    start = next((line for line in lines if line.strip()), "").lstrip('"').upper()
    return start.startswith(_STARTS)


def parse_geo(lines: list[str]) -> Table:
    marks = {line.strip('"\t ,;'): i for i, line in enumerate(lines) if "_table_" in line[:25]}
    series = "!series_matrix_table_begin" in marks
    mark = "!series_matrix_table" if series else "!dataset_table"
    begin, end = marks.get(f"{mark}_begin"), marks.get(f"{mark}_end")
    if marks.keys() & {"!sample_table_begin", "!platform_table_begin"}:
        raise not_read("GEO's SOFT for a family, sample or platform", "use the series matrix")
    if begin is None:
        raise InputError("this GEO family file holds no table; use a series matrix, or a data set")
    if end is None:
        raise InputError(f"the file is cut short: it lacks the line {mark}_end")
    grid = split_lines(lines[begin + 1 : end], first_line=begin + 2)
    if len(grid) == 1:
        raise InputError(
            "the file holds no values, as is usual for an RNA-seq series; "
            "its counts are among the series' supplementary files"
        )
    header = grid.filled_cells(0)
    table = fixed_table(grid[1:], header, [i for i, n in enumerate(header) if n.startswith("GSM")])
    samples = table.data.columns
    notes = _characteristics(lines[:begin], header[1:]) if series else _subsets(lines[:begin])
    columns = ((name, [note.get(sample, "") for sample in samples]) for name, note in notes.items())
    return replace(table, column_info=annotation_frame(columns, samples))


def _subsets(lines: list[str]) -> _Notes:
    subsets: list[dict[str, str]] = [{}]
    notes: _Notes = defaultdict(dict)
    for line in lines:
        key, _, value = (part.strip() for part in line.partition("="))
        if key == "^SUBSET":
            subsets.append({})
        elif key.startswith("!subset_"):
            subsets[-1][key.removeprefix("!subset_")] = value
        elif key.startswith("#GSM"):
            notes["title"][key[1:]] = value.partition(": ")[2].partition("; src:")[0]
    for subset in subsets[1:]:
        for sample in subset.get("sample_id", "").split(","):
            _add(notes[subset.get("type", "subset")], sample.strip(), subset.get("description", ""))
    return notes


def _characteristics(lines: list[str], samples: list[str]) -> _Notes:
    notes: _Notes = defaultdict(dict)
    for number, line in enumerate(lines, 1):
        if not line.lstrip('"').startswith(("!Sample_title", "!Sample_source", "!Sample_char")):
            continue
        key, *cells = _cells(line, number)
        key = key.removeprefix("!Sample_").removesuffix("_ch1")
        for sample, cell in zip(samples, cells, strict=False):
            # Each cell names its own characteristic: samples need not list the same ones.
            name, colon, value = cell.partition(":")
            if colon and key.startswith("characteristics"):
                _add(
                    notes[name.strip() + key.removeprefix("characteristics")], sample, value.strip()
                )
            elif cell:
                _add(notes[key], sample, cell)
    return notes


def _cells(line: str, number: int) -> list[str]:
    if "\t" not in line:  # saved again, by a spreadsheet
        return split_lines([line], first_line=number).cells(0)
    # GEO puts quotes around a cell, and does not escape those inside it.
    cells = (cell.strip() for cell in line.split("\t"))
    return [c[1:-1].replace('""', '"').strip() if c[:1] == c[-1:] == '"' else c for c in cells]


def _add(note: dict[str, str], sample: str, value: str) -> None:
    note[sample] = f"{note[sample]}; {value}" if sample in note else value
