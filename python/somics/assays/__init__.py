"""What depends on the kind of measurement: its columns, steps, map settings and summaries.

To add a kind, write a module with an `Assay`, and list that in `somics.assays.registry`.
"""

from somics.assays.base import Assay, Overrides
from somics.assays.choose import Preprocessing, choose_preprocessing, choose_steps
from somics.assays.columns import match_features, select_features
from somics.assays.registry import ASSAYS

__all__ = [
    "ASSAYS",
    "Assay",
    "Overrides",
    "Preprocessing",
    "choose_preprocessing",
    "choose_steps",
    "match_features",
    "select_features",
]
