"""How many clusters a map has: as many as leave a valley of few rows between two of them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import bdtr

from somics.data.metric import normalized
from somics.som.base import BaseSOM
from somics.som.grouping import nested_groups

# Rows are counted in windows along the line between two centres, which lie at 0 and 1.
_PLACES = np.linspace(0, 1, 7)
_WINDOW = 0.3
_DEPTH = 0.8  # A valley has less than this share of the rows at the lower centre.
_LEVEL = 0.05


def judge_splits(
    som: BaseSOM, values: np.ndarray, winners: np.ndarray, counts: Sequence[int]
) -> pd.DataFrame:
    """Test the split that leads to each of these counts of clusters, on some rows of the map.

    Returns the rows at the `peak` and in the `valley`, `p`, and whether the split is `clear`.
    Counts that the map has too few nodes for are left out.
    """
    counts = [count for count in counts if 1 < count <= np.count_nonzero(som.hits_)]
    nodes = normalized(som.metric, som.weights_.reshape(som.hits_.size, -1))
    rows, winners = normalized(som.metric, values[winners >= 0]), winners[winners >= 0]
    rows = np.where(np.isnan(rows), nodes[winners], rows)
    levels = {1, *counts, *(count - 1 for count in counts)}
    groups = nested_groups(nodes, som.hits_, som.member_means_, som.lattice, levels, som.grouping)
    found = np.zeros((len(counts), 2), np.int64)
    for at, count in enumerate(counts):
        children = np.unique([groups[count - 1], groups[count]], axis=1)
        pair = children[1, children[0] == np.bincount(children[0]).argmax()]
        found[at] = _peak_and_valley(*(rows[groups[count][winners] == child] for child in pair))
    table = pd.DataFrame(found, pd.Index(counts, int, name="k"), ["peak", "valley"])
    p = bdtr(found[:, 1], found.sum(axis=1), _DEPTH / (1 + _DEPTH))
    # Later splits are many, and of few rows, so each gets less of the level.
    return table.assign(p=p, clear=p < _LEVEL / np.maximum(table.index.to_numpy() - 1, 1) ** 1.5)


def _peak_and_valley(first: np.ndarray, second: np.ndarray) -> tuple[int, int]:
    if min(len(first), len(second)) < 2:
        return 0, 0
    along = np.concatenate([_along(first, second), 1 - _along(second, first)])
    counts = [np.count_nonzero(abs(along - place) < _WINDOW / 2) for place in _PLACES]
    return int(min(counts[0], counts[-1])), int(min(counts[2:-2]))


def _along(own: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Place rows between their own centre, 0, and the other, 1. No row counts in its own centre."""
    centers = (own.sum(axis=0) - own) / (len(own) - 1)
    lines = other.mean(axis=0) - centers
    lengths = np.maximum(np.einsum("ij,ij->i", lines, lines), np.finfo(float).tiny)
    return np.asarray(np.einsum("ij,ij->i", own - centers, lines) / lengths)
