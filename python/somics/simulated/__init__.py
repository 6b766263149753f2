"""Small simulated inputs with a known answer, one for each job."""

from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

import numpy as np

from somics._options import check_choice
from somics._text import listing, log
from somics.io.files import PathLike
from somics.io.output import Content
from somics.io.result import replace_result
from somics.simulated.cells import stimulated_blood
from somics.simulated.compounds import compounds
from somics.simulated.expression import time_course, tumours
from somics.simulated.genomes import assembly

__all__ = ["simulate"]

JOBS: dict[str, Callable[[np.random.Generator], dict[str, Content]]] = {
    "samples": tumours,
    "genes": time_course,
    "cells": stimulated_blood,
    "genomes": assembly,
    "compounds": compounds,
}


def simulate(job: str, folder: PathLike, seed: int = 0) -> None:
    """Write the simulated files on which `somics demo JOB` runs. No measurement in them is real.

    Parameters
    ----------
    job : "samples", "genes", "cells", "genomes" or "compounds"
    folder : path
        Files of an earlier simulation there are replaced, and no others.
    seed : int, default 0

    Examples
    --------
    >>> simulate("samples", "input")
    >>> sorted(path.name for path in Path("input").glob("*.tsv"))
    ['counts.tsv', 'samples.tsv']
    """
    check_choice("job", job, JOBS)
    files = JOBS[job](np.random.default_rng(seed))
    record = {"version": version("somics"), "command": "simulate", "job": job, "seed": seed}
    replace_result(Path(folder), record, files)
    log.info("Simulated %s: %s", folder, listing(list(files), 12))
