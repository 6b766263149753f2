"""`somics bin` beside MetaBAT2, as whole commands on one thread.

usage: binning.py WORK [CASE ...]

The assemblies and MetaBAT2's bins are kept in the folder WORK. A genome is recovered if one bin has
over 90% of its assembled bases, and under 5% of others'. Purity is the share of the binned bases
that are of their bin's main genome. MetaBAT2 takes contigs from 1,500 bases, its lowest and best
setting. Both write FASTA files. "megahit" needs megahit, minimap2 and samtools.
"""

import os
import sys
from pathlib import Path

import pandas as pd

from assemblies import Genome, assemble, simulate
from timing import DATA, measure, print_table

os.environ["OMP_NUM_THREADS"] = "1"  # for the commands

ALL = [Genome(p) for p in sorted(DATA.glob("*genomes/*.fna.gz"), key=lambda path: path.name)]


def genomes(names):
    return [genome for genome in ALL if genome.name.startswith(tuple(names.split()))]


# The method's constants were chosen on the other half of the genomes, and on "public".
RELATIVES = genomes(
    "Clostridium Klebsiella Lactococcus Pectobacterium Streptococcus_pyogenes "
    "Streptococcus_thermophilus Synechococcus"
)
OTHERS = genomes(
    "Acinetobacter Brucella Campylobacter Clavibacter Coraliomargarita Geobacillus Haloarcula "
    "Liberibacter Methanothermobacter Mycoplasma Pasteurella Pelagibacter Ralstonia Rhodobacter"
)
SMALL = genomes(
    "Campylobacter Liberibacter Methanothermobacter Mycoplasma Pelagibacter "
    "Streptococcus_pyogenes Streptococcus_thermophilus"
)
UNSEEN = RELATIVES + OTHERS
CASES = {
    "community": lambda folder: simulate(folder, UNSEEN, seed=101),
    "scraps": lambda folder: simulate(folder, UNSEEN[::2], UNSEEN[1::2], seed=102),
    "relatives": lambda folder: simulate(folder, RELATIVES, seed=103, length=4000),
    "all": lambda folder: simulate(folder, ALL, seed=105),
    "megahit": lambda folder: assemble(folder, SMALL, seed=100),
    "public": lambda folder: folder.symlink_to(DATA / "assembly"),
}


def cost(*command):
    """Run a command, and return its CPU seconds and its peak memory in GB."""
    _, seconds, megabytes = measure(list(map(str, command)), ".")
    return f"{seconds:.1f}", f"{megabytes / 1024:.1f}"


def score(truth, bins):
    """Return the genomes recovered, and the purity. `bins` has only the binned contigs."""
    bases = truth["length"].groupby([bins.reindex(truth.index), truth["genome"]]).sum()
    complete = bases / truth.groupby("genome")["length"].sum().reindex(bases.index, level="genome")
    pure = bases / bases.groupby(level=0).transform("sum")
    purity = bases.groupby(level=0).max().sum() / bases.sum()
    return int(((complete > 0.9) & (pure > 0.95)).sum()), f"{purity:.3f}"


def ours(work, contigs, depth, truth):
    options = ["--depth", depth] if depth else []
    costs = cost(sys.executable, "-m", "somics", "bin", contigs, *options, "-o", work / "out")
    bins = pd.read_csv(work / "out" / "bins.tsv", sep="\t", index_col="record")["bin"]
    return *score(truth, bins[bins >= 0]), *costs


def metabat(folder, contigs, depth, truth):
    if not (seconds := folder / "seconds").exists():
        options = ["-m", 1500, "-t", 1, "--seed", 1, "--saveCls", *(["-a", depth] if depth else [])]
        seconds.write_text(cost("metabat2", "-i", contigs, *options, "-o", folder / "bins")[0])
    bins = pd.read_csv(folder / "bins", sep="\t", names=["record", "bin"], index_col=0)["bin"]
    bins.index = bins.index.str.split().str[0]
    return *score(truth, bins[bins > 0]), seconds.read_text()


def rows(work, names):
    for name in names:
        if not (folder := work / name).exists():
            CASES[name](folder)
        truth = pd.read_csv(folder / "truth.tsv", sep="\t", index_col="contig")
        for samples in 0, 1, 3:
            inputs = next(folder.glob("contigs.fa*")), samples and folder / f"depth{samples}.txt"
            peer = metabat(work / f"metabat-{name}-{samples}", *inputs, truth)
            pairs = [f"{a} / {b}" for a, b in zip(ours(work, *inputs, truth), peer, strict=False)]
            yield name, truth["genome"].nunique(), samples, *pairs


if __name__ == "__main__":
    work = Path(sys.argv[1]).resolve()
    work.mkdir(exist_ok=True)
    print("Each pair is somics / MetaBAT2.\n")
    header = ["Assembly", "Genomes", "Samples", "Recovered", "Purity", "CPU s"]
    print_table(header, rows(work, sys.argv[2:] or ["community", "scraps", "relatives", "public"]))
