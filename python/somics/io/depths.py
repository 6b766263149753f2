"""The depth of each contig in each sample."""

import re

import numpy as np
import pandas as pd

from somics._text import count_of, quoted
from somics.errors import InputError
from somics.io.files import PathLike, reading
from somics.io.grid import Grid, join_cells
from somics.io.numbers import NEARLY_A_NUMBER, Notation, parse_numbers
from somics.io.sheets import sheet_cells

_LENGTH = re.compile(r"contigLen|endpos|(.*[ _])?len(gth)?", re.IGNORECASE)
# The headings of the depths, where a table has other figures too: CoverM's, and samtools'.
_MEANS = [re.compile(p) for p in (r".*(?<! Trimmed) Mean", r".* Trimmed Mean", "meandepth")]
# What jgi_summarize_bam_contig_depths and CoverM write that is no depth.
_OTHER = re.compile(
    r"totalAvgDepth|.*-var"
    r"|.* (Variance|Covered (Fraction|Bases)|Read Count|Reads per base|RPKM|TPM)"
)


def read_depths(path: PathLike, lengths: "pd.Series[int]", needed: np.ndarray) -> pd.DataFrame:
    """Return a column per sample and a line per contig, in the order of their `lengths`.

    The contigs at the positions in `needed` must be in the file; others may be NaN.
    """
    cells = pd.DataFrame(sheet_cells(path), dtype=object)
    with reading(path):
        table = _by_contig(cells, lengths.index)
        if len(repeated := table.index[table.index.duplicated()]):
            raise InputError(f"has several lines for {quoted(repeated.unique())}")
        stated = [name for name in table.columns if _LENGTH.fullmatch(name)]
        numbers = _numbers(table)
        samples = _samples([name for name in numbers.columns if name not in stated])
        depths = _checked(numbers[samples], table)
        _check_match(table.index, _checked(numbers.filter(stated[:1]), table), lengths, needed)
    return depths.reindex(lengths.index)


def _by_contig(cells: pd.DataFrame, contigs: pd.Index) -> pd.DataFrame:
    # A FASTA record's name is the first word of its header.
    names = [name.strip().partition(" ")[0] for name in cells[0]]
    cells = cells.iloc[:, 1:].set_axis(names)
    cells = cells.loc[(cells != "").any(axis=1) | (cells.index != ""), (cells != "").any()]
    if cells.index[0] in contigs:  # no header, as from MaxBin or strobealign
        return cells.set_axis([f"column {n + 1}" for n in map(int, cells.columns)], axis=1)
    if len(repeated := cells.iloc[0][cells.iloc[0].duplicated()]):
        raise InputError(f"has several columns named {quoted(repeated.unique())}")
    return cells.iloc[1:].set_axis(cells.iloc[0].tolist(), axis=1)


def _samples(headings: list[str]) -> list[str]:
    for pattern in _MEANS:
        if means := list(filter(pattern.fullmatch, headings)):
            return means
    if samples := [name for name in headings if not _OTHER.fullmatch(name)]:
        return samples
    raise InputError(
        "has no column of mean depths; expected the contigs' names and a column per sample"
    )


def _numbers(cells: pd.DataFrame) -> pd.DataFrame:
    """Parse the cells, and leave out the columns that hold only words, such as remarks."""
    if cells.empty:
        raise InputError("holds no depths")
    grid = Grid(list(map(join_cells, cells.to_numpy().tolist())), list(range(len(cells))))
    values, strays = parse_numbers(grid, range(cells.shape[1]), Notation.of(grid.sample()))
    worded = {stray.column for stray in strays if not NEARLY_A_NUMBER.fullmatch(stray.text)}
    remarks = [cells.columns[column] for column in worded if np.isnan(values[:, column]).all()]
    return pd.DataFrame(values, cells.index, cells.columns).drop(columns=remarks)


def _checked(numbers: pd.DataFrame, cells: pd.DataFrame) -> pd.DataFrame:
    for row, column in np.argwhere(~(numbers >= 0))[:1]:
        contig, heading = numbers.index[row], numbers.columns[column]
        raise InputError(
            f"contig {contig!r} has {cells.at[contig, heading]!r} under {heading!r}; "
            "expected a number of 0 or more"
        )
    return numbers


def _check_match(
    names: pd.Index, stated: pd.DataFrame, lengths: "pd.Series[int]", needed: np.ndarray
) -> None:
    advice = "; were the reads mapped to this assembly?"
    if len(absent := lengths.index[needed].difference(names, sort=False)):
        raise InputError(
            f"has no depth for {count_of(len(absent), 'contig')}: {quoted(absent)}{advice}"
        )
    known = names.isin(lengths.index)
    # Assemblers reuse their names, so only lengths can show that contigs were merely filtered out.
    if stated.columns.empty and not known.all():
        extra = names[~known]
        raise InputError(
            f"names {count_of(len(extra), 'contig')} that the assembly lacks: "
            f"{quoted(extra)}{advice}"
        )
    for _, column in stated[known].items():
        if len(wrong := column.index[column != lengths[column.index]]):
            raise InputError(
                f"gives {wrong[0]!r} {column[wrong[0]]:,.0f} bases, "
                f"and the assembly {lengths[wrong[0]]:,}{advice}"
            )
