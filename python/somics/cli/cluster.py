"""`somics cluster`: SOMGCL clusters of samples or genes."""

import re
from pathlib import Path
from typing import Any

import click

from somics.cli import options

_MOST_COUNTS = 100


def _parse_counts(_: click.Context, __: click.Parameter, text: str) -> list[int]:
    if not (match := re.fullmatch(r"\s*(\d+)\s*(?:[-\u2013:]\s*(\d+)\s*)?", text)):
        raise click.BadParameter(f"{text!r} is not a number of clusters, nor a range such as 2-8")
    first, last = int(match[1]), int(match[2] or match[1])
    if not 2 <= first <= last < first + _MOST_COUNTS:
        raise click.BadParameter(
            f"{text!r} must be 2 or more, or a rising range of at most {_MOST_COUNTS} such counts"
        )
    return list(range(first, last + 1))


@click.command("cluster")
@options.source
@click.option(
    "-k",
    "--clusters",
    metavar="N|N-M",
    required=True,
    callback=_parse_counts,
    help="The number of clusters. A range compares counts, and keeps the most stable.",
)
@options.output()
@click.option(
    "--metric",
    type=click.Choice(["euclidean", "cosine", "correlation"]),
    help="[default: correlation for samples of an expression table, else euclidean]",
)
@click.option("--starts", metavar="N", type=click.IntRange(1), default=10, help="The best is kept.")
@click.option("--epochs", metavar="N", type=click.IntRange(1), default=10, help="Passes per start.")
@click.option(
    "--resamples",
    metavar="N",
    type=click.IntRange(1),
    default=10,
    help="For a range: the resamples that measure each count's stability.",
)
@options.preprocessing
@options.seed
@options.threads
def command(
    source: dict[str, Any],
    clusters: list[int],
    output: Path,
    metric: str | None,
    starts: int,
    epochs: int,
    resamples: int,
    preprocessing: dict[str, Any],
    seed: int,
    threads: int | None,
) -> None:
    """Cluster a table's rows by granular competitive learning (SOMGCL).

    Known classes, given with --labels, only judge the clusters and never influence them.
    """
    import numpy as np
    import pandas as pd

    from somics import metrics
    from somics.cli import assign, inputs, results
    from somics.cli.progress import progress_bar
    from somics.granular import GranularSOM, compare_counts, internal_indices

    results.check_output(output)
    data = inputs.read_input(**source)
    choice = inputs.choose_steps(data, "cluster", **preprocessing)
    som = GranularSOM(
        clusters[0],
        metric=metric or choice.metric,
        n_init=starts,
        epochs=epochs,
        random_state=seed,
        n_jobs=threads,
    )
    tables = {}
    with inputs.blaming(data.name):
        X = choice.fit_transform(data.X)
        if len(clusters) == 1:
            som.fit(X)
        else:
            with progress_bar("Comparing", "count") as progress:
                found = compare_counts(som, X, clusters, resamples=resamples, progress=progress)
            som, tables["counts"] = found.models[found.best], found.table
            if data.labels is not None:
                agreement = [
                    metrics.adjusted_rand(data.labels, m.labels_) for m in found.models.values()
                ]
                found.table["adjusted_rand"] = agreement
            click.echo(
                found.table.reset_index().to_string(index=False, float_format="{:.3f}".format)
            )
        assignments, quality = assign.to_clusters(som, X, data.labels)
        quality = internal_indices(som, X) | quality

    sizes = [f"{size:,}" for size in np.bincount(som.labels_[som.labels_ >= 0])]
    click.echo(
        f"Clusters: {len(sizes)} by the {som.metric} metric, of {inputs.listing(sizes, 12)} rows"
    )
    if data.labels is not None:
        tables["confusion"] = metrics.matched_confusion(data.labels, som.labels_)
        click.echo(tables["confusion"].to_string(max_rows=20, max_cols=20))
    results.print_quality(quality)
    centers = pd.DataFrame(som.cluster_centers_.T, pd.Index(som.feature_names_in_, name="feature"))
    files = {"centers.tsv": centers, "markers.tsv": som.markers()}
    results.write_result(
        output,
        data,
        choice.pipeline(som),
        assignments,
        quality,
        tables=tables,
        files={**files, **assign.by_source(data, som.labels_, ())},
        details={"clusters": {"count": som.n_clusters, "metric": som.metric}},
    )
