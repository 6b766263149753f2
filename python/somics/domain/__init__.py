"""What a model was trained on, summed up so that it can tell rows and tables that are unlike it."""

from somics.domain.rows import Domain, fit_domain, outside
from somics.domain.scale import Scale, other_scale, scale_of

__all__ = ["Domain", "Scale", "fit_domain", "other_scale", "outside", "scale_of"]
