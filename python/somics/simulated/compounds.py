"""Descriptors of series of compounds, of which the basic and greasy ones are toxic."""

import numpy as np
import pandas as pd

from somics.io.output import Content

_SERIES, _KNOWN, _NEW = 60, 400, 50
# Each descriptor's mean, its deviation, and how it goes with size, greasiness and basicity.
_DESCRIPTORS = {
    "weight": (350, 70, (1, 0.2, 0)),
    "logP": (2.8, 1.3, (0.3, 1, 0)),
    "pKa": (7, 2, (0, 0, 1)),
    "polar_area": (80, 22, (0.5, -0.7, 0)),
    "refractivity": (95, 20, (1, 0.3, 0)),
    "flexibility": (6, 1.5, (0.6, 0, 0)),
    "dipole": (4, 1, (0, -0.3, 0.2)),
}


def compounds(random: np.random.Generator) -> dict[str, Content]:
    """Compounds with their scaffold and their class, and some new ones without."""
    series = random.integers(_SERIES, size=_KNOWN + _NEW)
    traits = random.normal(0, 0.7, (_SERIES, 3))[series] + random.normal(0, 0.7, (len(series), 3))
    table = pd.DataFrame(
        {
            name: (mean + deviation * random.normal(traits @ loadings, 0.25)).round(2)
            for name, (mean, deviation, loadings) in _DESCRIPTORS.items()
        },
        pd.Index([f"compound_{n + 1}" for n in range(len(series))], name="compound"),
    )
    toxic = random.normal(traits[:, 1:].min(axis=1), 0.2) > -0.2
    known = table.assign(
        scaffold=[f"series_{n + 1}" for n in series], toxic=np.where(toxic, "yes", "no")
    )
    return {"compounds.tsv": known[:_KNOWN], "new.tsv": table[_KNOWN:]}
