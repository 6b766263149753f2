"""Genome signatures as a Table, and clusters of them as bins of contigs."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from xopen import xopen

from somics.data.table import Table
from somics.errors import InputError
from somics.io.fasta import is_fasta, read_records
from somics.io.files import PathLike, name_files
from somics.io.output import escape_formula, write_file

PLACE = ["file", "record", "position"]
KMER = re.compile("[ACGT]{2,6}")
_LINE_BASES = 80
_ROWS_AT_ONCE = 2000


def signature_table(profiles: pd.DataFrame) -> Table:
    """Make a Table of `kmer_profiles`' result. Rows are named record:position."""
    info = profiles.index.to_frame(index=False)
    parts = ["record"]
    if info["record"].nunique() < len(info.drop_duplicates(["file", "record"])):
        parts.insert(0, "file")
    if info["position"].any():
        parts.append("position")
    names = map(":".join, zip(*(map(str, info[part].tolist()) for part in parts), strict=True))
    rows = pd.Index(list(names), dtype=object, name="id")
    return Table(
        profiles.to_numpy(), info.set_axis(rows), pd.DataFrame(index=profiles.columns), "kmers"
    )


def write_signatures(profiles: pd.DataFrame, path: PathLike) -> None:
    """Write `kmer_profiles`' result as a table that `read_table` knows for signatures."""
    if is_fasta(path):
        raise InputError(f"{path} is a FASTA file, and is not overwritten with a table")
    table = signature_table(profiles)
    places = table.row_info.reset_index().map(escape_formula)
    separator = "," if ".csv" in Path(str(path).lower()).suffixes else "\t"

    def write(target: Path) -> None:
        with xopen(target, "wt", encoding="utf-8", newline="", threads=0) as file:
            writer = csv.writer(file, delimiter=separator, lineterminator="\n")
            writer.writerow([*places.columns, *profiles.columns])
            for start in range(0, len(profiles), _ROWS_AT_ONCE):
                rows = slice(start, start + _ROWS_AT_ONCE)
                # Few frequencies are distinct, so each is formatted once.
                codes, distinct = pd.factorize(profiles.to_numpy()[rows].ravel())
                text = np.array([f"{value:.8g}" for value in distinct.tolist()], dtype=object)
                cells = text[codes].reshape(-1, profiles.shape[1])
                writer.writerows(np.hstack([places.iloc[rows].to_numpy(), cells]).tolist())

    write_file(path, write)


def names_kmers(header: Sequence[str]) -> bool:
    """Say whether a header is that of a table of signatures."""
    words = [name for name in header[1:] if KMER.fullmatch(name)]
    # `somics kmers` wrote a table with these places, whatever has been added to it since.
    placed = set(PLACE) <= set(header)
    return len(words) >= 10 and (placed or set(header[1:]) <= {*words, *PLACE})


def fasta_name(number: int) -> str:
    """Name the file of a bin's records; -1 is no bin."""
    return "unbinned.fasta" if number < 0 else f"bin_{number}.fasta"


def record_lengths(paths: Iterable[PathLike]) -> pd.DataFrame:
    """List the `file`, `record` and `length` of every record of some FASTA files."""
    lines = [
        (file, name, len(bases))
        for file, path in name_files(paths).items()
        for batch in read_records(path)
        for name, bases in zip(batch.names, batch.sequences, strict=True)
    ]
    return pd.DataFrame(lines, columns=["file", "record", "length"])


def write_bins(paths: Iterable[PathLike], bins: pd.DataFrame, folder: PathLike) -> None:
    """Copy the records of some FASTA files into a new folder, by `contig_bins`' table.

    Each goes to `bin_N.fasta`, or to `unbinned.fasta` if it had no window.
    """
    Path(folder).mkdir(parents=True)
    bin_of = {(file, record): n for file, record, n in bins[["file", "record", "bin"]].to_numpy()}
    for file, path in name_files(paths).items():
        for batch in read_records(path):
            # Appending a batch at a time keeps one file open, however many bins there are.
            lines: defaultdict[str, list[bytes]] = defaultdict(list)
            for name, header, bases in zip(*batch, strict=True):
                target = lines[fasta_name(bin_of.get((file, name), -1))]
                target.append(b">" + header)
                target += (bases[i : i + _LINE_BASES] for i in range(0, len(bases), _LINE_BASES))
            for output_name, text in lines.items():
                with Path(folder, output_name).open("ab") as output:
                    output.write(b"\n".join(text) + b"\n")
