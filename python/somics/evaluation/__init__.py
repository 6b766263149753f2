"""Leak-free cross-validation of classifiers and regressors, beside their baselines."""

from somics.evaluation.baselines import (
    LabelledSOM,
    forest_and_linear,
    nearest_neighbors,
    tree_and_som,
)
from somics.evaluation.comparison import Comparison, compare
from somics.evaluation.positive import positive_class
from somics.evaluation.selection import AnovaSelector, CorrelationSelector, default_selection
from somics.evaluation.splitters import (
    BalancedLeaveOneOut,
    BalancedSubsampling,
    GroupedFolds,
    make_splitter,
    related_rows,
)
from somics.evaluation.table import prediction_table, probability_table, regression_table

__all__ = [
    "AnovaSelector",
    "BalancedLeaveOneOut",
    "BalancedSubsampling",
    "Comparison",
    "CorrelationSelector",
    "GroupedFolds",
    "LabelledSOM",
    "compare",
    "default_selection",
    "forest_and_linear",
    "make_splitter",
    "nearest_neighbors",
    "positive_class",
    "prediction_table",
    "probability_table",
    "regression_table",
    "related_rows",
    "tree_and_som",
]
