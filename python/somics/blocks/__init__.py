"""A table as blocks of rows, wherever they live, and statistics that no chunking can change."""

from somics.blocks.accept import TableLike, as_blocks, is_out_of_core, validate_blocks
from somics.blocks.sample import distinct_rows
from somics.blocks.source import Block, Blocks
from somics.blocks.sums import FixedPoint, Survey, column_moments

__all__ = [
    "Block",
    "Blocks",
    "FixedPoint",
    "Survey",
    "TableLike",
    "as_blocks",
    "column_moments",
    "distinct_rows",
    "is_out_of_core",
    "validate_blocks",
]
