"""Tell from a table's values what they measure. No test here depends on the order of rows."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from somics.data import column_moments

MANY = 100  # features or genes: more than a clinical record or a marker panel has
GENOME = 1000  # non-negative features, from which on they are abundances in one unit
BRIGHT = 100  # no logarithm or ratio is this large
LOGGED = 32  # log2 of any intensity or count is smaller
WIDELY = 10  # a ratio of standard deviations


@dataclass(frozen=True)
class Diagnosis:
    """What the values are, with the evidence in words."""

    values: Literal["intensities", "mixed features", "mixed rows", "bounded", "one scale"]
    evidence: str


def diagnose(X: np.ndarray) -> Diagnosis:
    """Tell raw intensities and mixed units from values that can be used as they are."""
    rows, features = X.shape
    low, median, upper, high, top = quantiles(X, [0.01, 0.5, 0.75, 0.99, 0.999])
    column_max = np.fmax.reduce(X, axis=0)
    smallest, largest = np.nanmin(X), np.nanmax(column_max)

    # Bits, shares and scores: a column that varies little there does so for a reason.
    if smallest >= 0 and (largest <= 1 or (np.nanmedian(column_max) == largest < BRIGHT)):
        return Diagnosis("bounded", f"all features share the range 0 to {max(largest, 1):g}")

    one_scale = Diagnosis("one scale", "the features are on one scale")
    if max(largest, -smallest) < LOGGED and features >= MANY:
        return one_scale

    spread = _spread(X)
    abundances = smallest >= 0 and features >= GENOME
    # Z-scoring rows takes stronger evidence: a failed sample alone must not bring it on.
    row_spread = _spread(X.T) if rows < features and not abundances else 1.0
    if row_spread > 2 * max(spread, 2 * WIDELY):
        return Diagnosis("mixed rows", f"the rows' scales differ {_fold(row_spread)}")

    bright = high > BRIGHT or (smallest >= 0 and top > BRIGHT)
    long_tail = max(high, 0) > 4 * max(median, -low)
    # Negative intensities are noise around a background, far below most values.
    floor_is_harmless = smallest >= 0 or upper > BRIGHT / 3
    genes_in_rows = rows >= MANY and spread <= WIDELY
    genes_in_columns = abundances or (features >= MANY and np.nanmedian(column_max) > BRIGHT)
    if bright and long_tail and floor_is_harmless and (genes_in_rows or genes_in_columns):
        evidence = f"raw intensities: median {median:,.0f}, 99th percentile {high:,.0f}"
        return Diagnosis("intensities", evidence)
    if spread > WIDELY and not abundances:
        return Diagnosis("mixed features", f"the features' scales differ {_fold(spread)}")
    return one_scale


def could_be_counts(X: ArrayLike) -> bool:
    """Say whether a table looks like read counts. So do many microarray tables: it is no proof."""
    X = np.asarray(X)
    return (
        max(X.shape) >= MANY and X.min() == 0 and X.max() > LOGGED and bool((X.round() == X).all())
    )


def _fold(ratio: float) -> str:
    return f"{ratio:,.0f}-fold" if ratio < 1e6 else "over a million-fold"


def quantiles(X: np.ndarray, shares: list[float]) -> np.ndarray:
    """Return quantiles of all observed values."""
    ordered = np.sort(X, axis=None)  # several times as fast as np.nanquantile
    observed = np.searchsorted(ordered, np.inf, side="right")
    return np.take(ordered, [round(share * (observed - 1)) for share in shares])


def _spread(X: np.ndarray) -> float:
    """How far the columns' standard deviations lie apart: in the bulk, or for the largest."""
    _, _, variance = column_moments(X)
    deviations = np.sqrt(variance[variance > 0])
    if not deviations.size:
        return 1.0
    low, median, high, largest = quantiles(deviations, [0.1, 0.5, 0.9, 1])
    return float(max(high / low, largest / median))
