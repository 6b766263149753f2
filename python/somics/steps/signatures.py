"""Whitening of genome signatures."""

from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from threadpoolctl import threadpool_limits

from somics._options import check_integer
from somics.data import Table, TableLike, as_blocks, row_names, validate
from somics.data.sample import drawn_rows
from somics.steps.base import Step

# Overlapping words fix some sums of their frequencies, so a quarter of the axes hold no noise.
_FREE_SHARE = 103 / 136
# The weight of an even spread of the noise, in rows. It lets a few rows do.
_EVEN_ROWS = 100
_FITTED_VALUES = 1 << 23


def whitening_axes(noise: np.ndarray) -> np.ndarray:
    """Return axes, as columns, along which the rows of `noise` have a mean square of 1."""
    squares, axes = np.linalg.eigh(noise.T @ noise)
    even = _EVEN_ROWS * (squares.mean() / max(len(noise), 1) or 1.0)
    free = slice(-round(_FREE_SHARE * len(squares)), None)
    return np.asarray(axes[:, free] / np.sqrt((squares[free] + even) / (len(noise) + _EVEN_ROWS)))


def principal_axes(centered: np.ndarray, weights: np.ndarray | float, count: int) -> np.ndarray:
    """Return the `count` axes of most variance, as columns."""
    return np.asarray(np.linalg.eigh((centered.T * weights) @ centered)[1][:, ::-1][:, :count])


def noise_within(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Return how the rows differ from their group's mean. A row alone in its group has no line."""
    grouped, sizes = pd.DataFrame(values).groupby(groups), np.bincount(groups)[groups, None]
    shared = sizes[:, 0] > 1
    offsets = (values - grouped.transform("mean").to_numpy())[shared]
    return np.asarray(offsets * np.sqrt(sizes[shared] / (sizes[shared] - 1)))


def sample_of_roots(X: Any) -> tuple[np.ndarray, np.ndarray]:
    """Return where some complete rows stand, and their roots, in an order that their values fix."""
    drawn, rows = drawn_rows(as_blocks(X), _FITTED_VALUES // X.shape[1])
    complete = (rows >= 0).all(axis=1)
    if not complete.any():
        raise ValueError("no row is a signature: each has a missing or a negative value")
    return drawn[complete], np.sqrt(rows[complete], dtype=float)


class WhitenSignatures(Step):
    """Rescale k-mer frequencies so that the windows of one record differ equally in all directions.

    What is left is what tells genomes apart. The roots of the frequencies are whitened, cut to
    their leading axes, and turned back, so that each feature still stands for its word. A row with
    a missing value becomes missing.

    Parameters
    ----------
    k : int, default 32
        The axes to keep.

    Attributes
    ----------
    mean_ : ndarray of shape (features,)
    axes_ : ndarray of shape (features, k)
    words_ : ndarray of shape (k, features)
        Orthonormal rows, which turn the axes back.

    Examples
    --------
    >>> import somics
    >>> somics.simulate("genomes", "input")
    >>> profiles = somics.kmer_profiles("input/contigs.fa", window=1000)
    >>> WhitenSignatures().fit_transform(profiles).shape == profiles.shape
    True
    """

    def __init__(self, k: int = 32) -> None:
        self.k = k

    @property
    def mixes_features(self) -> bool:
        return True

    def fit(self, X: TableLike, y: Any = None) -> Self:
        """Learn the noise from `X`, whose annotations or index give each row's `record`."""
        k, names = check_integer("k", self.k, 1), row_names(X)
        info = names.to_frame() if isinstance(names, pd.MultiIndex) else pd.DataFrame()
        info = X.row_info if isinstance(X, Table) and "record" in X.row_info else info
        if "record" not in info:
            raise ValueError("`X` must give each row's record, as `kmer_profiles` does")
        positions, roots = sample_of_roots(validate(self, X, reset=True))
        places = info.filter(["file", "record"]).iloc[positions]
        records = pd.factorize(pd.MultiIndex.from_frame(places))[0]
        self.mean_ = roots.mean(axis=0)
        with threadpool_limits(1):  # the BLAS rounds differently on more threads
            whitener = whitening_axes(noise_within(roots, records))
            leading = principal_axes((roots - self.mean_) @ whitener, 1.0, k)
            self.axes_ = whitener @ leading
            self.words_ = leading.T @ (whitener / np.linalg.norm(whitener, axis=0)).T
        return self

    def _transform(self, X: np.ndarray) -> np.ndarray:
        # A sparse product adds in one order, wherever a row stands in its block.
        white = sparse.csr_array(np.sqrt(X.clip(0)) - self.mean_) @ self.axes_
        return np.asarray(sparse.csr_array(white) @ self.words_)
