"""Whitening of genome signatures."""

import numpy as np

# Overlapping words fix some sums of their frequencies, so a quarter of the axes hold no noise.
_FREE_SHARE = 103 / 136
# The weight of an even spread of the noise, in rows. It lets a few rows do.
_EVEN_ROWS = 100


def whitening_axes(noise: np.ndarray) -> np.ndarray:
    """Return axes, as columns, along which the rows of `noise` have a mean square of 1."""
    squares, axes = np.linalg.eigh(noise.T @ noise)
    even = _EVEN_ROWS * (squares.mean() / len(noise) or 1.0)
    free = slice(-round(_FREE_SHARE * len(squares)), None)
    return np.asarray(axes[:, free] / np.sqrt((squares[free] + even) / (len(noise) + _EVEN_ROWS)))
