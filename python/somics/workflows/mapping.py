"""Lay a table's rows out on a self-organizing map."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone

from somics._text import log, some
from somics.assays import ASSAYS, Overrides
from somics.assignment import NodeAssignment
from somics.data import Table
from somics.data.table import as_text
from somics.io.checkpoint import FileCheckpoint
from somics.io.files import PathLike
from somics.io.kmers import WINDOW
from somics.io.output import Content
from somics.io.simplesom import simplesom_files
from somics.results.findings import Findings
from somics.som.base import BaseSOM
from somics.som.batch import BatchSOM
from somics.som.p_values import node_p_values
from somics.som.start import Shape
from somics.steps import final_step, fit_steps
from somics.steps.pipeline import feature_names
from somics.workflows.fitting import choose, log_quality, sum_up
from somics.workflows.inputs import (
    Data,
    Reading,
    are_sequences,
    file_name,
    load_table,
    signature_options,
)
from somics.workflows.models import Model, load_model
from somics.workflows.progress import progress_bar
from somics.workflows.running import naming, options_for, workflow
from somics.workflows.scheduler import connected, on_dask
from somics.workflows.sequences import require_sequences, with_sequences


@workflow("map", Reading, Overrides)
def map_table(
    data: Data,
    *,
    k: int | None = None,
    shape: Shape = None,
    epochs: int = 30,
    topology: str = "rectangular",
    toroidal: bool = False,
    metric: str | None = None,
    neighborhood: str | None = None,
    init: str | Model | ArrayLike = "pca",
    radius: float | None = None,
    final_radius: float | None = None,
    learning_rate: float | None = None,
    simplesom: bool = False,
    kmer: int | None = None,
    window: int | None = None,
    step: int | None = None,
    canonical: bool | None = None,
    bins: bool = False,
    scheduler: str | None = None,
    seed: int = 0,
    threads: int | None = None,
    output: PathLike | None = None,
    **options: Any,
) -> Findings:
    """Lay a table's rows out on a self-organizing map, as `somics map` does.

    Parameters
    ----------
    data : path, paths, DataFrame, array, sparse matrix, AnnData, Dask collection or Table
    k : int, optional
        Group the nodes into this many clusters. By default each node is one.
    shape, epochs, topology, toroidal, metric, neighborhood, radius, final_radius, learning_rate
        As in `BatchSOM`. For None, the assay or else `BatchSOM` has the default.
    init : "pca", "random", a saved map, a Result, a fitted map or an array, default "pca"
        The initial weights. A map's features are matched by name.
    simplesom : bool, default False
        Use the paper's rule and no preprocessing, and add SimpleSOM's four files.
    kmer, window, step, canonical : optional
        For FASTA files: as in `kmer_profiles`, where `window=0` takes each record whole.
    bins : bool, default False
        For FASTA files: add a folder with the records of each cluster.
    scheduler : str, optional
        The address of a Dask cluster to train on.
    seed : int, default 0
    threads : int, optional
        By default all. The result is the same for any number.
    output : path, optional
        Save the result in this folder. A fit that was stopped then goes on when it is run again.
    **options
        `sheet`, `transpose`, `labels`, `ignore` and `keep` (see `Reading`); `counts`, `samples`,
        `transform`, `cofactor`, `top`, `scale` and `missing_above` (see `Overrides`).

    Returns
    -------
    Result

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> result = map_table(load_wine(as_frame=True).frame, labels="target", k=3)
    >>> result.assignments.columns.tolist()
    ['cluster', 'distance', 'row', 'column']
    """
    reading, overrides = options_for(Reading, options), options_for(Overrides, options)
    signature = signature_options(data, kmer=kmer, window=window, step=step, canonical=canonical)
    if simplesom:
        if topology != "rectangular":
            raise ValueError("SimpleSOM's files describe rectangular maps only")
        neighborhood, overrides = neighborhood or "square", _only_as_asked(overrides)
    if neighborhood == "square" and final_radius is not None:
        raise ValueError("`final_radius` is the Gaussian's; the square neighbourhood ends at 0")
    if bins:
        require_sequences(data)
    start = _start(init)
    given = {
        "shape": shape,
        "metric": metric,
        "neighborhood": neighborhood,
        "radius": radius,
        "final_radius": final_radius,
        "learning_rate": learning_rate,
    }
    som = BatchSOM(
        n_clusters=k, epochs=epochs, topology=topology, toroidal=toroidal, random_state=seed
    )
    checkpoint = None if output is None else FileCheckpoint(Path(output), on_resume=_log_resuming)

    with connected(scheduler):
        table = load_table(data, reading, signature)
        with naming(file_name(data)), progress_bar("Training", "epoch") as progress:
            choice = choose(table, "map", overrides, reading.transpose)
            rows = fit_steps(choice.steps, on_dask(table) if scheduler else table)
            settings = {} if simplesom else ASSAYS[table.kind].map_settings(rows)
            settings |= {name: value for name, value in given.items() if value is not None}
            som.set_params(**settings, init=_weights_for(start, rows))
            som.fit(rows, progress=progress, checkpoint=checkpoint)
            assignment = som.assign(rows)
            model, lattice = choice.pipeline(som), som.lattice
            size = {"rows": lattice.rows, "columns": lattice.columns}
            findings = sum_up(model, table, rows, assignment, choices=choice.reasons, map=size)
            if simplesom:
                findings = replace(findings, files=_simplesom_files(som, rows, assignment))
    if are_sequences(data):
        model.reading_ = {"window": WINDOW, **signature}  # for `predict` to cut the same
    clusters = f" in {k:,} clusters" if k else ""
    used = np.count_nonzero(som.hits_)
    log.info(f"Map: {lattice.rows} x {lattice.columns} nodes{clusters}, {used:,} in use")
    log_quality(findings)
    return with_sequences(findings, data) if bins else findings


def _log_resuming(epoch: int) -> None:
    log.info("Resuming after epoch %d", epoch)


def _only_as_asked(overrides: Overrides) -> Overrides:
    if overrides.counts:
        return overrides
    automatic = overrides.transform == "auto" and overrides.cofactor is None
    return replace(
        overrides,
        counts=False,
        transform="none" if automatic else overrides.transform,
        scale="none" if overrides.scale == "auto" else overrides.scale,
    )


def _start(init: Any) -> Any:
    """Load the map that `init` names or holds; leave a method or weights as they are."""
    if isinstance(init, str) and init in ("pca", "random"):
        return init
    if not isinstance(init, str | os.PathLike | Findings | BaseEstimator):
        return init
    exists = not isinstance(init, str | os.PathLike) or Path(init).exists()
    if not exists or not isinstance(som := final_step(load_model(init)), BaseSOM):
        raise ValueError(f"`init` must be pca, random or a saved map; got {init!r}")
    return som


def _weights_for(start: Any, rows: Table) -> Any:
    """Return the `init` of a map of these rows: another map's weights are matched by name."""
    if not isinstance(start, BaseSOM):
        return start
    if not (names := feature_names(start)) or not rows.named:
        return start.weights_
    positions = pd.Index(names).get_indexer(rows.column_info.index)
    if absent := rows.column_info.index[positions < 0].tolist():
        raise ValueError(f"the map in `init` has no weights for {some(absent)}")
    return start.weights_[:, :, positions]


def _simplesom_files(som: BatchSOM, rows: Table, assignment: NodeAssignment) -> dict[str, Content]:
    columns, winners = assignment.columns(), assignment.winners
    p_values = np.where(winners >= 0, node_p_values(som, rows)[winners], np.nan)
    places = pd.DataFrame({"x": columns["column"], "y": columns["row"], "p": p_values})
    start = clone(som).set_params(epochs=0, n_clusters=None).fit(rows)
    profiles = rows.data.set_axis(as_text(rows.row_info.index))
    return simplesom_files(profiles, places, start.weights_, som.weights_, som.convergence_)
