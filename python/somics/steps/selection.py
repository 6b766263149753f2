"""Steps that keep some of the features, without looking at any label."""

import numpy as np

from somics._options import check_integer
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
