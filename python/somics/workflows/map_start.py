"""Start a map from another, whose features are matched by name."""

import os
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.base import BaseEstimator

from somics._text import some
from somics.data import Table
from somics.results.findings import Findings
from somics.som.base import BaseSOM
from somics.steps import final_step
from somics.steps.pipeline import feature_names
from somics.workflows.models import load_model


def load_start(init: Any) -> Any:
    """Load the map that `init` names or holds; leave a method or weights as they are."""
    if isinstance(init, str) and init in ("pca", "random"):
        return init
    if not isinstance(init, str | os.PathLike | Findings | BaseEstimator):
        return init
    exists = not isinstance(init, str | os.PathLike) or Path(init).exists()
    if not exists or not isinstance(som := final_step(load_model(init)), BaseSOM):
        raise ValueError(f"`init` must be pca, random or a saved map; got {init!r}")
    return som


def weights_for(start: Any, rows: Table) -> Any:
    """Return the `init` of a map of these rows: another map's weights are matched by name."""
    if not isinstance(start, BaseSOM):
        return start
    if not (names := feature_names(start)) or not rows.named:
        return start.weights_
    positions = pd.Index(names).get_indexer(rows.column_info.index)
    if absent := rows.column_info.index[positions < 0].tolist():
        raise ValueError(f"the map in `init` has no weights for {some(absent)}")
    return start.weights_[:, :, positions]
