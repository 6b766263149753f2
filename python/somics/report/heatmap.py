"""The heat maps of a clustering: which features they show, the rows' order, and the colours."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from somics.data import column_moments
from somics.granular import GranularSOM
from somics.report import colors
from somics.report.colors import Codes, Scale
from somics.report.shown import Shown
from somics.results.examine import cluster_count

Z_SCALE = Scale(colors.DIVERGING, low=-2.5, high=2.5)  # In standard deviations.
CONSENSUS_SCALE = Scale(colors.SEQUENTIAL)
MAX_COLUMNS = 1500


@dataclass(frozen=True)
class Clustered:
    """The shown rows and their clusters, with -1 for an unassigned row."""

    shown: Shown

    @cached_property
    def clusters(self) -> NDArray[np.integer]:
        return self.shown.assignments["cluster"].to_numpy()

    @cached_property
    def count(self) -> int:
        return cluster_count(self.shown.estimator)

    @cached_property
    def certainty(self) -> NDArray[np.floating]:
        """All 1 for a map, which does not measure it."""
        return np.asarray(self.shown.assignments.get("certainty", np.ones(len(self.clusters))))

    @cached_property
    def markers(self) -> pd.DataFrame | None:
        """The table of markers, if they are from logged values and not from the estimator's."""
        findings = self.shown.findings
        return findings.tables["markers"] if "marker_values" in findings.kept else None

    @cached_property
    def values(self) -> pd.DataFrame:
        """What the heat map can show, indexed by position among the shown rows."""
        if self.markers is None:
            return pd.DataFrame(self.shown.values, columns=self.shown.features, copy=False)
        return self._of_shown_rows(self.shown.findings.kept["marker_values"])

    @cached_property
    def shifts(self) -> NDArray[np.float64]:
        """Each cluster's mean, in deviations from the feature's mean."""
        means = self.values.groupby(self.clusters[self.values.index]).mean()
        return self._standardized(means.reindex(range(self.count)).to_numpy(), slice(None))

    @cached_property
    def ranking(self) -> NDArray[np.intp]:
        """Each cluster's features, those that mark it best first."""
        model, strength = self.shown.estimator, abs(self.shifts)
        if self.markers is not None:
            effects = self.markers.pivot(columns="feature", values="effect").abs()
            strength = effects.reindex(
                index=range(self.count), columns=self.values.columns
            ).to_numpy()
        elif isinstance(model, GranularSOM):
            strength = model.dependency_
        return np.argsort(-strength, axis=1, kind="stable")

    def heat_features(self, limit: int) -> NDArray[np.intp]:
        """Return all features if they fit, else each cluster's best, the raised ones first."""
        count, features = self.ranking.shape
        if features <= limit and self.markers is None:
            return np.arange(features)
        by_rank = self.ranking[:, :limit].T.ravel()
        turns = np.flatnonzero(~pd.Index(by_rank).duplicated())[:limit]
        chosen, owners = by_rank[turns], turns % count
        return chosen[np.lexsort((self.shifts[owners, chosen] < 0, owners))]

    def heat_order(self, rows: NDArray[np.intp]) -> NDArray[np.intp]:
        """Order some rows by cluster and then by certainty, and return positions among them."""
        order = self._order(rows)
        order = order[np.isin(rows[order], self.values.index)]
        return order[np.linspace(0, len(order) - 1, min(len(order), MAX_COLUMNS)).astype(np.intp)]

    def heat_codes(self, rows: NDArray[np.intp], features: NDArray[np.intp]) -> Codes:
        """Return the codes on `Z_SCALE`, as (features, rows)."""
        values = self._standardized(self.values.loc[rows].to_numpy()[:, features], features)
        return colors.ramp_codes(values.T, Z_SCALE.low, Z_SCALE.high)

    def consensus(self) -> tuple[NDArray[np.intp], Codes] | None:
        """Return the rows of any consensus matrix, in order, and its codes."""
        if (matrix := self.shown.findings.kept.get("consensus")) is None:
            return None
        shares = self._of_shown_rows(self._of_shown_rows(matrix).T)
        rows = shares.index.to_numpy()[self._order(shares.index.to_numpy())]
        return rows, colors.ramp_codes(shares.loc[rows, rows].to_numpy(), 0, 1)

    def _order(self, rows: NDArray[np.intp]) -> NDArray[np.intp]:
        order = np.lexsort((-self.certainty[rows], self.clusters[rows]))
        return order[self.clusters[rows[order]] >= 0]

    def _of_shown_rows(self, table: pd.DataFrame) -> pd.DataFrame:
        """Index a table by position among the shown rows, in place of among all."""
        places = pd.Index(self.shown.positions).get_indexer(table.index)
        return table.set_axis(pd.Index(places)).iloc[np.flatnonzero(places >= 0)]

    @cached_property
    def _moments(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        _, mean, variance = column_moments(self.values.to_numpy())
        return mean, np.where(variance > 0, np.sqrt(variance), 1)

    def _standardized(self, values: np.ndarray, features: NDArray[np.intp] | slice) -> np.ndarray:
        mean, deviation = (moment[features] for moment in self._moments)
        return np.asarray((values - mean) / deviation)
