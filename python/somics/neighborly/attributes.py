"""Chooses each network's attributes."""

import numpy as np
from numpy.typing import NDArray

from somics import _core
from somics.data import Blocks, validate_array

_ROWS = 9000  # of a larger table, a sample shows as well which attributes matter


def choose_attributes(
    blocks: Blocks,
    classes: NDArray[np.int32],
    networks: int,
    most: int | None,
    seed: int,
    threads: int,
) -> tuple[NDArray[np.intp], list[list[int]]]:
    """Return the columns in use, and each network's as positions among those."""
    drawn = np.arange(len(blocks))
    if most is not None and networks > 1 and len(drawn) > _ROWS:
        drawn = np.sort(np.random.default_rng(seed).choice(drawn, _ROWS, replace=False))
    values = validate_array(None, blocks.take(drawn), dtype=np.float64)
    observed = np.flatnonzero(~np.isnan(values).all(axis=0))
    if len(observed) == 0:
        raise ValueError("X has no values: all are missing")
    if most is None:
        return observed, [list(range(len(observed)))] * networks

    rows, candidates, least = len(values), len(observed), 1
    if networks > 1:  # networks that see different evidence make different mistakes
        if candidates > rows:  # a wide table has two attributes that part its rows by chance
            least = 8
        rows, candidates = rows - rows // 3, max(candidates // 2, 6)
    if len(observed) < values.shape[1]:
        values = values.take(observed, axis=1)
    table = values, classes[drawn], int(classes.max()) + 1
    subsets = _core.neighborly.reduce(
        *table, networks, least, most, rows, candidates, seed, threads
    )
    used = np.unique(np.concatenate(subsets))
    return observed[used], [used.searchsorted(subset).tolist() for subset in subsets]
