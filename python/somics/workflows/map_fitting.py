"""Fit a workflow's map: its start, the settings that suit the table, and the training."""

import os
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from somics._text import log, quoted
from somics.assays import ASSAYS, Preprocessing
from somics.assays.populations import are_like_cells, population_settings
from somics.data import Table
from somics.io.checkpoint import FileCheckpoint
from somics.results.findings import Findings
from somics.som.base import BaseSOM
from somics.som.batch import BatchSOM
from somics.som.rare import fit_with_rare_rows
from somics.steps.pipeline import feature_names, final_step
from somics.workflows.models import load_model
from somics.workflows.progress import progress_bar

_NODES_PER_CLUSTER = 4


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


def check_lattice(start: Any, som: BatchSOM) -> None:
    """Warn if a map that gives the initial weights had its nodes arranged otherwise."""
    if not isinstance(start, BaseSOM):
        return
    for option in ("topology", "toroidal"):
        if (own := vars(start)[option]) != vars(som)[option]:
            warnings.warn(f"the map in `init` differs in `{option}`, which was {own}", stacklevel=2)


def weights_for(start: Any, rows: Table) -> Any:
    """Return the `init` of a map of these rows: another map's weights are matched by name."""
    if not isinstance(start, BaseSOM):
        return start
    if not (names := feature_names(start)) or not rows.named:
        return start.weights_
    positions = pd.Index(names).get_indexer(rows.column_info.index)
    if absent := rows.column_info.index[positions < 0].tolist():
        raise ValueError(f"the map in `init` has no weights for {quoted(absent)}")
    return start.weights_[:, :, positions]


def assay_settings(
    choice: Preprocessing, rows: Table, start: Any, counts: list[int]
) -> dict[str, Any]:
    """Return the assay's settings, less a shape that the start overrules or a count outgrows."""
    like_cells = are_like_cells(rows, choice.steps)
    settings = population_settings(rows) if like_cells else ASSAYS[rows.kind].map_settings(rows)
    nodes = np.prod(settings.get("shape") or 0)
    if not isinstance(start, str) or nodes < _NODES_PER_CLUSTER * max(counts, default=0):
        settings.pop("shape", None)
    return settings


def fit_map(som: BatchSOM, rows: Table, checkpoint: FileCheckpoint | None) -> list[str]:
    """Train the map, and say what was chosen for it."""
    with progress_bar("Training", "epoch") as progress:
        if som.grouping != "density" or not som.epochs:
            som.fit(rows, progress=progress, checkpoint=checkpoint)
            return []
        seen = fit_with_rare_rows(som, rows, progress, checkpoint)
    choices = ["group by density, with nodes for rare kinds of row"]
    if seen < len(rows):
        choices.append(f"train on {seen:,} of the rows, and then place all")
    log.info("Training: %s", "; ".join(choices))
    return choices
