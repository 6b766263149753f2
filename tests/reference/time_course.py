"""Counts of two strains at four times, with modules that are eight times as high somewhere."""

from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

MODULES = {
    "hour 0": "hour == 0",
    "hour 2": "hour == 2",
    "hour 24": "hour == 24",
    "mut": "strain == 'mut'",
}


class Study(NamedTuple):
    counts: pd.DataFrame
    sheet: pd.DataFrame
    modules: pd.Series


def time_course(seed=0):
    rng = np.random.default_rng(seed)
    sheet = pd.DataFrame(
        product(["wt", "mut"], [0, 2, 6, 24], ["r1", "r2"]), columns=["strain", "hour", "replicate"]
    )
    sheet.index = [f"s{number}" for number in range(len(sheet))]
    names = [f"g{number}" for number in range(2000)]
    modules = pd.Series(np.repeat(list(MODULES), [40, 60, 80, 100]), names[:280]).reindex(names)
    logs = rng.uniform(9, 12, (2000, 1)) + rng.normal(0, 0.2, (2000, 16)) + rng.normal(0, 0.3, 16)
    for name, where in MODULES.items():
        logs += 3 * np.outer(modules == name, sheet.eval(where))
    return Study(pd.DataFrame(rng.poisson(2**logs), names, sheet.index), sheet, modules)
