"""The heat map of a clustering: which features it shows, the rows' order, and the colours."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from somics.granular import GranularSOM
from somics.report import colors
from somics.report.colors import Codes, Scale
from somics.report.shown import Shown
from somics.results.examine import cluster_count

SCALE = Scale(colors.DIVERGING, low=-2.5, high=2.5)  # In standard deviations.
MAX_COLUMNS = 1500


@dataclass(frozen=True)
class Clustered:
    """Rows and their clusters, with -1 for an unassigned row."""

    shown: Shown
    clusters: NDArray[np.integer]
    certainty: NDArray[np.floating]  # All 1 for a map, which does not measure it.
    shifts: NDArray[np.float64]  # Each cluster's mean, in deviations from the feature's mean.
    ranking: NDArray[np.intp]  # Each cluster's features, those that mark it best first.

    @classmethod
    def of(cls, shown: Shown) -> "Clustered":
        model, clusters = shown.estimator, shown.assignments["cluster"].to_numpy()
        means = pd.DataFrame(shown.values, copy=False).groupby(clusters).mean()
        shifts = standardized(shown, means.reindex(range(cluster_count(model))).to_numpy())
        strength, certainty = abs(shifts), np.ones(len(clusters))
        if isinstance(model, GranularSOM):
            strength, certainty = model.dependency_, shown.assignments["certainty"].to_numpy()
        ranking = np.argsort(-strength, axis=1, kind="stable")
        return cls(shown, clusters, certainty, shifts, ranking)

    def heat_features(self, limit: int) -> NDArray[np.intp]:
        """Return all features if they fit, else each cluster's best, the raised ones first."""
        count, features = self.ranking.shape
        if features <= limit:
            return np.arange(features)
        by_rank = self.ranking[:, :limit].T.ravel()
        turns = np.flatnonzero(~pd.Index(by_rank).duplicated())[:limit]
        chosen, owners = by_rank[turns], turns % count
        return chosen[np.lexsort((self.shifts[owners, chosen] < 0, owners))]

    def heat_order(self, rows: NDArray[np.intp]) -> NDArray[np.intp]:
        """Order some rows by cluster and then by certainty, and return positions among them."""
        order = np.lexsort((-self.certainty[rows], self.clusters[rows]))
        order = order[self.clusters[rows[order]] >= 0]
        return order[np.linspace(0, len(order) - 1, min(len(order), MAX_COLUMNS)).astype(np.intp)]

    def heat_codes(self, rows: NDArray[np.intp], features: NDArray[np.intp]) -> Codes:
        """Return the codes on `SCALE`, as (features, rows)."""
        values = standardized(self.shown, self.shown.values[np.ix_(rows, features)], features)
        return colors.ramp_codes(values.T, SCALE.low, SCALE.high)


def standardized(shown: Shown, values: NDArray[Any], features: Any = ...) -> NDArray[Any]:
    mean, deviation = (moment[features] for moment in shown.moments)
    scores: NDArray[Any] = (values - mean) / np.where(deviation > 0, deviation, 1)
    return scores
