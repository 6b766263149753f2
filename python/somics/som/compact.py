"""A wide table in few coordinates that keep all its distances, on which a map trains faster."""

import numpy as np

from somics.data import Blocks, Ranges
from somics.som.pca import PivotSpan, RowSpan

_MOST_ROWS = 4096  # their Gram matrix takes 128 MiB
_MOST_EIGEN_ROWS = 256


def compacting_pays(ranges: Ranges) -> bool:
    """Say whether finding the coordinates costs less than they save."""
    count, features = ranges.count, ranges.blocks.shape[1]
    least = max(512, 4 * count, count**2 / 300, features / 2)
    if count > _MOST_ROWS or features < least:
        return False
    # With gaps, the other metrics normalise by the features themselves.
    if ranges.blocks.metric != "euclidean":
        least = features
    return bool(features - len(ranges.features_with_gaps) >= least)


class CompactTable:
    """The rows' coordinates in their own span, and then the features with gaps, as they are.

    A map's weights on the complete features are combinations of the rows, and so lie in that span.

    Attributes
    ----------
    ranges : Ranges
        Those of the compact table. Its rows are in an order that their values decide.
    start_by_rows : bool
        Whether its principal axes are to come from its rows; see `principal_plane`.
    """

    def __init__(self, ranges: Ranges) -> None:
        blocks, euclidean = ranges.blocks, ranges.blocks.metric == "euclidean"
        self._with_gaps = ranges.features_with_gaps
        # Nodes are normalised about 0, so under the other metrics that must stay the origin.
        self._origin = ranges.for_values.center.copy() if euclidean else np.zeros(blocks.shape[1])
        self._origin[self._with_gaps] = np.nan  # which leaves them out of the span
        many = ranges.count > _MOST_EIGEN_ROWS
        span = self._span = (PivotSpan if many else RowSpan)(blocks, self._origin)
        self.start_by_rows = many or ranges.missing

        points = span.coordinates()
        self._axes = points.shape[1]
        if ranges.missing:
            points = np.hstack([points, span.columns(self._with_gaps)])
            points[span.empty_rows()] = np.nan
        metric = "euclidean" if euclidean else "cosine"
        compact = Blocks(
            [points], points.shape, metric=metric, n_jobs=blocks.n_jobs, weights=span.weights
        )
        # A lone block is opened only once, so this holds for every pass.
        compact.whole().implied_features = blocks.shape[1] - points.shape[1]
        self.ranges = Ranges(compact)

    def expand(self, nodes: np.ndarray) -> np.ndarray:
        """Turn nodes of the compact table, a row each, into those of the wide one."""
        wide = self._span.expand(nodes[:, : self._axes])
        wide += self._origin
        wide[:, self._with_gaps] = nodes[:, self._axes :]
        return wide
