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
    table = parse_delimited(
        grid.without(tallies), [*annotations, *_gene_columns(grid)], expect_header=not tallies
    )
    return replace(table, kind="counts", samples="columns")


def _gene_columns(grid: Grid) -> list[str]:
    """Return featureCounts' headings for the gene itself, as this file spells them."""
    for row in grid.rows[:3]:
        headings = [name.strip() for name in row.split("\t", 6)[1:6]]
        if [name.lower() for name in headings] == _GENE_COLUMNS:
            return headings
    return []


def _tallies(grid: Grid) -> set[int]:
    """Find htseq-count's rows for the reads that no gene got. Sorting moves them anywhere."""
    found = {i for i in grid.starting_with("_") if _TALLY.match(grid.rows[i], 2)}
    if len(grid) > 5 and grid.rows[-5].startswith("no_feature\t"):  # older versions: no underscores
        found = {i for i in range(len(grid) - 5, len(grid)) if _TALLY.match(grid.rows[i])}
    return found if len(found) < len(grid) else set()
