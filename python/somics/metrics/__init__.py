"""Indices of a clustering: external ones against known classes, internal ones from the data.

Every index leaves out the rows whose cluster is -1 (unassigned) or missing.
"""

from somics.metrics.association import associations
from somics.metrics.external import (
    adjusted_rand,
    external_indices,
    fowlkes_mallows,
    jaccard,
    matched_confusion,
    purity,
    rand,
)
from somics.metrics.internal import (
    beta,
    davies_bouldin,
    dunn,
    internal_indices,
    quantization_error,
)

__all__ = [
    "adjusted_rand",
    "associations",
    "beta",
    "davies_bouldin",
    "dunn",
    "external_indices",
    "fowlkes_mallows",
    "internal_indices",
    "jaccard",
    "matched_confusion",
    "purity",
    "quantization_error",
    "rand",
]
