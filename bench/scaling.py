"""Each command at its usual size, and with ten times the rows or the columns. Inputs are simulated.

    python bench/scaling.py [JOB ...] [--folder DIR]

A command's peak memory counts that of the process which starts it, so the inputs are written by
another process.
"""

import argparse
import shlex
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from somics.io.fcs_writer import write_fcs
from somics.io.output import stage, write_table
from somics.simulated import expression, genomes
from timing import measure, print_table

GROUPS = 8
STUDY = [f"{letter}.fcs" for letter in "abcdef"]
FLOOR = "import pandas, sklearn.pipeline; pandas.read_table('table.tsv')"


def blobs(rows, columns, random):
    groups = random.integers(GROUPS, size=rows)
    centers = random.normal(size=(GROUPS, columns)).astype(np.float32) * 4 / columns**0.5
    return centers[groups] + random.standard_normal((rows, columns), np.float32), groups


def table(rows, columns, random):
    values, groups = blobs(rows, columns, random)
    frame = pd.DataFrame(values.round(3)).add_prefix("x").assign(kind=groups % 2)
    return {"table.tsv": lambda path: write_table(frame.rename("r{}".format), path, id_column="id")}


def untidy(rows, columns, random):
    """As a German spreadsheet saves it: decimal commas, gaps, words, and text among the numbers."""
    frame = pd.DataFrame(blobs(rows, columns, random)[0].round(3)).add_prefix("x")
    frame = frame.mask(random.random(frame.shape) < 0.03)
    frame.insert(columns // 2, "site", random.choice(["north", "south", "east"], rows))
    options = {"sep": ";", "decimal": ",", "na_rep": "n.d.", "index_label": "id"}
    return {"untidy.csv": lambda path: frame.rename("r{}".format).to_csv(path, **options)}


def cells(rows, columns, random):
    """Sparse counts, in which a tenth of the values are not 0."""
    rates, groups = random.lognormal(-3, 1.3, (GROUPS, columns)), random.integers(GROUPS, size=rows)
    parts = [random.poisson(rates[part]).astype(np.float32) for part in np.array_split(groups, 100)]
    adata = AnnData(sparse.vstack(list(map(sparse.csr_matrix, parts))))
    adata.var_names = [f"gene_{n}" for n in range(columns)]
    return {"cells.h5ad": adata.write_h5ad}


def counts(rows, columns, random):
    changes = pd.DataFrame(2 * np.eye(GROUPS)[:, random.integers(GROUPS, size=columns)])
    genes = expression.counts(changes.add_prefix("sample_"), rows, random)
    sets = (genes.index[random.integers(rows, size=100)] for _ in range(5000))
    gmt = "".join("\t".join([f"set_{n}", "", *names]) + "\n" for n, names in enumerate(sets))
    return {"counts.tsv": genes, "sets.gmt": gmt}


def recording(values):
    markers = {f"Nd{141 + n}Di": f"CD{n + 1}" for n in range(values.shape[1])}
    return lambda path: write_fcs(np.sinh(np.abs(values * 1.5)) * 5, markers, path)


def events(rows, columns, random):
    return {"events.fcs": recording(blobs(rows, columns, random)[0])}


def study(rows, columns, random):
    parts = np.array_split(blobs(rows, columns, random)[0], len(STUDY))
    sheet = pd.DataFrame({"condition": ["control", "treated"] * 3}, pd.Index(STUDY, name="file"))
    return {"samples.tsv": sheet, **dict(zip(STUDY, map(recording, parts), strict=True))}


def assembly(rows, columns, random):
    files = genomes.assembly(random, rows // 500, 500)
    of_contig = pd.factorize(files["truth.tsv"]["genome"])[0]
    depths = random.lognormal(3, 0.8, (rows // 500, columns))[of_contig]
    depths *= random.lognormal(0, 0.08, depths.shape)
    table = pd.DataFrame(depths.round(2), files["truth.tsv"].index).add_prefix("sample_")
    return {"contigs.fa": files["contigs.fa"], "depth.tsv": table}


# Each job's input, its usual rows and columns, and its commands. A later one may use `result`.
JOBS = {
    "table": (
        table,
        (15_000, 80),
        [
            FLOOR,
            "cluster table.tsv --labels kind -k 8 -o result",
            "map table.tsv --labels kind -k 8 -o result",
            "predict result table.tsv -o predicted",
        ],
    ),
    "counts": (
        counts,
        (20_000, 60),
        [
            "cluster counts.tsv --transpose -o result",
            "map counts.tsv -k 8 -o result",
            "enrich result --gene-sets sets.gmt",
        ],
    ),
    "simplesom": (
        table,
        (5000, 20),
        [
            "map table.tsv --ignore kind --simplesom -o result",
            "view result/CLSOM -o view.html",
        ],
    ),
    "untidy": (untidy, (15_000, 80), ["map untidy.csv --missing n.d. -k 8 -o result"]),
    "cells": (cells, (5000, 2000), ["cluster cells.h5ad -k 8 -o result"]),
    "events": (
        events,
        (150_000, 32),
        [
            "map events.fcs -k 8 -o result",
            "regroup result -k 12",
            "predict result events.fcs --write-fcs -o predicted",
        ],
    ),
    "study": (
        study,
        (150_000, 32),
        [
            f"map {' '.join(STUDY)} --metadata samples.tsv -k 8 -o result",
            "compare result --by condition",
        ],
    ),
    "assembly": (
        assembly,
        (5000, 2),
        [
            "bin contigs.fa --depth depth.tsv -o result",
            "kmers contigs.fa -o kmers.tsv",
            "map contigs.fa -o result",
        ],
    ),
    "classes": (
        table,
        (2000, 100),
        [
            "train table.tsv --labels kind --model mlmvn -o result",
            "train table.tsv --labels kind --model map -o result",
            "train table.tsv --labels kind -o result",
            "predict result table.tsv -o predicted",
        ],
    ),
}


def write(job, size, folder):
    stage(folder, JOBS[job][0](*size, np.random.default_rng(0)))


def lines(job, scratch):
    _, (rows, columns), commands = JOBS[job]
    sizes = [(rows, columns), (10 * rows, columns), (rows, 10 * columns)]
    folders = [scratch / f"{job}-{rows}-{columns}" for rows, columns in sizes]
    with ProcessPoolExecutor(1) as pool:
        for size, folder in zip(sizes, folders, strict=True):
            if not folder.exists():
                pool.submit(write, job, size, folder).result()
    for command in commands:
        words = ["-c", command] if command is FLOOR else ["-m", "somics", *shlex.split(command)]
        runs = [measure([sys.executable, *words], folder) for folder in folders]
        cells = [f"{wall:.1f} s ({cpu:.1f}), {peak:,.0f} MB" for wall, cpu, peak in runs]
        yield f"`{command.partition(' -o')[0]}`", f"{rows:,} x {columns:,}", *cells


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=", ".join(JOBS))
    parser.add_argument("--folder", type=Path, help="keep the inputs here, for another run")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        scratch = options.folder or Path(temporary)
        header = [
            "Command",
            "Usual size",
            "Time (CPU), memory",
            "10 x the rows",
            "10 x the columns",
        ]
        print_table(header, (line for job in options.jobs or JOBS for line in lines(job, scratch)))
