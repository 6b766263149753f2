"""The course of a fit, which is the same for the batch and the online rule."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from somics._options import RandomStateLike, check_choice, check_integer, draw_seed
from somics.data import Blocks, Ranges, TableLike, validate_targets
from somics.data.extremes import without_extreme_rows
from somics.data.metric import normalized
from somics.data.sums import ordinary_ranges
from somics.data.weights import RowWeights
from somics.som import start
from somics.som.base import BaseSOM
from somics.som.compact import CompactTable, compacting_pays
from somics.som.layers import Layered, find_layers, join_layers, layer_scales
from somics.som.members import find_members
from somics.som.pca import principal_plane

# Takes a table and the starting weights; returns the trained weights and Q for each epoch.
Trainer = Callable[[Ranges, np.ndarray], tuple[np.ndarray, np.ndarray]]
Progress = Callable[[int, int], Any]

MAX_EPOCHS = 1_000_000


class TrainableSOM(BaseSOM):
    """Checks the options, starts the map, has it trained, and assigns the rows."""

    shape: start.Shape
    epochs: int
    neighborhood: str
    init: str | ArrayLike
    random_state: RandomStateLike

    def _fit(self, X: Layered, sample_weight: ArrayLike | None, train: Trainer) -> None:
        table, of_tables = join_layers(X)
        blocks = self._weighted(self._check_fit(table), table, sample_weight)
        self._scale_layers(blocks, find_layers(self, self.layers, of_tables))
        ranges = self._ranges(blocks)
        if ranges.observed_rows == 0:
            lack = "has a value" if self.metric == "euclidean" else "has a direction"
            raise ValueError(f"no row of X {lack} under the {self.metric} metric")
        features = blocks.shape[1]
        if isinstance(self.init, str) and compacting_pays(ranges):
            compact = CompactTable(ranges)
            first = self._start(compact.ranges, features, compact.start_by_rows)
            weights, convergence = train(compact.ranges, first)
            nodes = compact.expand(weights.reshape(-1, weights.shape[2]))
            weights = self._directed(nodes, self.metric).reshape(*weights.shape[:2], features)
        else:
            weights, convergence = train(ranges, self._start(ranges, features))
        self._adopt(weights, ranges)
        self.convergence_ = convergence

    def _adopt(self, trained: np.ndarray, ranges: Ranges) -> None:
        """Take weights in the metric's space as final, and assign the rows to them."""
        weights = self._unscaled(trained)
        self._settle(weights, find_members(ranges, self._nodes(weights)))

    @staticmethod
    def _weighted(blocks: Blocks, X: TableLike, sample_weight: ArrayLike | None) -> Blocks:
        if sample_weight is None:
            return blocks
        given = validate_targets(X, sample_weight, len(blocks), "sample_weight")
        return replace(blocks, weights=RowWeights.of(given))

    def _scale_layers(self, blocks: Blocks, layers: dict[str, np.ndarray]) -> None:
        for earlier in ("layers_", "feature_scales_"):
            self.__dict__.pop(earlier, None)
        if not layers and self.layer_weights is None:
            return
        if self.metric != "euclidean":
            raise ValueError(
                "`layers` need the euclidean `metric`; normalise each one's rows first"
            )
        variances = ordinary_ranges(blocks).counts_and_variances()[1]
        self.feature_scales_ = layer_scales(layers, self.layer_weights, variances)
        self.layers_ = layers

    def _ranges(self, blocks: Blocks) -> Ranges:
        """Take the first pass. A row with an extreme value gets weight 0."""
        blocks = self._scaled_blocks(blocks)
        ranges = self._measure(blocks)
        ordinary = without_extreme_rows(blocks, ranges.extent)
        return ranges if ordinary is blocks else self._measure(ordinary)

    def _measure(self, blocks: Blocks) -> Ranges:
        return Ranges(blocks)

    def _check_fit(self, X: TableLike) -> Blocks:
        self._check_map_options()
        check_integer("epochs", self.epochs, 0, MAX_EPOCHS)
        check_choice("neighborhood", self.neighborhood, ("gaussian", "square"))
        if self.init is None or np.isscalar(self.init):
            check_choice("init", self.init, ("pca", "random"))
        shape = start.check_shape(self.shape)
        blocks = self._blocks(X, reset=True)
        if shape is not None:
            self._lattice((2, shape) if isinstance(shape, int) else shape).check(blocks.shape[1])
        return blocks

    def _start(self, ranges: Ranges, features: int, by_rows: bool = False) -> np.ndarray:
        """Return the initial weights. `features` is the width of the user's table."""
        given = start.check_shape(self.shape)
        if not isinstance(self.init, str):
            return self._given_start(given, features)

        needs_plane = self.init == "pca" or not isinstance(given, tuple)
        plane = principal_plane(ranges, by_rows) if needs_plane else (np.empty(0), np.empty(0))
        if isinstance(given, tuple):
            shape = given
        else:
            least_nodes = 4 * min(self.n_clusters or 0, ranges.observed_rows)
            rows, columns = start.automatic_shape(
                given, plane[1], ranges.observed_rows, least_nodes
            )
            if self.toroidal and self.topology == "hexagonal":
                rows += rows % 2
            shape = rows, columns
        self._check_size(shape, features)

        if self.init == "pca":
            weights = start.plane_weights(ranges.mean, plane, shape, isinstance(given, int))
        else:
            weights = start.random_weights(ranges, shape, draw_seed(self.random_state))
        nodes = weights.reshape(-1, weights.shape[2])
        return self._directed(nodes, ranges.blocks.metric).reshape(weights.shape)

    def _given_start(self, shape: start.Shape, features: int) -> np.ndarray:
        init = np.asarray(self.init)
        if isinstance(shape, tuple) and init.shape == (shape[0] * shape[1], features):
            init = init.reshape(*shape, features)
        weights = start.check_weights("init", init, self.metric)
        if weights.shape[2] != features or shape not in (None, weights.shape[1], weights.shape[:2]):
            raise ValueError(
                f"init has the shape {weights.shape}, but shape is {shape}"
                f" and X has {features} features"
            )
        self._check_size(weights.shape, features)
        return self._scaled(weights)

    def _check_size(self, shape: tuple[int, ...], features: int) -> None:
        lattice = self._lattice(shape)
        lattice.check(features)
        if (self.n_clusters or 0) > lattice.nodes:
            raise ValueError(
                f"n_clusters is {self.n_clusters}, but the map has {lattice.nodes} nodes"
            )

    @staticmethod
    def _directed(nodes: np.ndarray, metric: str) -> np.ndarray:
        """Normalise nodes. The mean of opposite rows has no direction, and gets a fixed one."""
        if metric == "euclidean":
            return nodes
        return normalized(metric, nodes, normalized(metric, np.eye(1, nodes.shape[1])))
