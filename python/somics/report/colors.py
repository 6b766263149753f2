"""The colour rules, for the viewer and for `somics.plot` alike.

A rule turns values into codes, one byte each, and a `Scale` says which colour each code has.
Whatever draws a map only looks codes up. The categories begin with the colours of Paul Tol and of
Okabe and Ito, and the blues and reds are ColorBrewer's, all made for colour-blind readers.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

Codes: TypeAlias = NDArray[np.uint8]

NO_VALUE = 255  # The code of an empty node or a missing value; a ramp has the codes below it.
NO_VALUE_COLOR = "#dfe2e6"
NO_VALUE_LABEL = "No data"


@dataclass(frozen=True)
class Scale:
    """A colour per code. Categories have `labels`; a ramp runs evenly from `low` to `high`."""

    colors: Sequence[str]
    labels: Sequence[str] | None = None
    low: float = 0.0
    high: float = 1.0
    unit: str = ""


def _blend(stops: str, count: int = NO_VALUE) -> list[str]:
    """Return colours at even steps along the lines between some hexadecimal colours."""
    rgb = np.frombuffer(bytes.fromhex(stops.replace("#", "")), np.uint8).reshape(-1, 3)
    steps = np.linspace(0, len(rgb) - 1, count)
    mixed = np.column_stack([np.interp(steps, range(len(rgb)), channel) for channel in rgb.T])
    return ["#" + color.tobytes().hex() for color in mixed.round().astype(np.uint8)]


SEQUENTIAL = _blend("#fbfae3 #d3ebc8 #92d0be #52adbd #3480b0 #2d5296 #1d2a5c")
DIVERGING = _blend("#174f8c #4393c3 #b3d5e7 #f6f5f3 #f8c3a8 #d6604d #96122a")


def _palette(hues: list[str]) -> list[str]:
    """Return the hues, softened to fill large areas, and then a pale tint of each."""
    tints = [_blend(f"{hue} #ffffff", 9) for hue in hues]
    return [steps[1] for steps in tints] + [steps[5] for steps in tints]


# Classes and clusters start with different hues, so that no match is implied between the two.
_FIRST = ["#88ccee", "#cc6677", "#ddcc77", "#117733", "#332288", "#aa4499"]
_SECOND = ["#0072b2", "#e69f00", "#44aa99", "#882255", "#999933", "#d55e00"]
# Each of these is as far as can be, in Oklab, from all the colours before it.
_FURTHER = [
    *["#224422", "#770000", "#44ffaa", "#775500", "#8888ff", "#ee77dd", "#660066", "#006677"],
    *["#bb3300", "#33cc66", "#7755cc", "#006600", "#00bbff", "#997700", "#aadd44", "#553344"],
]
CATEGORIES = _palette(_FIRST + _SECOND) + _FURTHER
CLUSTERS = _palette(_SECOND + _FIRST) + _FURTHER
SERIES = ["#2f7ab8", "#d55e00", "#009e73", "#aa4499", "#b8930b", "#332288"]  # For thin lines.
OTHER_COLOR = "#7d838c"

RED, PINK, MIXED, SKY_BLUE, BLUE = range(5)
FEATURE_SCALE = Scale(
    ["#c5283d", "#f7b9b7", "#ffffff", "#a9d6ee", "#2166ac"],
    [
        "All above the mean, some by over 1 SD",
        "All above the mean",
        "Mixed",
        "All below the mean",
        "All below the mean, some by over 1 SD",
    ],
)

ROSE, OTHERWISE, FELL = range(3)
COMPARISON_SCALE = Scale(
    [FEATURE_SCALE.colors[state] for state in (RED, MIXED, BLUE)],
    ["From all below the mean to all above", "Any other case", "From all above to all below"],
)
# The comparison's code, by a node's state in the first and in the second feature map.
COMPARISON = np.full((5, 5), OTHERWISE, np.uint8)
COMPARISON[np.ix_([SKY_BLUE, BLUE], [PINK, RED])] = ROSE
COMPARISON[np.ix_([PINK, RED], [SKY_BLUE, BLUE])] = FELL


def ramp_codes(values: NDArray[Any], low: ArrayLike, high: ArrayLike) -> Codes:
    """Place values on a ramp. Those beyond an end take the end; a ramp of no width its middle."""
    width = np.subtract(high, low)
    steps = values - np.asarray(low)
    steps /= np.where(width > 0, width, 1)
    steps += np.where(width > 0, 0, 0.5)
    steps *= NO_VALUE - 1
    steps.clip(0, NO_VALUE - 1, out=steps).round(out=steps)
    codes: Codes = np.fmin(steps, NO_VALUE, out=steps).astype(np.uint8)  # fmin replaces NaN.
    return codes


def category_scale(labels: Sequence[str]) -> Scale:
    """Give each label a colour. Those beyond the palette share one last code, "Others"."""
    count = len(CATEGORIES)
    if len(labels) <= count:
        return Scale(CATEGORIES[: len(labels)], labels)
    return Scale([*CATEGORIES, OTHER_COLOR], [*labels[:count], "Others"])


def categories(values: ArrayLike) -> tuple[NDArray[np.intp], list[str]]:
    """Number the distinct values, with -1 for a missing one, and return the numbers and names.

    Few values are sorted; of many, the most frequent come first, so that they get the colours.
    """
    numbers, levels = pd.factorize(pd.Series(values), sort=True)
    if len(levels) > len(CATEGORIES):
        order = np.argsort(-np.bincount(numbers[numbers >= 0]), kind="stable")
        numbers, levels = np.concatenate([order.argsort(), [-1]])[numbers], levels[order]
    return numbers, [str(level) for level in levels]


def category_codes(numbers: NDArray[np.integer]) -> Codes:
    """Turn the numbers that `categories` gave into the codes of its `category_scale`."""
    return np.where(numbers < 0, NO_VALUE, np.minimum(numbers, len(CATEGORIES))).astype(np.uint8)


def cluster_scale(count: int, names: Sequence[str] | None = None) -> Scale:
    """Colour clusters by their number, starting over when the palette ends; see `cluster_codes`."""
    labels = [f"{n}: {names[n]}" if names else f"Cluster {n}" for n in range(count)]
    return Scale(CLUSTERS[:count], labels if count <= len(CLUSTERS) else [])


def cluster_codes(clusters: NDArray[np.integer]) -> Codes:
    """Return the codes of clusters on a `cluster_scale`."""
    return np.where(clusters < 0, NO_VALUE, clusters % len(CLUSTERS)).astype(np.uint8)


def feature_states(
    lowest: NDArray[Any], highest: NDArray[Any], mean: NDArray[Any], deviation: NDArray[Any]
) -> Codes:
    """Apply SimpleSOM's rule to the extremes of each node's members, all (nodes, features)."""
    above, below = lowest > mean, highest < mean
    rules = {
        NO_VALUE: np.isnan(lowest),
        RED: above & (highest > mean + deviation),
        PINK: above,
        BLUE: below & (lowest < mean - deviation),
        SKY_BLUE: below,
    }
    return np.select(list(rules.values()), list(map(np.uint8, rules)), np.uint8(MIXED))


def compare_states(first: Codes, second: Codes) -> Codes:
    """Return the codes of the comparison of two feature maps."""
    known = (first != NO_VALUE) & (second != NO_VALUE)
    codes = np.full_like(first, NO_VALUE)
    codes[known] = COMPARISON[first[known], second[known]]
    return codes


def plane_codes(weights: NDArray[Any]) -> tuple[Codes, NDArray[np.float64], NDArray[np.float64]]:
    """Place each column on the diverging ramp, around its mean; return the ends of each too."""
    known = ~np.isnan(weights)
    middle = np.sum(weights, 0, np.float64, where=known) / np.maximum(known.sum(axis=0), 1)
    reach = np.fmax.reduce(abs(weights - middle), axis=0, initial=0)
    low, high = middle - reach, middle + reach
    return ramp_codes(weights, low, high), low, high
