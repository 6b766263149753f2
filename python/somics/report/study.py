"""What is drawn of a study of cells: the numbers of the page's section and of `somics.plot`."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import leaves_list, linkage

from somics.report import colors
from somics.results.findings import Findings
from somics.results.study import Study

BINS = 48
_POINTS, _FEWEST_POINTS = 15_000, 150  # of a scatter, and of each cluster in it
_MOST_CONDITIONS = 12
_EVENTS_FOR_LIMITS = 50_000


class StudyViews(Study):
    """A Study with the orders, scales and samples of its figures."""

    def __init__(self, findings: Findings) -> None:
        if "events" not in findings.kept:
            raise ValueError("this figure needs the Result of a map of cytometry data")
        design = findings.summary.get("comparison", {})
        super().__init__(findings, design.get("sample") or "file")
        if design.get("sample") is None:  # the result's own table is by these samples
            self.medians = findings.tables["medians"].iloc[:, 1:]
        self.markers = sorted(self.events.columns, key=self.state_markers.__contains__)
        self.sizes = findings.tables["populations"]["events"].to_numpy()
        self.labels = [
            c if isinstance(c, str) else f"Cluster {n}" for n, c in enumerate(self.clusters)
        ]
        self.colors = [colors.CLUSTERS[n % len(colors.CLUSTERS)] for n in range(len(self.labels))]

    @cached_property
    def overall(self) -> pd.DataFrame:
        """Each cluster's median of each marker, the lineage markers first."""
        medians = self.findings.tables["populations"].iloc[:, -len(self.markers) :]
        return medians[self.markers].astype(np.float64)

    @cached_property
    def limits(self) -> pd.DataFrame:
        """Each marker's `low` and `high`: nearly all events lie between, and every median."""
        sample = self.events.iloc[:: 1 + len(self.events) // _EVENTS_FOR_LIMITS][self.markers]
        ends = sample.quantile([0.002, 0.998])
        low = np.fmin(ends.iloc[0], self.overall.min())
        high = np.fmax(ends.iloc[1], self.overall.max())
        margin = np.where(high > low, 0.04 * (high - low), 0.5)
        return pd.DataFrame({"low": low - margin, "high": high + margin}).fillna(0.0)

    @cached_property
    def heat(self) -> colors.Codes:
        """Medians on a ramp from the lowest to the brightest events, so a dim marker stays pale."""
        return colors.ramp_codes(self.overall.to_numpy(), self.overall.min(), self.limits["high"])

    @cached_property
    def order(self) -> np.ndarray:
        """The clusters, with those side by side that are alike in their lineage markers."""
        lineage = self.overall.drop(columns=self.state_markers).fillna(0)
        if len(lineage) < 3:
            return np.arange(len(lineage))
        return np.asarray(leaves_list(linkage(lineage, "average", optimal_ordering=True)))

    def histograms(self, marker: str) -> np.ndarray:
        """Count each cluster's cells in BINS steps between the marker's limits."""
        low, high = self.limits["low"][marker], self.limits["high"][marker]
        values = np.ascontiguousarray(self.events[marker])  # the events are held row by row
        known = (self.event_clusters >= 0) & (values >= low) & (values < high)
        steps = np.minimum((values[known] - low) * (BINS / (high - low or 1)), BINS - 1)
        cells = self.event_clusters[known] * BINS + steps.astype(np.intp)
        return np.bincount(cells, self.weights[known], len(self.labels) * BINS).reshape(-1, BINS)

    @cached_property
    def points(self) -> np.ndarray:
        """The kept events to scatter, in random order. Rare clusters get more than their share."""
        rng = np.random.default_rng(0)
        rate = np.maximum(_POINTS / self.sizes.sum(), _FEWEST_POINTS / np.maximum(self.sizes, 1))
        chances = np.r_[rate, 0][self.event_clusters] * self.weights
        return rng.permutation(np.flatnonzero(rng.random(len(chances)) < chances))

    @cached_property
    def conditions(self) -> "dict[str, pd.Series[Any]]":
        """The sample sheet's columns that group the samples, the compared one first."""
        summary, found = self.findings.summary, {}
        by = summary.get("comparison", {}).get("by")
        for name in dict.fromkeys([by, *summary["input"].get("metadata", ())]):
            if name not in self.findings.annotations:
                continue
            try:
                values = self.condition(name)
            except ValueError:  # it varies within a sample
                continue
            if name == by or 1 < values.nunique() <= min(_MOST_CONDITIONS, len(values) - 1):
                found[name] = values.fillna("unknown")
        return found

    def effects(self) -> dict[str, tuple[pd.DataFrame, pd.DataFrame]]:
        """Return each comparison's effects and FDRs by its title, as clusters by features."""
        if (table := self.findings.tables.get("comparison")) is None:
            return {}
        features = [name for name in ("abundance", *self.markers) if name in set(table["feature"])]
        found = {}
        for (condition, reference), part in table.groupby(["condition", "reference"]):
            effect, fdr = (
                part.pivot(index="cluster", columns="feature", values=name).loc[self.clusters]
                for name in ("effect", "fdr")
            )
            found[f"{condition} against {reference}"] = effect[features], fdr[features]
        return found


def effect_scale(effects: pd.DataFrame) -> tuple[colors.Codes, colors.Scale]:
    """Place effects on the diverging ramp, which reaches at least to 1 so that noise stays pale."""
    reach = float(np.nanmax(effects.abs().to_numpy(), initial=1))
    scale = colors.Scale(colors.DIVERGING, low=-reach, high=reach)
    return colors.ramp_codes(effects.to_numpy(), -reach, reach), scale
