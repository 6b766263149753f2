"""Reading tables beside a bare `pandas.read_csv`, and counting k-mers.

    python bench/reading.py [tables] [kmers] [large]

`large` repeats both at ten times the size, and needs 3 GB of memory.
"""

import csv
import gzip
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from somics import kmer_profiles, read_table
from timing import best_of, print_table

# Rows, columns, the format of a value, the separator, and whether names are quoted.
TABLES = {
    "genes in rows": (54_675, 110, "%.5f", "\t", False),
    "genes in columns": (110, 54_675, "%.5f", "\t", False),
    "counts": (54_675, 110, "%d", "\t", False),
    "R's write.csv": (54_675, 110, "%.15g", ",", True),
    "cells": (400_000, 15, "%.5f", ",", False),
    "small": (150, 4, "%.5f", ",", False),
}
LARGE_TABLES = {
    "genes in rows": (546_750, 110, "%.5f", "\t", False),
    "genes in columns": (1_100, 54_675, "%.5f", "\t", False),
}
# Records, the bases in each, the window, and whether the file is gzipped.
SEQUENCES = {
    "genomes": (10, 4_000_000, 5000, False),
    "genomes, gzipped": (10, 4_000_000, 5000, True),
    "contigs": (20_000, 2000, None, False),
    "short contigs": (200_000, 200, None, False),
}
LARGE_SEQUENCES = {
    "genomes": (100, 4_000_000, 5000, False),
    "short contigs": (1_000_000, 200, None, False),
}


def time_tables(cases: dict, path: Path) -> Iterator[list[str]]:
    for name, (rows, columns, style, separator, quoted) in cases.items():
        values = np.random.default_rng(0).lognormal(4, 1, (min(rows, 10**6 // columns), columns))
        lines = [separator.join([style] * columns) % tuple(row) for row in values.tolist()]
        quote = '"' * quoted
        with path.open("w") as file:
            names = csv.writer(file, delimiter=separator, lineterminator="\n", quoting=int(quoted))
            names.writerow(["id", *(f"c{i}" for i in range(columns))])
            file.writelines(
                f"{quote}r{i}{quote}{separator}{lines[i % len(lines)]}\n" for i in range(rows)
            )
        repeats = 1 if cases is LARGE_TABLES else 5
        ours, _ = best_of(lambda: read_table(path).data.shape, repeats)
        theirs, _ = best_of(lambda sep=separator: pd.read_csv(path, sep=sep).shape, repeats)
        yield [
            name,
            f"{rows:,} x {columns:,}",
            f"{ours:.3f}",
            f"{theirs:.3f}",
            f"{ours / theirs:.2f}",
        ]


def time_kmers(cases: dict, path: Path) -> Iterator[list[str]]:
    bases = np.random.default_rng(0).choice(list(b"ACGT"), 4_000_000).astype(np.uint8).tobytes()
    for name, (records, length, window, zipped) in cases.items():
        lines = b"\n".join(bases[i : min(i + 80, length)] for i in range(0, length, 80))
        with gzip.open(path, "wb", compresslevel=1) if zipped else path.open("wb") as file:
            file.writelines(b">record_%d\n%b\n" % (i, lines) for i in range(records))
        speeds = [
            records
            * length
            / 1e6
            / best_of(lambda w=window, n=threads: len(kmer_profiles(path, 4, w, n_jobs=n)))[0]
            for threads in (1, 2)
        ]
        yield [name, f"{records:,} x {length:,}", *(f"{speed:.0f}" for speed in speeds)]


def main(parts: list[str]) -> None:
    large = "large" in parts
    parts = [part for part in parts if part != "large"] or ["tables", "kmers"]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "input")
        if "tables" in parts:
            header = ["Table", "Shape", "read_table (s)", "read_csv (s)", "Ratio"]
            print_table(header, time_tables(LARGE_TABLES if large else TABLES, path))
        if "kmers" in parts:
            header = ["FASTA", "Records x bases", "Mb/s, 1 thread", "Mb/s, 2 threads"]
            print_table(header, time_kmers(LARGE_SEQUENCES if large else SEQUENCES, path))


if __name__ == "__main__":
    main(sys.argv[1:])
