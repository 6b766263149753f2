"""An assembly of genomes that differ in their use of codons, and in their depth."""

from itertools import product

import numpy as np
import pandas as pd

from somics.io.output import Content

_CODONS = np.array(["".join(letters) for letters in product("ACGT", repeat=3)], "S3")
_SAMPLES = ["day_1", "day_2"]


def assembly(
    random: np.random.Generator, genomes: int = 8, contigs: int = 120
) -> dict[str, Content]:
    """Contigs of about 8,000 bases, their depths in two samples, and the genome of each."""
    records = []
    for genome in range(genomes):
        usage, depth = random.dirichlet(np.full(len(_CODONS), 12)), random.lognormal(3, 0.8, 2)
        for codons in 400 + random.lognormal(7.3, 0.9, contigs).astype(int):
            bases = random.choice(_CODONS, codons, p=usage).tobytes().decode()
            records.append((f"genome_{genome + 1}", bases, *depth * random.lognormal(0, 0.08, 2)))
    table = pd.DataFrame(records, columns=["genome", "bases", *_SAMPLES])
    table = table.sample(frac=1, random_state=random)
    table.index = pd.Index([f"contig_{n + 1}" for n in range(len(table))], name="contig")
    return {
        "contigs.fa": "".join(f">{name}\n{bases}\n" for name, bases in table["bases"].items()),
        "depth.tsv": table[_SAMPLES].round(2),
        "truth.tsv": table[["genome"]],
    }
