"""Read counts from featureCounts and htseq-count, which hold numbers that are not counts."""

import re
from collections.abc import Collection
from dataclasses import replace

from somics.data.table import Table
from somics.io.delimited import parse_delimited
from somics.io.grid import Grid

_GENE_COLUMNS = ["chr", "start", "end", "strand", "length"]
_TALLY = re.compile(r"(no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique)\b")


def is_counts(grid: Grid) -> bool:
    return bool(_gene_columns(grid) or _tallies(grid))


def parse_counts(grid: Grid, annotations: Collection[str]) -> Table:
    tallies = _tallies(grid)
    body = grid.without(tallies)
    aside = [*annotations, *_gene_columns(grid), *_extra_attributes(grid)]
    if tallies:  # they are blank under the attributes of the genes, even those that are numbers
        blank = [i for i, cell in enumerate(grid.cells(min(tallies))) if not cell]
        aside += [f"column {i + 1}" for i in blank]
        aside += [name for i, name in enumerate(body.cells(0)) if i in blank and name[:1].isalpha()]
    table = parse_delimited(body, aside, expect_header=not tallies)
    return replace(table, kind="counts", samples="columns")


def _gene_columns(grid: Grid) -> list[str]:
    """Return featureCounts' headings for the gene itself, as this file spells them."""
    for row in grid.rows[:3]:
        headings = [name.strip() for name in row.split("\t", 6)[1:6]]
        if [name.lower() for name in headings] == _GENE_COLUMNS:
            return headings
    return []


def _extra_attributes(grid: Grid) -> list[str]:
    """Return the attributes that featureCounts was asked for, in the command on the first line."""
    asked = re.search(r'--extraAttributes["\s]+([^"\s]+)', grid.rows[0])
    return asked[1].split(",") if asked else []


def _tallies(grid: Grid) -> set[int]:
    """Find htseq-count's rows for the reads that no gene got. Sorting moves them anywhere."""
    found = {i for i in grid.starting_with("_") if _TALLY.match(grid.rows[i], 2)}
    if len(grid) > 5 and grid.rows[-5].startswith("no_feature\t"):  # older versions: no underscores
        found = {i for i in range(len(grid) - 5, len(grid)) if _TALLY.match(grid.rows[i])}
    return found if len(found) < len(grid) else set()
