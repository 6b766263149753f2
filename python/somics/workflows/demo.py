"""A map of a table that comes with scikit-learn."""

from dataclasses import replace

import pandas as pd
from sklearn.datasets import load_breast_cancer

from somics.data import Table
from somics.io.files import PathLike
from somics.workflows.mapping import map_table
from somics.workflows.result import Result

TABLE = "breast_cancer.tsv"


def demo(output: PathLike, threads: int | None = None) -> Result:
    """Map the Wisconsin breast tumours, and save the result with the table in it."""
    source = load_breast_cancer()
    ids = pd.Index([f"tumour_{number + 1}" for number in range(len(source.data))], name="id")
    known = pd.DataFrame({"diagnosis": source.target_names[source.target]}, index=ids)
    table = Table(source.data, known, pd.DataFrame(index=source.feature_names.tolist()), name=TABLE)
    result = map_table(table, labels="diagnosis", k=2, threads=threads)
    result = replace(result, files={TABLE: known.join(table.data)})
    result.save(output)
    return result
