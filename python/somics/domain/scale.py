"""Whether a whole table is on another scale than the training table: logged, or in other units.

A table of alien rows, or of one population, is not. So each test asks for evidence that only a
change of scale gives.
"""

from typing import TypedDict

import numpy as np

_LOGGED = 32  # log2 of any count or intensity is smaller
_ENOUGH_VALUES = 100
_ENOUGH_ROWS = 10
_MOST_FEATURES = 5000
_OTHER_UNITS = 10  # a ratio


class Scale(TypedDict):
    """How large a table's values are, before any step. Zeros say nothing of that."""

    low: float  #: the first percentile
    high: float  #: the 99th
    whole: bool
    values: int
    spread: np.ndarray  #: of each feature that was measured, from its 10th percentile to its 90th


def scale_of(sample: np.ndarray) -> Scale:
    """Measure a sample of a table's rows. Of a wide table, evenly spaced features are enough."""
    sample = sample[:, :: -(-sample.shape[1] // _MOST_FEATURES)]
    values = sample[np.isfinite(sample) & (sample != 0)]
    low, high = np.quantile(values, [0.01, 0.99], method="nearest") if values.size else (0, 0)
    ordered, last = np.sort(sample, axis=0), np.maximum(np.isfinite(sample).sum(axis=0) - 1, 0)
    ends = np.take_along_axis(ordered, np.rint(np.outer([0.1, 0.9], last)).astype(int), axis=0)
    return Scale(
        low=float(low),
        high=float(high),
        whole=bool((values == values.round()).all()),
        values=values.size,
        spread=np.asarray(ends[1] - ends[0] if len(sample) >= _ENOUGH_ROWS else last * np.nan),
    )


def other_scale(trained: Scale, new: Scale, *, raw: bool, outside: float) -> str | None:
    """Say how the new table differs in scale, if it does.

    `raw` is whether its format or headings show it to hold raw signals, and `outside` is the share
    of its rows that are outside the model's domain.
    """
    before, now = (max(scale["high"], -scale["low"]) for scale in (trained, new))
    if min(trained["values"], new["values"]) >= _ENOUGH_VALUES:
        shrunk = before > 3 * now if trained["whole"] else before > max(5 * now, 2 * _LOGGED)
        if now < _LOGGED and shrunk and not new["whole"]:
            return "they seem to be logged or transformed already"
        if before < _LOGGED and not trained["whole"] and raw and now > 5 * _LOGGED:
            return "they seem to be raw, where those were logged or transformed"
    known = (trained["spread"] > 0) & (new["spread"] > 0)
    if outside > 0.9 and known.any():
        spread = float(np.median(new["spread"][known] / trained["spread"][known]))
        ratios = spread, abs(new["low"] / trained["low"]), abs(new["high"] / trained["high"])
        if min(ratios) > _OTHER_UNITS or max(ratios) < 1 / _OTHER_UNITS:
            return "they seem to be in other units"
    return None
