"""The work of `somics map` and `somics demo`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import click
import numpy as np

from somics.cli import assign, inputs, large, results
from somics.cli.progress import progress_bar
from somics.cli.scheduler import on_cluster
from somics.io.checkpoint import FileCheckpoint
from somics.io.output import Content
from somics.io.simplesom import simplesom_files
from somics.preprocessing import Preprocessing, final_step
from somics.results.model_file import load
from somics.som.batch import BatchSOM


def initial_weights(init: str) -> str | np.ndarray:
    """Resolve `--init`."""
    if init in ("pca", "random"):
        return init
    weights = getattr(final_step(load(init)), "weights_", None) if Path(init).is_file() else None
    if not isinstance(weights, np.ndarray):
        raise ValueError(f"--init must be pca, random or a saved map; got {init!r}")
    return weights


def run(
    data: inputs.Input,
    choice: Preprocessing,
    som: BatchSOM,
    output: Path,
    *,
    cluster: bool = False,
    simplesom: bool = False,
    bin_sources: Sequence[Path] = (),
    files: Mapping[str, Content] | None = None,
) -> None:
    """Fit the steps and the map, and write the result."""
    checkpoint = FileCheckpoint(output, on_resume=lambda n: click.echo(f"Resuming after epoch {n}"))
    X: Any = data.large.blocks(list(data.X.columns)) if data.large else data.X
    with inputs.blaming(data.name), progress_bar("Training", "epoch") as progress:
        X = choice.fit_transform(on_cluster(X) if cluster and data.large else X)
        som.fit(on_cluster(X) if cluster else X, progress=progress, checkpoint=checkpoint)
    rows, columns = som.lattice.rows, som.lattice.columns
    clusters = f" in {som.n_clusters:,} clusters" if som.n_clusters else ""
    click.echo(f"Map: {rows} x {columns} nodes{clusters}, {np.count_nonzero(som.hits_):,} in use")

    assignments: Mapping[str, Any] | Content
    if data.large:
        assignments, quality, by_source = large.to_nodes(data, data.large, som, X)
    else:
        assignments, quality = assign.to_nodes(som, X, data.labels)
        by_source = assign.by_source(data, som.labels_, bin_sources)
    results.print_quality(quality)
    files = {**(files or {}), **by_source, **(simplesom_files(som, X) if simplesom else {})}
    details = {"map": {"rows": rows, "columns": columns}}
    model = choice.pipeline(som)
    results.write_result(output, data, model, assignments, quality, files=files, details=details)
    checkpoint.discard()
