"""Assemblies of known origin. Each is a folder: contigs.fa, depth1.txt, depth3.txt and truth.tsv.

`simulate` cuts genomes into contigs and draws their depths. `assemble` draws reads, and has MEGAHIT
assemble them and minimap2 map them, so its contigs and depths follow no model of ours.
"""

import subprocess
from itertools import permutations
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from somics.io.fasta import read_records

READ, INSERT, SAMPLES = 150, 400, 3
COMPLEMENT = bytes.maketrans(b"ACGT", b"TGCA")


class Genome(NamedTuple):
    path: Path
    alphabet: str = "ACGT"

    @property
    def name(self):
        return self.path.name.partition(".")[0] + f"_{self.alphabet}".removesuffix("_ACGT")

    def records(self):
        letters = bytes.maketrans(b"ACGT", self.alphabet.encode())
        return [s.upper().translate(letters) for b in read_records(self.path) for s in b.sequences]


def variants(genomes, count):
    """Make up to 24 genomes of each, by exchanging its letters. They keep its inner variety."""
    alphabets = list(map("".join, permutations("ACGT")))[:count]
    return [Genome(genome.path, alphabet) for alphabet in alphabets for genome in genomes]


def abundances(rng, totals):
    """Share each genome's total depth among the samples."""
    return totals[:, None] * rng.dirichlet(np.full(SAMPLES, 2.0), len(totals))


def simulate(folder, genomes, scraps=(), seed=0, length=6000):
    """Cut `genomes` into contigs of about `length`, and keep a seventh of the rare `scraps`."""
    rng = np.random.default_rng(seed)
    totals = np.r_[rng.lognormal(np.log(30), 0.9, len(genomes)), rng.uniform(2, 5, len(scraps))]
    rows = []
    for number, genome in enumerate([*genomes, *scraps]):
        typical = length * np.clip(np.sqrt(totals[number] / 30), 0.4, 3)
        for bases in genome.records():
            copies, start = 1 if len(bases) > 500_000 else rng.uniform(0.8, 2.5), 0
            while start < len(bases):
                size = min(int(rng.lognormal(np.log(typical), 1.1)), 300_000) + 1
                gap = 0
                if number >= len(genomes):
                    size, gap = 1000 + int(rng.exponential(800)), int(rng.exponential(11_000))
                if len(contig := bases[start : start + size]) >= 1000:
                    place = abs(2 * (start + len(contig) / 2) / len(bases) - 1)
                    rows.append((number, genome.name, len(contig), copies, place, contig))
                start += size + gap
    columns = ["number", "genome", "length", "copies", "place", "bases"]
    contigs = pd.DataFrame(rows, columns=columns).sample(frac=1, random_state=seed)
    contigs.index = pd.Index([f"contig_{n}" for n in range(len(contigs))], name="contig")

    folder.mkdir(parents=True)
    with (folder / "contigs.fa").open("wb") as file:
        file.writelines(b">%s\n%s\n" % (n.encode(), s) for n, s in contigs["bases"].items())
    contigs[["genome", "length"]].to_csv(folder / "truth.tsv", sep="\t")
    write_depths(folder, contigs, *draw_depths(rng, contigs, abundances(rng, totals)))


def draw_depths(rng, contigs, levels):
    """Count reads, with a slope from the origin, a bias per contig, and collapsed repeats."""
    number, length = contigs["number"].to_numpy(), contigs[["length"]].to_numpy()
    slopes = rng.exponential(0.2, levels.shape)[number] * (contigs[["place"]].to_numpy() - 0.5)
    bias = rng.laplace(0, np.sqrt(0.001 + 15 / length))
    noise = rng.laplace(0, np.sqrt(0.0003 + 4 / length), (len(length), SAMPLES))
    repeats = np.where(rng.random(length.shape) < 0.03 * (length < 5000), 3, 1)
    expected = levels[number] * contigs[["copies"]].to_numpy() * np.exp(slopes + bias + noise)
    depths = rng.poisson(expected * repeats * length / (2 * READ)) * 2 * READ / length
    return depths, (1.1 * depths + 0.02 * depths**2) * rng.lognormal(0, 0.2, depths.shape)


def write_depths(folder, contigs, depths, variances):
    """Write the first sample, and all three, as jgi_summarize_bam_contig_depths does."""
    for count in (1, SAMPLES):
        table = {"contigLen": contigs["length"], "totalAvgDepth": depths[:, :count].sum(axis=1)}
        for n in range(count):
            table |= {f"s{n}.bam": depths[:, n], f"s{n}.bam-var": variances[:, n]}
        frame = pd.DataFrame(table).rename_axis("contigName")
        frame.to_csv(folder / f"depth{count}.txt", sep="\t", float_format="%.4f")


def write_reads(rng, file, bases, depth):
    """Write interleaved pairs with 0.3% of errors."""
    letters = np.frombuffer(bases, np.uint8)
    starts = rng.integers(0, len(bases) - INSERT, int(depth * len(bases) / (2 * READ)))
    pairs = letters[starts[:, None] + np.r_[:READ, INSERT - READ : INSERT]]
    wrong = rng.random(pairs.shape) < 0.003
    pairs[wrong] = rng.choice(np.frombuffer(b"ACGT", np.uint8), wrong.sum())
    for pair in map(bytes, pairs):
        name = b">r%d\n" % file.tell()
        file.write(
            name + pair[:READ] + b"\n" + name + pair[READ:].translate(COMPLEMENT)[::-1] + b"\n"
        )


def assemble(folder, genomes, seed=0):
    """Assemble reads of `genomes` at a total depth of 6 to 16. It takes minutes."""

    def run(*command, **streams):
        return subprocess.run(command, cwd=folder, check=True, stderr=subprocess.DEVNULL, **streams)

    rng = np.random.default_rng(seed)
    levels = abundances(rng, rng.permutation(np.geomspace(6, 16, len(genomes))))
    folder.mkdir(parents=True)
    reads, bams = ([f"s{n}.{kind}" for n in range(SAMPLES)] for kind in ("fa", "bam"))
    for name, depths in zip(reads, levels.T, strict=True):
        with (folder / name).open("wb") as file:
            for genome, depth in zip(genomes, depths, strict=True):
                write_reads(rng, file, b"".join(genome.records()), depth)
    options = ["--k-list", "27,55,83", "--min-contig-len", "1000", "--no-local", "-t", "1"]
    run("megahit", "--12", ",".join(reads), *options, "-o", "megahit")
    (folder / "megahit" / "final.contigs.fa").rename(folder / "contigs.fa")
    for name, bam in zip(reads, bams, strict=True):
        run("minimap2", "-ax", "sr", "-t", "1", "-o", "reads.sam", "contigs.fa", name)
        run("samtools", "sort", "-l", "0", "-o", bam, "reads.sam")
    for count in (1, SAMPLES):
        run("jgi_summarize_bam_contig_depths", "--outputDepth", f"depth{count}.txt", *bams[:count])

    text = (b">%s\n%s\n" % (genome.name.encode(), b"".join(genome.records())) for genome in genomes)
    (folder / "genomes.fa").write_bytes(b"".join(text))
    run("minimap2", "-x", "asm5", "-t", "1", "-o", "truth.paf", "genomes.fa", "contigs.fa")
    names = ["contig", "length", "genome", "matches"]
    hits = pd.read_csv(folder / "truth.paf", sep="\t", usecols=[0, 1, 5, 9], names=names)
    best = hits.sort_values("matches", ascending=False).drop_duplicates("contig")
    best[["contig", "genome", "length"]].to_csv(folder / "truth.tsv", sep="\t", index=False)
