"""The steps between a table and an estimator, and the functions that choose among them."""

from somics import steps
from somics.assays import Preprocessing, choose_preprocessing, match_features, select_features
from somics.steps import *  # noqa: F403

__all__ = ["Preprocessing", "choose_preprocessing", "match_features", "select_features"]
__all__ += steps.__all__
