"""The geometry of a map."""

import math
from dataclasses import dataclass

import numpy as np

from somics import _core
from somics._options import MAX_NODES

MAX_SIDE = 10_000
MAX_WEIGHTS = 2**28  # nodes x features: 2 GiB


@dataclass(frozen=True)
class Lattice:
    """A grid of nodes, numbered `row * columns + column`.

    On a hexagonal lattice the odd rows lie half a cell to the right. On a toroidal one, opposite
    borders are joined.
    """

    rows: int
    columns: int
    hexagonal: bool = False
    toroidal: bool = False

    @property
    def nodes(self) -> int:
        """The number of nodes."""
        return self.rows * self.columns

    def check(self, features: int) -> None:
        """Refuse a lattice that cannot exist, or that is past the limits."""
        shape = f"shape {self.rows:,} x {self.columns:,}"
        if max(self.rows, self.columns) > MAX_SIDE or self.nodes > MAX_NODES:
            raise ValueError(
                f"{shape} is too large: the limits are {MAX_SIDE:,} a side and {MAX_NODES:,} nodes"
            )
        if self.nodes * features > MAX_WEIGHTS:
            raise ValueError(
                f"{shape} is too large for {features:,} features:"
                f" nodes x features is limited to {MAX_WEIGHTS:,}"
            )
        if self.hexagonal and self.toroidal and self.rows % 2:
            raise ValueError(f"a toroidal hexagonal map needs an even number of rows; got {shape}")

    def for_kernels(self) -> "_core.som.Lattice":
        """Return the same lattice for the C++ kernels."""
        return _core.som.Lattice(self.rows, self.columns, self.hexagonal, self.toroidal)

    def positions(self) -> np.ndarray:
        """Return each node's (x, y) in the plane, where adjacent nodes are 1 apart."""
        row, column = np.divmod(np.arange(self.nodes), self.columns)
        if self.hexagonal:
            return np.column_stack([column + row % 2 / 2, row * math.sqrt(0.75)])
        return np.column_stack([column, row]).astype(float)

    def edges(self) -> np.ndarray:
        """Return the pairs of nodes that share an edge, each once and with the lower node first."""
        node = np.arange(self.nodes)
        row, column = np.divmod(node, self.columns)
        steps = [(row, column + 1), (row + 1, column)]
        if self.hexagonal:
            steps.append((row + 1, column + 2 * (row % 2) - 1))
        pairs = []
        for to_row, to_column in steps:
            inside = (to_row < self.rows) & (to_column >= 0) & (to_column < self.columns)
            other = to_row % self.rows * self.columns + to_column % self.columns
            keep = (inside | self.toroidal) & (other != node)
            pairs.append((np.minimum(node, other) * self.nodes + np.maximum(node, other))[keep])
        # Round a short torus, two steps can reach the same node.
        unique = np.unique(np.concatenate(pairs))
        return np.column_stack(np.divmod(unique, self.nodes)).astype(np.int32)

    def touch(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """Say for each pair of nodes whether their cells share an edge or a corner."""
        (row_a, column_a), (row_b, column_b) = (np.divmod(n, self.columns) for n in (a, b))
        rise = np.abs(row_a - row_b)
        half_cells = np.abs(2 * (column_a - column_b) + self.hexagonal * (row_a % 2 - row_b % 2))
        if self.toroidal:
            rise = np.minimum(rise, self.rows - rise)
            half_cells = np.minimum(half_cells, np.abs(2 * self.columns - half_cells))
        return np.asarray((rise <= 1) & (half_cells <= 2))
