"""Small assemblies of known origin. Each genome has its own use of codons."""

import numpy as np
import pandas as pd


def genome(seed, size):
    """Draw bases three at a time, by a table of codons that the `seed` fixes."""
    rng = np.random.default_rng(seed)
    codons = rng.choice(64, size // 3, p=rng.dirichlet(np.full(64, 8.0)))
    return np.frombuffer(b"ACGT", np.uint8)[codons[:, None] // [16, 4, 1] % 4].tobytes().decode()


def assembly(genomes, size=600_000, seed=0):
    """Cut `genomes`, each a name with its seed and its depths, into a table of contigs."""
    rng, rows = np.random.default_rng(seed), {}
    for name, (kind, depths) in genomes.items():
        # Genomes of one seed have the same codons, in other places.
        start, bases = 0, genome(kind, 3 * size)[rng.integers(2 * size) :][:size]
        while len(contig := bases[start : start + int(1000 + rng.exponential(6000))]) >= 1000:
            noisy = depths * rng.lognormal(0, 0.06, len(depths))
            rows[f"{name}_{start}"] = (contig, name, *noisy.round(3))
            start += len(contig)
    samples = [f"s{n}" for n in range(len(depths))]
    return pd.DataFrame(rows.values(), list(rows), ["bases", "genome", *samples])


def write(contigs, folder):
    """Write contigs.fa and depth.tsv, and return their paths."""
    fasta, depths = folder / "contigs.fa", folder / "depth.tsv"
    fasta.write_text("".join(f">{name} note\n{s}\n" for name, s in contigs["bases"].items()))
    contigs.filter(regex=r"^s\d").to_csv(depths, sep="\t", index_label="contig")
    return fasta, depths
