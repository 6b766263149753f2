"""Rows on a map, and the views of it: a colour code per node, with its scale."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from somics.report import colors
from somics.report.colors import Codes, Scale
from somics.report.shown import Shown
from somics.results.examine import winners_of
from somics.results.names import cluster_names
from somics.som.base import BaseSOM
from somics.som.lattice import Lattice

MAX_NUMBERED_CLASSES = 12  # Up to this many different numbers in an annotation are its classes.


def cell_corners(lattice: Lattice) -> NDArray[np.float64]:
    """Return the corners of a cell around its centre; neighbours' centres are 1 apart."""
    sides = 6 if lattice.hexagonal else 4
    angles = np.pi * (2 * np.arange(sides) + 1) / sides
    radius = 0.5 / np.cos(np.pi / sides)
    return np.column_stack([radius * np.cos(angles), radius * np.sin(angles)])


class Mapped:
    """The shown rows and their nodes, with -1 for an unassigned row.

    `hits` counts all rows, but that a supervised map has only placed the shown ones.
    """

    def __init__(self, shown: Shown, lattice: Lattice) -> None:
        self.shown, self.lattice = shown, lattice
        self.winners = winners_of(shown.assignments, lattice.columns)
        placed = shown.assignments if shown.predictor else shown.findings.assignments
        everyone = winners_of(placed, lattice.columns)
        counts = np.zeros(lattice.nodes + 1, np.int64)
        np.add.at(counts, everyone, 1)  # The unassigned land in the last place.
        self.hits = counts[:-1]

    def per_node(self, values: NDArray[Any], statistic: str) -> NDArray[np.float64]:
        """Return a statistic of each node's observed values, or NaN, as (nodes, columns)."""
        grouped = pd.DataFrame(values, copy=False).groupby(self.winners).agg(statistic)
        return np.asarray(grouped.reindex(range(self.lattice.nodes)), np.float64)

    def feature_states(self, features: NDArray[np.intp]) -> Codes:
        """Return the feature maps of some features, as (nodes, features)."""
        values = self.shown.values
        if not np.array_equal(features, np.arange(values.shape[1])):
            values = values[:, features]
        lowest, highest = self.per_node(values, "min"), self.per_node(values, "max")
        mean, deviation = (moment[features] for moment in self.shown.moments)
        # Rounding must not put a constant feature on one side of its own mean.
        mean = mean.clip(np.fmin.reduce(values), np.fmax.reduce(values))
        return colors.feature_states(lowest, highest, mean, deviation)


@dataclass(frozen=True)
class View:
    """A colouring of the nodes. `values` are the numbers on a ramp, or each majority's share."""

    title: str
    caption: str
    codes: Codes
    scale: Scale
    values: NDArray[np.float32] | None = None


def ramp_view(
    title: str, caption: str, values: NDArray[Any], ends: tuple[float, float] | None = None
) -> View:
    """Colour by a number per node, from the lowest to the highest unless the `ends` are given."""
    known = values[np.isfinite(values)]
    low, high = ends or ((float(known.min()), float(known.max())) if known.size else (0.0, 0.0))
    scale = Scale(colors.SEQUENTIAL, low=low, high=high)
    codes = colors.ramp_codes(values, low, high)
    return View(title, caption, codes, scale, values.astype(np.float32))


def counts_view(hits: NDArray[np.integer]) -> View:
    caption = "Rows with similar profiles share a node, and neighbouring nodes are alike."
    return ramp_view("Rows per node", caption, np.where(hits > 0, hits, np.nan).ravel())


def u_matrix_view(som: BaseSOM) -> View:
    caption = "Light areas are groups of similar nodes, and dark ridges part them."
    return ramp_view("Distance to neighbours", caption, som.u_matrix().ravel())


def clusters_view(som: BaseSOM) -> View:
    clusters = som.node_clusters_.ravel()
    scale = colors.cluster_scale(int(clusters.max()) + 1, cluster_names(som))
    caption = "Neighbouring nodes with similar profiles, grouped."
    return View("Clusters", caption, colors.cluster_codes(clusters), scale)


def cluster_anchors(lattice: Lattice, clusters: NDArray[np.integer]) -> list[int]:
    """Return the node of each cluster that is nearest to its middle, where its number goes."""
    positions = pd.DataFrame(lattice.positions())
    offsets = positions - positions.groupby(clusters).transform("mean")
    nearest = (offsets**2).sum(axis=1).groupby(clusters).idxmin()
    return [int(node) for node in nearest.drop(-1, errors="ignore")]


def mostly_distinct(column: "pd.Series[Any]") -> bool:
    """Say whether most rows have a value of their own, as with names and measurements."""
    return column.nunique() > max(len(colors.CATEGORIES), column.count() / 2)


def annotation_view(mapped: Mapped, name: str, column: "pd.Series[Any]") -> View:
    """Colour each node by its members' mean, or for text and known classes by their majority."""
    positions, distinct = pd.factorize(column)
    classes = column is mapped.shown.labels and not mostly_distinct(column)
    amounts = None if classes or len(distinct) <= MAX_NUMBERED_CLASSES else finite_numbers(distinct)
    if amounts is not None:
        mean = mapped.per_node(np.concatenate([amounts, [np.nan]])[positions], "mean")
        return ramp_view(name, "The mean over each node's members.", mean[:, 0])
    numbers, levels = colors.categories(column)
    scale = colors.category_scale(levels)
    known = (numbers >= 0) & (mapped.winners >= 0)
    winners = mapped.winners[known].astype(np.int64)
    ballots, votes = np.unique(winners * len(levels) + numbers[known], return_counts=True)
    nodes, choices = np.divmod(ballots, max(1, len(levels)))
    order = np.argsort(-votes, kind="stable")
    best = order[np.unique(nodes[order], return_index=True)[1]]
    majority, shares = np.full(mapped.lattice.nodes, -1), np.zeros(mapped.lattice.nodes, np.float32)
    majority[nodes[best]] = choices[best]
    shares[nodes[best]] = votes[best] / np.bincount(winners)[nodes[best]]
    caption = "The commonest value among each node's members."
    return View(name, caption, colors.category_codes(majority), scale, shares)


def finite_numbers(texts: Any) -> NDArray[np.float64] | None:
    """Return the values as numbers if all are finite ones, as a table's annotations may be."""
    try:
        numbers = np.array(texts, np.float64)
    except (TypeError, ValueError):
        return None
    return numbers if np.isfinite(numbers).all() else None
