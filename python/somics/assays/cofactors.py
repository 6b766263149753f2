"""The scale that a cytometer's values are on, and the arcsinh that suits each channel."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from somics.io.channels import is_mass
from somics.io.fcs_events import TRANSFORMED_TOP

MASS_COFACTOR = 5.0

# A channel's top is this quantile, which a few wild events cannot move.
_TOP = 0.995
# Display scales have 256, 1,024 or 4,096 steps, and a biexponential one may overshoot a little.
_DISPLAY_TOP = 4500
# Arcsinh is nearly linear up to its cofactor. At this many times the median size of the negative
# values, which is 2.7 standard deviations of the noise, unstained cells stay one population.
_NOISE_WIDTHS = 4.0
# A channel's own noise counts as much as the panel's once it has this many negative values.
_PRIOR_EVENTS = 20


class Cofactors(NamedTuple):
    """A cofactor per channel, NaN for one to leave as it is; and the evidence, in words."""

    values: np.ndarray
    why: str


def choose_cofactors(events: np.ndarray, channels: pd.DataFrame, *, always: bool) -> Cofactors:
    """Judge a sample of events by their markers. With `always`, take them as linear."""
    columns = [column[~np.isnan(column)] for column in events.T]
    columns = [column if len(column) else np.zeros(1) for column in columns]
    is_marker = (channels["role"] == "marker").to_numpy()
    is_marker = is_marker if is_marker.any() else ~is_marker
    markers = [column for column, wanted in zip(columns, is_marker, strict=True) if wanted]
    tops = np.array([np.quantile(np.abs(column), _TOP, method="lower") for column in columns])
    said = set(channels.get("scale", ()))

    metals = is_mass(channels["channel"])
    if metals or _count_ions(markers):
        cofactors = Cofactors(np.full(len(columns), MASS_COFACTOR), "mass cytometry")
    else:
        why = "flow cytometry; from the spread of each channel's dimmest events"
        cofactors = Cofactors(_from_noise(columns, markers), why)
    if always or "linear" in said:
        return cofactors
    small = tops <= TRANSFORMED_TOP
    if "transformed" in said or small[is_marker].mean() >= 0.75:
        # Scatter, or a channel that was passed over, is still linear.
        others = _from_noise(columns, [c for c, s in zip(columns, small, strict=True) if not s])
        return Cofactors(np.where(small, np.nan, others), "the markers are already transformed")
    if len(events) >= 100 and not metals and _fill_a_display(markers, tops[is_marker]):
        return Cofactors(np.full(len(columns), np.nan), "cytometry, already on a display scale")
    return cofactors


def _fill_a_display(markers: list[np.ndarray], tops: np.ndarray) -> bool:
    """On a display, all channels reach about as far, and none is squeezed against zero."""
    medians = np.array([np.median(column) for column in markers])
    alike = np.quantile(tops, 0.25) >= tops.max() / 4
    return bool(tops.max() <= _DISPLAY_TOP and alike and np.median(medians - tops / 10) > 0)


def _count_ions(markers: list[np.ndarray]) -> bool:
    """Know a mass cytometer with no metals in its names: by many zeros, and counts of a few."""
    zeros = np.median([np.mean(column == 0) for column in markers])
    negative = np.median([np.mean(column < 0) for column in markers])
    return bool(zeros > 0.05 and negative < 0.01 and _dim_level(markers, 0.05) <= MASS_COFACTOR)


def _dim_level(columns: list[np.ndarray], share: float) -> float:
    """Return the level below which this share of the positive values lies, in a typical channel."""
    levels = [np.quantile(column[column > 0], share) for column in columns if (column > 0).any()]
    return float(np.median(levels)) if levels else 1.0


def _from_noise(columns: list[np.ndarray], panel: list[np.ndarray]) -> np.ndarray:
    """Take each cofactor from the channel's negative values, which can only be noise.

    A channel with few of them leans on the `panel`. If that has few too, as after a logarithmic
    amplifier, the level of its dim events stands in.
    """

    def noise(values: np.ndarray, otherwise: float) -> float:
        own = -_NOISE_WIDTHS * values[values < 0].astype(np.float64)
        return float(np.median(np.r_[own, np.full(_PRIOR_EVENTS, otherwise)]))

    typical = noise(np.concatenate(panel or columns), _dim_level(panel, 0.25))
    return np.array([float(f"{noise(column, typical):.2g}") for column in columns])
