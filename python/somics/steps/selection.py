"""Steps that keep some of the features, without looking at any label."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from somics._options import check_integer
from somics._text import some
from somics.data import Values, column_moments
from somics.steps.base import Selector


class MostVariable(Selector):
    """Keep the `k` features of highest variance, whose positions are `selected_`."""

    def __init__(self, k: int = 1000) -> None:
        self.k = k

    def _fit(self, X: Values) -> None:
        k = check_integer("k", self.k, 1)
        self.selected_ = np.sort(np.argsort(-column_moments(X)[2], kind="stable")[:k])

    def _support(self) -> np.ndarray:
        return self.selected_


class NamedFeatures(Selector):
    """Keep the features that have these `names`, whose positions are `selected_`."""

    def __init__(self, names: Sequence[str] = ()) -> None:
        self.names = names

    def _fit(self, X: Values) -> None:
        known = pd.Index(vars(self).get("feature_names_in_", []))
        if absent := [name for name in self.names if name not in known]:
            raise ValueError(f"X has no feature named {some(absent)}")
        self.selected_ = np.flatnonzero(known.isin(self.names))

    def _support(self) -> np.ndarray:
        return self.selected_
