"""Lay a table's rows out on a self-organizing map."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from somics._text import count_of, log
from somics.assays import ASSAYS, Overrides
from somics.assays.expression import Expression
from somics.io.checkpoint import FileCheckpoint
from somics.io.files import PathLike
from somics.io.kmers import WINDOW
from somics.results.expression import By
from somics.results.findings import Findings
from somics.som.batch import BatchSOM
from somics.som.start import Shape
from somics.steps.pipeline import fit_steps
from somics.workflows.counting import count_clusters
from somics.workflows.fcs_copies import require_fcs, with_fcs
from somics.workflows.fitting import choose, log_quality, sum_up
from somics.workflows.genes import check_by, with_portraits
from somics.workflows.genomes import with_genomes
from somics.workflows.inputs import (
    Data,
    Reading,
    are_sequences,
    file_name,
    load_table,
    signature_options,
)
from somics.workflows.map_fitting import (
    assay_settings,
    check_lattice,
    fit_map,
    load_start,
    weights_for,
)
from somics.workflows.models import Model
from somics.workflows.regrouping import Count, counts_in, with_count
from somics.workflows.running import naming, options_for, workflow
from somics.workflows.samples import with_sample_tables
from somics.workflows.scheduler import connected, on_dask
from somics.workflows.sequences import require_sequences, with_sequences
from somics.workflows.simplesom import files_of, only_as_asked


@workflow("map", Reading, Overrides)
def map_table(
    data: Data,
    *,
    k: Count | None = None,
    grouping: str | None = None,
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
    subsample: bool = True,
    by: By = None,
    simplesom: bool = False,
    kmer: int | None = None,
    window: int | None = None,
    step: int | None = None,
    canonical: bool | None = None,
    bins: bool = False,
    write_fcs: bool = False,
    scheduler: str | None = None,
    seed: int = 0,
    threads: int | None = None,
    output: PathLike | None = None,
    **options: Any,
) -> Findings:
    """Lay a table's rows out on a self-organizing map, as `somics map` does.

    `shape`, `epochs`, `topology`, `toroidal`, `metric`, `neighborhood`, `radius`, `final_radius`
    and `learning_rate` are as in `BatchSOM`. For None, the assay or else `BatchSOM` has the
    default. For FASTA files, `kmer`, `window`, `step` and `canonical` are as in `kmer_profiles`.

    Parameters
    ----------
    data : path, paths, DataFrame, array, sparse matrix, AnnData, Dask collection or Table
        Of shape (rows, features), unless `transpose` is set.
    k : int, range or "auto", optional
        Group the nodes into this many clusters. By default each node is one. Of a range, or of 1
        to 40 for "auto", the most are taken at which a valley parts the last split. For an
        expression table the count is chosen as in `cluster_table`.
    grouping : "connected" or "density", optional
        By default "density" for cytometry. With it, rare and distinct rows also get nodes.
    init : "pca", "random", a saved map, a Result, a fitted map or an array, default "pca"
        The initial weights. A map's features are matched by name.
    subsample : bool, default True
        Let a large table's epochs learn from a sample of its rows.
    by : str or list of str, optional
        For genes: the columns of the sample sheet that group the samples, for portraits, spots
        and profiles. By default those that the sheet leaves in no doubt.
    simplesom : bool, default False
        Use the paper's rule and no preprocessing, and add SimpleSOM's four files.
    bins : bool, default False
        For FASTA files: add a folder with the records of each cluster.
    write_fcs : bool, default False
        For FCS files: add copies with the channels somics_cluster and somics_node.
    scheduler : str, optional
        The address of a Dask cluster to train on.
    seed : int, default 0
        The seed of random draws.
    threads : int, optional
        By default all. The result is the same for any number.
    output : path, optional
        Save the result in this folder. A fit that was stopped then goes on when it is run again.
    **options
        How to take the input: `sheet`, `layer`, `spillover`, `transpose`, `labels`, `metadata`,
        `features`, `ignore`, `keep`, `missing` and `missing_above` (see `Reading`). How to prepare
        it: `counts`, `samples`, `transform`, `cofactor`, `batch`, `average`, `top` and `scale`
        (see `Overrides`).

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
        neighborhood, overrides = neighborhood or "square", only_as_asked(overrides)
    if neighborhood == "square" and final_radius is not None:
        raise ValueError("`final_radius` is the Gaussian's; the square neighbourhood ends at 0")
    if bins:
        require_sequences(data, grouped=k is not None)
    if write_fcs:
        require_fcs(data)
    start, counts = load_start(init), [] if k is None else counts_in(k)
    given = {
        "shape": shape,
        "grouping": grouping,
        "metric": metric,
        "neighborhood": neighborhood,
        "radius": radius,
        "final_radius": final_radius,
        "learning_rate": learning_rate,
    }
    som = BatchSOM(
        epochs=epochs,
        subsample=subsample,
        topology=topology,
        toroidal=toroidal,
        random_state=seed,
    )
    check_lattice(start, som)
    checkpoint = None if output is None else FileCheckpoint(Path(output), on_resume=_log_resuming)

    with connected(scheduler):
        table = load_table(data, reading, signature, annotations=overrides.annotations)
        with naming(file_name(data)):
            choice = choose(table, "map", overrides, reading.transpose)
            rows = fit_steps(choice.steps, on_dask(table) if scheduler else table)
            check_by(rows, by)
            choices, tables = [*choice.reasons], {}
            if len(counts) > 1 and isinstance(ASSAYS[choice.kind], Expression):
                allowed = None if isinstance(k, str) else counts
                found, said = count_clusters(
                    choice, table, rows, allowed, metric=metric or "euclidean", seed=seed
                )
                counts, choices, tables = [found.best], choices + said, {"counts": found.table}
            settings = {} if simplesom else assay_settings(choice, rows, start, counts)
            settings |= {name: value for name, value in given.items() if value is not None}
            som.set_params(
                **settings, n_clusters=min(counts, default=None), init=weights_for(start, rows)
            )
            choices += fit_map(som, rows, checkpoint)
            assignment = som.assign(rows)
            model, lattice = choice.pipeline(som), som.lattice
            size = {"rows": lattice.rows, "columns": lattice.columns}
            findings = sum_up(model, table, rows, assignment, choices=choices, map=size)
            findings = replace(findings, tables={**findings.tables, **tables})
            if simplesom:
                findings = replace(findings, files=files_of(som, rows, assignment))
    findings = with_genomes(findings, table, data, signature)
    if are_sequences(data):
        model.reading_ = {"window": WINDOW, **signature}  # for `predict` to cut the same
    clusters = f" in {count_of(counts[0], 'cluster')}" if len(counts) == 1 else ""
    used = np.count_nonzero(som.hits_)
    log.info(f"Map: {lattice.rows} x {lattice.columns} nodes{clusters}, {used:,} in use")
    if len(counts) > 1:
        findings = with_count(findings, som, counts)
    if counts and choice.logged is not None:
        findings = with_sample_tables(findings, choice, table)
    if choice.genes_in_rows and not simplesom:
        findings = with_portraits(findings, table, rows, by, overrides)
    log_quality(findings)
    if write_fcs:
        findings = with_fcs(findings, data)
    return with_sequences(findings, data) if bins else findings


def _log_resuming(epoch: int) -> None:
    log.info("Resuming after epoch %d", epoch)
