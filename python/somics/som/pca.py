"""Principal axes that do not depend on row order, threads or chunking.

The table's shape alone chooses the method: the covariance matrix while that is small, and else the
Gram matrix of the rows, or of a sample of them.
"""

import numpy as np

from somics._core import som, stats
from somics.data import Blocks, Ranges, distinct_rows
from somics.data.blocks import dense
from somics.data.metric import rows_under
from somics.data.weights import RowWeights

_MOST_FEATURES = 1024  # for the covariance matrix
_MOST_ROWS = 1024  # for the Gram matrix


class _RowsAbout:
    """The rows of a wide table about `origin`, in an order that their values decide.

    A missing value stands at the origin. A feature whose origin is NaN is left out.
    """

    def __init__(self, blocks: Blocks, origin: np.ndarray) -> None:
        self._threads = blocks.threads
        rows, weights = _rows_with_weight(blocks)
        hashes = stats.row_hashes(rows, 0, self._threads)
        order = np.argsort(hashes) if weights is None else np.lexsort((weights.units, hashes))
        self._table = (rows, order.astype(np.int32), origin)
        #: Those of the rows that `coordinates` gives.
        self.weights = None if weights is None else weights.take(order)

    def columns(self, features: np.ndarray) -> np.ndarray:
        """Return the rows' stored values of some features."""
        rows, order, _ = self._table
        return dense(rows.stored[:, features])[order]

    def empty_rows(self) -> np.ndarray:
        """Say for each row whether it lacks all values. Such a row has no distance."""
        rows, order, origin = self._table
        squares = som.squared_distances(rows, np.zeros((1, len(origin))), self._threads)
        return np.asarray(np.isnan(squares[order, 0]))


class RowSpan(_RowsAbout):
    """Coordinates for the rows of a wide table, along its principal axes about `origin`.

    With all the axes, which is the default, the coordinates keep every distance.

    Attributes
    ----------
    squares : ndarray of shape (axes,)
        The rows' sum of squares along each axis.
    """

    def __init__(self, blocks: Blocks, origin: np.ndarray, axes: int | None = None) -> None:
        super().__init__(blocks, origin)
        weights = self.weights
        self._repeats = (
            np.ones(len(self._table[1])) if weights is None else weights.units * weights.unit
        )

        roots = np.sqrt(self._repeats)
        gram = stats.gram_matrix(*self._table, self._threads) * roots * roots[:, None]
        self.squares, mixes = stats.leading_eigenpairs(gram, min(axes or len(gram), len(gram)))
        self._mixes = mixes / roots
        if weights is not None:  # the largest entry is positive, as it would be with repeated rows
            largest = np.abs(self._mixes).argmax(axis=1, keepdims=True)
            self._mixes *= np.sign(np.take_along_axis(self._mixes, largest, axis=1))
        # An axis along which the rows do not vary still needs a length that can be divided by.
        self._lengths = np.sqrt(np.maximum(self.squares, max(self.squares[0] * 1e-30, 1e-300)))

    def coordinates(self) -> np.ndarray:
        """Return the rows' coordinates, in an order that their values decide."""
        return np.ascontiguousarray(self._mixes.T * self._lengths)

    def expand(self, coordinates: np.ndarray) -> np.ndarray:
        """Turn coordinates into vectors of features, measured from the origin."""
        along = coordinates / self._lengths
        # Not `@`: a threaded BLAS may add in another order.
        coefficients = np.einsum("na,ar->nr", along, self._mixes * self._repeats, order="C")
        return stats.combine_rows(*self._table, coefficients, self._threads)


class PivotSpan(_RowsAbout):
    """As `RowSpan`, along axes that cost a tenth as much.

    Each axis points to the row that is farthest from those before. That is Cholesky's factorisation
    of the Gram matrix, with pivoting.
    """

    def __init__(self, blocks: Blocks, origin: np.ndarray) -> None:
        super().__init__(blocks, origin)
        gram = stats.gram_matrix(*self._table, self._threads)
        axes, left = np.zeros_like(gram), gram.diagonal().copy()
        rounding = max(1e-13 * left.max(), 1e-300)
        self._pivots: list[int] = []
        for done, axis in enumerate(axes):
            pivot = int(left.argmax())
            if done and left[pivot] <= rounding:
                break
            length = np.sqrt(max(left[pivot], rounding))
            axis[:] = (gram[pivot] - np.einsum("a,ar->r", axes[:done, pivot], axes[:done])) / length
            axis[self._pivots], axis[pivot] = 0, length
            left -= axis * axis
            self._pivots.append(pivot)
        self._axes = axes[: len(self._pivots)]

    def coordinates(self) -> np.ndarray:
        """Return the rows' coordinates."""
        return np.ascontiguousarray(self._axes.T)

    def expand(self, coordinates: np.ndarray) -> np.ndarray:
        """Turn coordinates into vectors of features, measured from the origin."""
        triangle, mixes = self._axes.take(self._pivots, axis=1), np.zeros(coordinates.shape)
        for at, axis in reversed(list(enumerate(triangle))):
            known = np.einsum("nr,r->n", mixes[:, at:], axis[at:])
            mixes[:, at] = (coordinates[:, at] - known) / axis[at]
        rows, order, origin = self._table
        return stats.combine_rows(rows, order[self._pivots], origin, mixes, self._threads)


def _rows_with_weight(blocks: Blocks) -> tuple[stats.Rows, RowWeights | None]:
    """Return all rows but those of weight 0, and their weights."""
    if blocks.weights is None:
        return blocks.whole(), None
    kept = np.flatnonzero(blocks.weights.units)
    return rows_under(blocks.metric, blocks.take(kept), blocks.threads), blocks.weights.take(kept)


def principal_plane(ranges: Ranges, by_rows: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """Return the two leading axes, a row each, and the standard deviation along each.

    `by_rows` asks for the Gram matrix, whose axes point the same way in any coordinates.
    """
    blocks = ranges.blocks
    count, features = ranges.count, blocks.shape[1]
    if not by_rows and features <= min(max(count, 128), _MOST_FEATURES):
        variances, axes = stats.leading_eigenpairs(ranges.covariance(), min(2, features))
    else:
        rows = ranges.observed_rows
        if count > _MOST_ROWS:
            sample = distinct_rows(blocks, _MOST_ROWS)
            blocks, rows = Blocks([sample], sample.shape, n_jobs=blocks.n_jobs), len(sample)
        span = RowSpan(blocks, ranges.mean, axes=2)
        variances = span.squares / max(1, rows - 1)
        axes = span.expand(np.eye(len(variances)))
    if len(variances) == 1 or variances[1] <= 1e-13 * variances[0]:
        return np.stack([axes[0], np.zeros(features)]), np.sqrt([variances[0], 0])
    return axes, np.sqrt(variances)
