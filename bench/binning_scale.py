"""How `somics bin` grows: hundreds of genomes in short contigs, with three samples.

usage: binning_scale.py WORK

The largest case needs 5 GB of disk.
"""

import shutil
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pandas as pd

from assemblies import simulate, variants
from binning import ALL, ours
from timing import print_table


def rows(work):
    for count in 4, 17:
        folder = work / f"variants-{count}"
        with ProcessPoolExecutor(1) as apart:  # a command's peak starts at that of its parent
            apart.submit(simulate, folder, variants(ALL, count), seed=104, length=1300).result()
        truth = pd.read_csv(folder / "truth.tsv", sep="\t", index_col="contig")
        figures = ours(folder, folder / "contigs.fa", folder / "depth3.txt", truth)
        sizes = truth["genome"].nunique(), f"{len(truth):,}", truth["length"].sum() // 10**6
        yield *sizes, *figures
        shutil.rmtree(folder)


if __name__ == "__main__":
    header = ["Genomes", "Contigs", "Mb", "Recovered", "Purity", "CPU s", "Peak GB"]
    print_table(header, rows(Path(sys.argv[1]).resolve()))
