"""The work of `somics map` and `somics demo`."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import click
import numpy as np

from somics.cli import assign, inputs, results
from somics.cli.progress import progress_bar
from somics.io.model import load
from somics.io.output import Content
from somics.io.simplesom import simplesom_files
from somics.preprocessing import Preprocessing, final_step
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
    simplesom: bool = False,
    bin_sources: Sequence[Path] = (),
    files: Mapping[str, Content] | None = None,
) -> None:
    """Fit the steps and the map, and write the result."""
    with inputs.blaming(data.name), progress_bar("Training", "epoch") as progress:
        X = choice.fit_transform(data.X)
        som.fit(X, progress=progress)
    rows, columns = som.lattice.rows, som.lattice.columns
    clusters = f" in {som.n_clusters:,} clusters" if som.n_clusters else ""
    click.echo(f"Map: {rows} x {columns} nodes{clusters}, {np.count_nonzero(som.hits_):,} in use")

    assignments, quality = assign.to_nodes(som, X, data.labels)
    results.print_quality(quality)
    files = {**(files or {}), **assign.by_source(data, assignments["cluster"], bin_sources)}
    if simplesom:
        files |= simplesom_files(som, X)
    details = {"map": {"rows": rows, "columns": columns}}
    model = choice.pipeline(som)
    results.write_result(output, data, model, assignments, quality, files=files, details=details)
