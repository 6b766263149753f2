"""Chooses each network's attributes."""

import numpy as np
from numpy.typing import NDArray

from somics import _core

_ROWS = 9000  # of a larger table, a sample shows as well which attributes matter


def choose_attributes(
    values: NDArray[np.float64],
    classes: NDArray[np.int32],
    networks: int,
    most: int | None,
    seed: int,
    threads: int,
) -> tuple[NDArray[np.intp], list[list[int]]]:
    """Return the columns in use, and each network's as positions among those."""
    observed = np.flatnonzero(~np.isnan(values).all(axis=0))
    if len(observed) == 0:
        raise ValueError("X has no values: all are missing")
    if most is None:
        return observed, [list(range(len(observed)))] * networks

    if networks > 1 and len(values) > _ROWS:
        drawn = np.random.default_rng(seed).choice(len(values), _ROWS, replace=False)
        values, classes = values[drawn], classes[drawn]
    rows, candidates, least = len(values), len(observed), 1
    if networks > 1:  # networks that see different evidence make different mistakes
        if candidates > rows:  # a wide table has two attributes that part its rows by chance
            least = 8
        rows, candidates = rows - rows // 3, max(candidates // 2, 6)
    objects = values.take(observed, axis=1), classes, int(classes.max()) + 1
    subsets = _core.neighborly.reduce(
        *objects, networks, least, most, rows, candidates, seed, threads
    )
    used = np.unique(np.concatenate(subsets))
    return observed[used], [used.searchsorted(subset).tolist() for subset in subsets]
