"""Mass cytometry of blood, before and after a stimulus to which only B cells respond."""

from functools import partial

import numpy as np
import pandas as pd

from somics.io.fcs_writer import write_fcs
from somics.io.output import Content

_DONORS, _EVENTS = 5, 4000
_CHANNELS = {
    "Er170Di": "CD3",
    "Nd145Di": "CD4",
    "Nd146Di": "CD8",
    "Sm147Di": "CD20",
    "Gd160Di": "CD14",
    "Yb176Di": "CD56",
    "Eu151Di": "CD123",
    "Yb172Di": "pS6",
    "Nd150Di": "pSTAT5",
}
# Each population's share, and the markers that are bright in it.
_POPULATIONS = {
    "CD4 T": (0.4, ["CD3", "CD4"]),
    "CD8 T": (0.25, ["CD3", "CD8"]),
    "monocytes": (0.15, ["CD14"]),
    "B": (0.1, ["CD20"]),
    "NK": (0.09, ["CD56"]),
    "pDC": (0.01, ["CD123", "CD4"]),
}


def stimulated_blood(random: np.random.Generator) -> dict[str, Content]:
    """A control file and a stimulated one for each donor, and their sheet."""
    shares, bright = zip(*_POPULATIONS.values(), strict=True)
    markers = pd.Index(_CHANNELS.values())
    levels = np.where([markers.isin(names) for names in bright], 150.0, 1.0)
    files: dict[str, Content] = {}
    sheet = {}
    for donor in (f"donor{n + 1}" for n in range(_DONORS)):
        own = random.dirichlet(300 * np.array(shares))
        for condition in ("control", "stimulated"):
            means = pd.DataFrame(levels, list(_POPULATIONS), markers)
            means.loc["B", "pS6"] = 60 if condition == "stimulated" else 1
            cells = means.to_numpy()[random.choice(len(means), _EVENTS, p=own)]
            ions = random.poisson(cells * random.lognormal(0, 0.45, cells.shape))
            name = f"{donor}_{condition}.fcs"
            files[name], sheet[name] = partial(write_fcs, ions, _CHANNELS), (donor, condition)
    table = pd.DataFrame(sheet, ["donor", "condition"]).T.rename_axis("file")
    return {**files, "samples.tsv": table}
