"""Leak-free cross-validation of classifiers, beside their papers' baselines."""

from somics.evaluation.baselines import LabelledSOM, nearest_neighbors, tree_and_som
from somics.evaluation.comparison import Comparison, compare
from somics.evaluation.positive import positive_class
from somics.evaluation.selection import AnovaSelector, default_selection
from somics.evaluation.splitters import BalancedLeaveOneOut, BalancedSubsampling, make_splitter
from somics.evaluation.table import prediction_table

__all__ = [
    "AnovaSelector",
    "BalancedLeaveOneOut",
    "BalancedSubsampling",
    "Comparison",
    "LabelledSOM",
    "compare",
    "default_selection",
    "make_splitter",
    "nearest_neighbors",
    "positive_class",
    "prediction_table",
    "tree_and_som",
]
