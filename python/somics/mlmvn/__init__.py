"""Multilayer networks of multi-valued neurons (MLMVN), for classes and for numbers."""

from somics.mlmvn.classifier import MLMVNClassifier
from somics.mlmvn.regressor import MLMVNRegressor

__all__ = ["MLMVNClassifier", "MLMVNRegressor"]
