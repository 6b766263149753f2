"""The annotations of the rows as strips of colour, for a heat map and for colouring points."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from somics.metrics.association import as_numbers
from somics.report import colors
from somics.report.colors import Codes, Scale
from somics.report.shown import Shown

_TURN = 5  # colours by which a track's palette starts later than the last one's


@dataclass(frozen=True)
class Track:
    """A code on a scale for each shown row. A constant or a name is not `informative`."""

    title: str
    codes: Codes
    scale: Scale
    informative: bool = True

    def of_rows(self, rows: np.ndarray) -> "Track":
        return replace(self, codes=self.codes[rows])


def cluster_track(clusters: np.ndarray, count: int) -> Track:
    return Track("Cluster", colors.cluster_codes(clusters), colors.cluster_scale(count))


def track_of(title: str, column: "pd.Series[Any]", place: int = 0, classes: bool = False) -> Track:
    """Colour numbers on a ramp, unless they are `classes`, and anything else by category."""
    if not classes and (numbers := as_numbers(column)) is not None:
        low, high = float(np.nanmin(numbers)), float(np.nanmax(numbers))
        scale = Scale(colors.SEQUENTIAL, low=low, high=high)
        return Track(title, colors.ramp_codes(numbers, low, high), scale, high > low)
    # Numbers that are written as text, such as minutes, go in their order.
    codes, levels = colors.categories(column)
    if len(levels) <= len(colors.CATEGORIES):
        order = np.argsort(
            pd.to_numeric(pd.Series(levels), errors="coerce").to_numpy(), kind="stable"
        )
        codes, levels = np.r_[order.argsort(), -1][codes], [levels[at] for at in order]
    scale, hues = colors.category_scale(levels), colors.CATEGORIES[: len(colors.CATEGORIES) // 2]
    if len(levels) <= len(hues):  # so that like colours in two tracks imply no match
        scale = replace(scale, colors=np.roll(hues, -_TURN * place)[: len(levels)].tolist())
    informative = 1 < len(levels) < column.count() and len(levels) <= len(colors.CATEGORIES)
    return Track(title, colors.category_codes(codes), scale, classes or informative)


def annotation_tracks(shown: Shown) -> list[Track]:
    """Return the known classes, then the annotations: first those that go with the clusters."""
    measured = shown.findings.tables.get("associations", pd.DataFrame()).index
    places = {name: place for place, name in enumerate(measured)}
    first, named = int(shown.labels is not None), shown.annotations
    named = named[:first] + sorted(named[first:], key=lambda each: places.get(each[0], len(places)))
    return [track_of(*each, place, classes=place < first) for place, each in enumerate(named)]
