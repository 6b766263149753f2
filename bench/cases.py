"""The tables and maps that the speed benchmarks run on."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

import somics
from timing import DATA


@dataclass(frozen=True)
class Case:
    name: str
    rows: int
    features: int
    shape: tuple[int, int]
    epochs: int = 10

    def table(self, seed: int = 0) -> np.ndarray:
        if self.name == "genomes":
            return genome_windows()
        if self.name == "cytometry":
            return blood_cells()
        if self.name == "noise":
            random = np.random.default_rng(seed)
            return random.standard_normal((self.rows, self.features), dtype=np.float32)
        rank = self.features if self.name == "high_rank" else 8
        return clustered(self.rows, self.features, seed, rank)


CASES = {
    case.name: case
    for case in [
        Case("genomes", 36_390, 136, (96, 38), epochs=20),
        Case("cytometry", 80_415, 37, (10, 10)),
        Case("high_rank", 50_000, 64, (20, 20)),
        Case("medium", 20_000, 100, (20, 20)),
        Case("large", 100_000, 136, (50, 40)),
        Case("tall", 1_000_000, 16, (10, 10)),
        Case("wide", 110, 54_675, (2, 2)),
        Case("tiny", 150, 4, (8, 8)),
        Case("noise", 20_000, 100, (20, 20)),
    ]
}
#: Those that can run here: the real tables need the public data.
PRESENT = [name for name in CASES if name not in ("genomes", "cytometry") or DATA.is_dir()]


def clustered(rows: int, features: int, seed: int = 0, rank: int = 8) -> np.ndarray:
    """30 Gaussian clusters of this rank, embedded, scaled to unit variance, plus noise."""
    random = np.random.default_rng(seed)
    rank = min(rank, features)
    centers = 2 * random.standard_normal((30, rank))
    latent = centers[random.integers(30, size=rows)] + random.standard_normal((rows, rank))
    table = latent.astype(np.float32) @ random.standard_normal((rank, features), dtype=np.float32)
    table /= table.std(axis=0)
    table += np.float32(0.1) * random.standard_normal(table.shape, dtype=np.float32)
    return table


def genome_windows() -> np.ndarray:
    """The tetranucleotide frequencies of eleven bacterial genomes, in 1 kb windows."""
    profiles = somics.kmer_profiles(sorted(DATA.glob("genomes/*.fna.gz")), window=1000)
    return np.ascontiguousarray(profiles, dtype=np.float32)


def blood_cells() -> np.ndarray:
    """Mass cytometry of blood, on the usual arcsinh scale."""
    table = pd.read_csv(DATA / "cytometry/himc_pbmc_z2yr.tsv.gz", sep="\t", index_col="id")
    return np.ascontiguousarray(np.arcsinh(table.drop(columns="class") / 5), dtype=np.float32)
