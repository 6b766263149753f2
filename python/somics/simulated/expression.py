"""RNA-seq counts in which some modules of genes follow the samples' design."""

import numpy as np
import pandas as pd

from somics.io.output import Content

_MODULE = 120  # genes
_DISPERSION = 0.01
_HOURS = (0, 1, 2, 4, 8, 16)
# Each module's log2 fold change at those times.
_RESPONSES = {
    "early": (0, 3, 2, 1, 0, 0),
    "middle": (0, 0, 2, 3, 1, 0),
    "late": (0, 0, 0, 1, 2, 3),
    "repressed": (0, -1, -2, -3, -3, -3),
    "dipping": (0, -3, -2, 0, 0, 0),
}


def tumours(random: np.random.Generator) -> dict[str, Content]:
    """Three subtypes, each with its own genes, from two centres that make no difference."""
    names = pd.Index([f"tumour_{n + 1:02}" for n in range(36)], name="sample")
    subtypes = random.permutation(np.repeat(["A", "B", "C"], [15, 12, 9]))
    sheet = pd.DataFrame({"subtype": subtypes, "centre": ["north", "south"] * 18}, names)
    changes = 1.5 * pd.get_dummies(sheet["subtype"]).T
    return {"counts.tsv": counts(changes, 5000, random), "samples.tsv": sheet}


def time_course(random: np.random.Generator) -> dict[str, Content]:
    """Five responses, in three replicates. The first half of each module is a gene set."""
    hours = np.repeat(_HOURS, 3)
    names = pd.Index([f"h{hour}_r{n % 3 + 1}" for n, hour in enumerate(hours)], name="sample")
    changes = pd.DataFrame(_RESPONSES, _HOURS).loc[hours].set_axis(names).T
    table = counts(changes, 3000, random)
    sets = {name: table.index[n * _MODULE :][: _MODULE // 2] for n, name in enumerate(_RESPONSES)}
    sets |= {f"random_{n + 1}": table.sample(150, random_state=random).index for n in range(80)}
    return {
        "counts.tsv": table,
        "samples.tsv": pd.DataFrame({"hours": hours}, names),
        "sets.gmt": "".join("\t".join([name, "simulated", *g]) + "\n" for name, g in sets.items()),
    }


def counts(changes: pd.DataFrame, genes: int, random: np.random.Generator) -> pd.DataFrame:
    """Draw genes x samples. The first genes follow `changes`, which is modules x samples."""
    moved = np.repeat(changes.to_numpy(float), _MODULE, axis=0)
    levels = random.normal(6.5, 2.2, (genes, 1)) + random.normal(0, 0.4, changes.shape[1])
    levels[: len(moved)] += moved * random.uniform(0.5, 1.2, (len(moved), 1))
    reads = random.poisson(random.gamma(1 / _DISPERSION, _DISPERSION * 2**levels))
    names = pd.Index([f"gene_{n + 1}" for n in range(genes)], name="gene")
    return pd.DataFrame(reads, names, changes.columns.rename(None))
