"""How much each row counts. Weights become whole numbers, so that their sums are exact."""

import math
from typing import NamedTuple, Self

import numpy as np


def term_bits(rows: int) -> int:
    """Return the bits that each of this many terms may have, so that their sum fits in int64."""
    return min(50, 62 - rows.bit_length())


class RowWeights(NamedTuple):
    """Row i counts as `units[i] * unit` rows. The units are whole numbers, held in float64."""

    units: np.ndarray
    unit: float

    @classmethod
    def of(cls, sample_weight: np.ndarray) -> Self:
        """Check and round a user's weights.

        Weights that average below 1 where they are positive cannot be counts of rows, and are
        scaled up to that average: a table never counts as fewer rows than take part.
        """
        if sample_weight.ndim != 1 or sample_weight.dtype.kind not in "biufO":
            raise ValueError("`sample_weight` must hold one number for each row")
        weights = sample_weight.astype(np.float64)
        if not ((weights >= 0) & (weights <= 1e15)).all():
            raise ValueError("each `sample_weight` must be between 0 and 1e15")
        if not weights.any():
            raise ValueError("`sample_weight` is zero for every row")
        fraction, exponent = math.frexp(weights.max())
        shift = term_bits(int(np.count_nonzero(weights))) - exponent + (fraction == 0.5)
        units = np.rint(np.ldexp(weights, shift, out=weights), out=weights)
        least = int(np.count_nonzero(units)) / int(units.sum(dtype=np.int64))
        return cls(units, max(math.ldexp(1, -shift), least))

    @property
    def total(self) -> float:
        """The rows that all stand for."""
        return int(self.units.sum(dtype=np.int64)) * self.unit

    def take(self, which: np.ndarray | slice) -> Self:
        """Return the weights of some rows."""
        return self._replace(units=self.units[which])

    def repeats(self, offset: float) -> np.ndarray:
        """List each row as often as its weight says. Over offsets in [0, 1), fractions even out."""
        ends = np.floor(np.cumsum(self.units * self.unit) + offset).astype(np.int64)
        return np.arange(len(ends), dtype=np.int32).repeat(np.diff(ends, prepend=0))
