"""Clustering by granular competitive learning (SOMGCL)."""

from somics.granular.estimator import GranularSOM

__all__ = ["GranularSOM"]
