"""Clustering by granular competitive learning (SOMGCL)."""

from somics.granular.consensus import CountChoice, choose_count, consensus_matrix
from somics.granular.counts import CountComparison, compare_counts, internal_indices
from somics.granular.estimator import GranularSOM

__all__ = [
    "CountChoice",
    "CountComparison",
    "GranularSOM",
    "choose_count",
    "compare_counts",
    "consensus_matrix",
    "internal_indices",
]
