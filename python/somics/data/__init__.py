"""The Table, its values in blocks of rows, and the gate through which all input passes."""

from somics.data.blocks import Block, Blocks, Values, as_blocks
from somics.data.convert import as_table
from somics.data.extremes import extreme_cells
from somics.data.gate import TableLike, row_names, validate, validate_array, validate_blocks
from somics.data.labels import align, validate_targets
from somics.data.sample import distinct_rows
from somics.data.sums import FixedPoint, Ranges, column_moments
from somics.data.table import Table

__all__ = [
    "Block",
    "Blocks",
    "FixedPoint",
    "Ranges",
    "Table",
    "TableLike",
    "Values",
    "align",
    "as_blocks",
    "as_table",
    "column_moments",
    "distinct_rows",
    "extreme_cells",
    "row_names",
    "validate",
    "validate_array",
    "validate_blocks",
    "validate_targets",
]
