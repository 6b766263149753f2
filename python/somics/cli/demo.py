"""`somics demo`: a map of a table that comes with scikit-learn."""

from pathlib import Path

import click

from somics.cli import options


@click.command("demo")
@options.output(default="somics-demo")
@options.threads
def command(output: Path, threads: int | None) -> None:
    """Map 569 breast tumours, to see what a result looks like.

    The table is the Wisconsin diagnostic set of Wolberg, Street and Mangasarian, as scikit-learn
    ships it. The map never sees the diagnoses.
    """
    import pandas as pd
    from sklearn.datasets import load_breast_cancer

    from somics.cli import inputs, mapping, results
    from somics.data.table import Table
    from somics.io.result import REPORT
    from somics.som.batch import BatchSOM

    results.check_output(output)
    source = load_breast_cancer()
    ids = pd.Index([f"tumour_{number + 1}" for number in range(len(source.data))], name="id")
    X = pd.DataFrame(source.data, index=ids, columns=source.feature_names.tolist())
    known = pd.DataFrame({"diagnosis": source.target_names[source.target]}, index=ids)
    table = Table(X, known, pd.DataFrame(index=X.columns))
    data = inputs.Input("breast_cancer.tsv", table, known["diagnosis"])
    data.announce()

    som = BatchSOM(n_clusters=2, n_jobs=threads)
    mapping.run(data, inputs.choose_steps(data), som, output, files={data.name: known.join(X)})
    click.echo(f"Open {output / REPORT} in a browser. The same from the table:")
    click.echo(f"  somics map {output / data.name} --labels diagnosis -k 2 -o my-map")
