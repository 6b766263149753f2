"""Principal axes that do not depend on row order, threads or chunking.

The table's shape alone chooses the method: the covariance matrix while that is small, and else the
Gram matrix of the rows, or of a sample of them.
"""

import numpy as np

from somics._core import stats
from somics.data import Ranges, distinct_rows

_MOST_FEATURES = 1024  # for the covariance matrix
_MOST_ROWS = 1024  # for the Gram matrix


class RowSpan:
    """Coordinates for the rows of a wide table, along its principal axes about `origin`.

    With all the axes, the coordinates keep every distance. A map's weights are combinations of the
    rows, so it can train on a few hundred coordinates, and `expand` the result.
    """

    def __init__(
        self, rows: stats.Rows, origin: np.ndarray, threads: int, axes: int | None = None
    ) -> None:
        hashes = stats.row_hashes(rows, 0, threads)
        self._table = (rows, np.argsort(hashes).astype(np.int32), origin)
        self._threads = threads
        gram = stats.gram_matrix(*self._table, threads)
        self.squares, self._mixes = stats.leading_eigenpairs(
            gram, min(axes or len(gram), len(gram))
        )
        # An axis along which the rows do not vary still needs a length that can be divided by.
        self._lengths = np.sqrt(np.maximum(self.squares, max(self.squares[0] * 1e-30, 1e-300)))

    def coordinates(self) -> np.ndarray:
        """Return the rows' coordinates, in an order that their values decide."""
        return np.ascontiguousarray(self._mixes.T * self._lengths)

    def expand(self, coordinates: np.ndarray) -> np.ndarray:
        """Turn coordinates into vectors of features, measured from the origin."""
        along = coordinates / self._lengths
        # Not `@`: a threaded BLAS may add in another order.
        coefficients = np.einsum("na,ar->nr", along, self._mixes, order="C")
        return stats.combine_rows(*self._table, coefficients, self._threads)


def principal_plane(ranges: Ranges) -> tuple[np.ndarray, np.ndarray]:
    """Return the two leading axes, a row each, and the standard deviation along each."""
    blocks = ranges.blocks
    count, features = blocks.shape
    if features <= min(max(count, 128), _MOST_FEATURES):
        variances, axes = stats.leading_eigenpairs(ranges.covariance(), min(2, features))
    else:
        whole = count <= _MOST_ROWS
        rows = blocks.whole() if whole else stats.Rows(distinct_rows(blocks, _MOST_ROWS))
        span = RowSpan(rows, ranges.mean, blocks.threads, axes=2)
        variances = span.squares / max(1, (ranges.observed_rows if whole else len(rows.values)) - 1)
        axes = span.expand(np.eye(len(variances)))
    if len(variances) == 1 or variances[1] <= 1e-13 * variances[0]:
        return np.stack([axes[0], np.zeros(features)]), np.sqrt([variances[0], 0])
    return axes, np.sqrt(variances)
