"""The shape of a map, and its weights before training."""

import math
from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np

from somics._core.stats import LARGEST_VALUE
from somics._options import check_integer
from somics.data import Ranges, distinct_rows
from somics.data.metric import normalized

Shape = tuple[int, int] | int | None

_SPAN = 5  # standard deviations that the start covers along an axis
_NODES_PER_ROOT = 5  # an automatic map has this many nodes per square root of the rows
_MOST_OBLONG = 4


def check_shape(shape: Any) -> Shape:
    """Require None, a number of columns, or (rows, columns)."""
    if shape is None:
        return None
    if isinstance(shape, Integral):
        return check_integer("shape", shape, 1)
    if isinstance(shape, Sequence | np.ndarray) and np.shape(shape) == (2,):
        rows, columns = (check_integer("each side of shape", side, 1) for side in shape)
        return rows, columns
    raise ValueError(f"shape must be (rows, columns), a number of columns or None; got {shape!r}")


def check_weights(name: str, weights: Any, metric: str) -> np.ndarray:
    """Return a copy of weights given by the user, in the metric's space."""
    array = np.array(weights, dtype=np.float64, order="C")
    if array.ndim != 3 or array.size == 0:
        raise ValueError(f"{name} must have the shape (rows, columns, features); got {array.shape}")
    if not np.abs(array).max() <= LARGEST_VALUE:
        raise ValueError(f"{name} contains NaN, infinity or a value beyond {LARGEST_VALUE:g}")
    array = normalized(metric, array.reshape(-1, array.shape[2])).reshape(array.shape)
    if np.isnan(array).any():
        raise ValueError(f"{name} has a node with no direction under the {metric} metric")
    return array


def automatic_shape(
    columns: int | None, deviations: np.ndarray, count: float, least_nodes: float
) -> tuple[int, int]:
    """Return a shape for `count` rows, in the proportions of their two principal deviations."""
    ratio = deviations[1] / deviations[0] if deviations[0] > 0 else 0.0
    if columns is not None:
        return max(1, math.ceil(columns * ratio)), columns
    nodes = max(_NODES_PER_ROOT * math.sqrt(count), least_nodes)
    rows = max(round(math.sqrt(nodes * ratio)), math.ceil(math.sqrt(nodes / _MOST_OBLONG)))
    return rows, max(rows, round(nodes / rows))


def most_nodes(shape: Shape, count: float) -> int:
    """Return about the most nodes that `count` rows may get, before their proportions are known."""
    if shape is None:
        return math.ceil(1.1 * _NODES_PER_ROOT * math.sqrt(count))
    return shape * shape if isinstance(shape, int) else math.prod(shape)


def plane_weights(
    mean: np.ndarray,
    plane: tuple[np.ndarray, np.ndarray],
    shape: tuple[int, int],
    square_cells: bool,
) -> np.ndarray:
    """Spread the nodes over the principal plane.

    With `square_cells` this is BL-SOM's formula, whose step along the first axis serves both.
    Otherwise the nodes are centred and span each axis, the longer side along the first.
    """
    axes, deviations = plane
    rows, columns = shape
    if square_cells:
        down, across = (np.arange(1, side + 1) - side / 2 for side in shape)
        steps = _SPAN * deviations[0] / columns * axes
    else:
        down, across = ((np.arange(side) + 0.5) / side - 0.5 for side in shape)
        steps = (_SPAN * deviations[:, None] * axes)[:: 1 if columns >= rows else -1]
    return np.asarray((mean + across[:, None] * steps[0]) + down[:, None, None] * steps[1])


def random_weights(ranges: Ranges, shape: tuple[int, int], seed: int) -> np.ndarray:
    """Start each node at a random row, with its missing values at their features' means."""
    rows = distinct_rows(ranges.blocks, math.prod(shape), seed)
    return np.resize(np.where(np.isnan(rows), ranges.mean, rows), (*shape, rows.shape[1]))
