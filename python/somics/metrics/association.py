"""How strongly what is known of the rows goes with their clusters."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats

from somics.data.labels import encode_clusters

_MOST_LEVELS = 8  # a column with no more different numbers holds categories, such as days
_PERMUTATIONS = 999
_MOST_ROWS = 2000


def associations(annotations: pd.DataFrame, clusters: ArrayLike) -> pd.DataFrame:
    """Measure each annotation against the clusters, so that a batch effect shows.

    Parameters
    ----------
    annotations : DataFrame
        Of more than 2,000 rows, a sample is measured.
    clusters : array-like of shape (rows,)
        -1 for a row with none.

    Returns
    -------
    DataFrame
        A row per annotation, the surest first. `strength` is Cramér's V for categories, and the
        correlation ratio of the ranks for numbers, each less what chance gives: 0 is none, and 1 is
        full. `p` is from 999 permutations. A column that is constant, or has another category for
        each row, is left out.

    Examples
    --------
    >>> sheet = pd.DataFrame({"run": list("aaabbb"), "sex": list("fmfmfm")})
    >>> associations(sheet, [0, 0, 0, 1, 1, 1])["strength"].round(2).to_dict()
    {'run': 1.0, 'sex': 0.0}
    """
    codes, _ = encode_clusters(clusters, len(annotations), annotations.index)
    random = np.random.default_rng(0)
    rows = random.permutation(np.flatnonzero(codes >= 0))[:_MOST_ROWS]
    found = []
    for name, column in annotations.iloc[rows].items():
        known = column.notna().to_numpy()
        if measures := _measure(column[known], codes[rows][known], random):
            found.append((str(name), *measures, int(known.sum())))
    table = pd.DataFrame(found, columns=["annotation", "strength", "p", "rows"])
    return table.set_index("annotation").sort_values(["p", "strength"], ascending=[True, False])


def as_numbers(column: "pd.Series[Any]") -> np.ndarray | None:
    """Return a column's numbers, be they written as text; or None if it holds categories."""
    codes, levels = pd.factorize(column)
    numbers = pd.to_numeric(pd.Series(np.asarray(levels, object)), errors="coerce").to_numpy(float)
    few = len(levels) <= _MOST_LEVELS and len(levels) < column.count()
    return None if few or not np.isfinite(numbers).all() else np.r_[numbers, np.nan][codes]


def _measure(
    column: "pd.Series[Any]", clusters: np.ndarray, random: np.random.Generator
) -> tuple[float, float] | None:
    numbers, levels = as_numbers(column), pd.factorize(column)[0]
    clusters = pd.factorize(clusters)[0]
    sizes, level_sizes, rows = np.bincount(clusters), np.bincount(levels), len(clusters)
    if not 1 < len(sizes) < rows or len(level_sizes) < 2:
        return None
    if numbers is None and len(level_sizes) == rows:
        return None
    ranks = None if numbers is None else stats.zscore(stats.rankdata(numbers))

    def explained(clusters: np.ndarray) -> float:
        """Return the ranks' share of variance between clusters, or chi-squared over the rows."""
        if ranks is not None:
            return float((np.bincount(clusters, ranks) ** 2 / sizes).sum() / rows)
        cells = np.bincount(levels * len(sizes) + clusters, minlength=len(level_sizes) * len(sizes))
        return float((cells**2 / np.outer(level_sizes, sizes).ravel()).sum() - 1)

    freedom = len(level_sizes) - 1 if ranks is None else 1
    chance, full = freedom * (len(sizes) - 1) / (rows - 1), min(freedom, len(sizes) - 1)
    observed = explained(clusters)
    reached = sum(
        explained(random.permutation(clusters)) >= observed - 1e-9 for _ in range(_PERMUTATIONS)
    )
    strength = np.sqrt(np.clip((observed - chance) / (full - chance), 0, 1))
    return float(strength), (reached + 1) / (_PERMUTATIONS + 1)
