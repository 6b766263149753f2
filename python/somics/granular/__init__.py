"""Clustering by granular competitive learning (SOMGCL)."""

from somics.granular.counts import CountComparison, compare_counts, internal_indices
from somics.granular.estimator import GranularSOM

__all__ = ["CountComparison", "GranularSOM", "compare_counts", "internal_indices"]
