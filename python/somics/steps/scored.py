"""The base of the selectors that score each feature against the classes."""

import numpy as np

from somics.steps.base import Selector


class ScoreSelector(Selector):
    """Keeps the `k` features with the highest `scores_`, which `fit` sets. The first wins a tie."""

    k: int
    scores_: np.ndarray

    def _support(self) -> np.ndarray:
        return np.sort(np.argsort(-self.scores_, kind="stable")[: self.k])

    def __sklearn_is_fitted__(self) -> bool:
        return "scores_" in vars(self)
