"""A small simulated study of cells, with known populations and known differences."""

import numpy as np
import pandas as pd

from fcs_files import write_fcs

LINEAGE = ["CD3", "CD4", "CD19"]
CENTERS = np.array([[4, 4, 0, 1, 1], [4, 0, 0, 1, 1], [0, 0, 4, 1, 1]])  # then pS6 and pErk
CHANNELS = [f"Nd14{n}Di:{marker}" for n, marker in enumerate([*LINEAGE, "pS6", "pErk"])]


def write_study(folder, patients=5, events=600):
    """Stimulation raises pS6 in B cells, and nothing else. Returns the files and their sheet."""
    rng, paths, sheet = np.random.default_rng(0), [], []
    for patient in range(patients):
        level = rng.normal(0, 0.2)
        for condition in ("unstim", "anti-IgM"):
            kinds = rng.choice(3, events + 50 * patient, p=[0.5, 0.3, 0.2])
            values = CENTERS[kinds] + rng.normal(0, 0.3, (len(kinds), 5))
            values[:, 3] += level + 2 * (kinds == 2) * (condition != "unstim")
            paths.append(folder / f"p{patient}_{condition}.fcs")
            write_fcs(paths[-1], 5 * np.sinh(values), CHANNELS)
            sheet.append((paths[-1].name, condition, patient))
    return paths, pd.DataFrame(sheet, columns=["file", "condition", "patient"])


def b_cells(result):
    return result.tables["populations"]["CD19"].idxmax()
