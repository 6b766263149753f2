"""Make a map as SimpleSOM does, and write its files."""

from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.base import clone

from somics.assays import Overrides
from somics.assignment import NodeAssignment
from somics.data import Table
from somics.data.table import as_text
from somics.io.output import Content
from somics.io.simplesom import simplesom_files
from somics.som.batch import BatchSOM
from somics.som.p_values import node_p_values


def only_as_asked(overrides: Overrides) -> Overrides:
    """Turn off the preprocessing that the user has not asked for."""
    automatic = "log" if overrides.counts else "none"
    return replace(
        overrides,
        counts=bool(overrides.counts),
        transform=overrides.transform if overrides.names_transform else automatic,
        scale="none" if overrides.scale == "auto" else overrides.scale,
    )


def files_of(som: BatchSOM, rows: Table, assignment: NodeAssignment) -> dict[str, Content]:
    """Return SimpleSOM's four files, by name."""
    columns, winners = assignment.columns(), assignment.winners
    p_values = np.where(winners >= 0, node_p_values(som, rows)[winners], np.nan)
    places = pd.DataFrame({"x": columns["column"], "y": columns["row"], "p": p_values})
    start = clone(som).set_params(epochs=0, n_clusters=None).fit(rows)
    profiles = rows.data.set_axis(as_text(rows.row_info.index))
    return simplesom_files(profiles, places, start.weights_, som.weights_, som.convergence_)
