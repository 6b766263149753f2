"""`somics predict`: apply a saved model to a table."""

from pathlib import Path
from typing import Any

import click

from somics.cli import options


@click.command("predict")
@click.argument("model_path", metavar="MODEL", type=click.Path(exists=True, path_type=Path))
@options.bundle("source", *options.TABLE)
@options.output()
@click.option(
    "--window",
    metavar="BASES",
    type=click.IntRange(0),
    help="For FASTA: the length of a window; 0 takes each record whole.  [default: the model's]",
)
@options.bins
@options.threads
def command(
    model_path: Path,
    source: dict[str, Any],
    output: Path,
    window: int | None,
    bins: bool,
    threads: int | None,
) -> None:
    """Apply a saved model, with its preprocessing, to new rows.

    MODEL is a model.somics file, or the folder that holds one. Columns are matched by name.
    """
    from sklearn.pipeline import Pipeline

    from somics.cli import assign, inputs, results
    from somics.io.result import MODEL
    from somics.preprocessing import preprocess
    from somics.results.model_file import load

    model_path = model_path / MODEL if model_path.is_dir() else model_path
    results.check_output(output, model_path)
    bin_sources = assign.bin_sources(source["paths"], bins)
    model = load(model_path)
    if not hasattr(model, "predict"):
        raise ValueError(f"{model_path} holds a transformer, which predicts nothing")
    results.set_threads(model, threads)

    reading = dict(getattr(model, "reading_", {}))
    if window is not None:
        reading |= {"window": window or None, "step": None}
    data = inputs.read_for_model(model, **source, **reading, n_jobs=threads)
    pipeline = model if isinstance(model, Pipeline) else Pipeline([("model", model)])
    steps = ", ".join(name for name, _ in pipeline.steps[:-1]) or "none"
    click.echo(f"Preprocessing: {steps} (as stored in the model)")
    with inputs.blaming(data.name):
        # A model that knows no names takes the columns in their order.
        X = data.X if hasattr(model, "feature_names_in_") else data.X.to_numpy()
        assignments, quality = assign.by_any(*preprocess(model, X), data.labels)
    results.print_quality(quality)
    files = {}
    if "cluster" in assignments:
        files = assign.by_source(data, assignments["cluster"], bin_sources)
    results.write_result(output, data, pipeline, assignments, quality, files=files, fitted=False)
