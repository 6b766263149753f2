"""Place the rows of a table that is too large to hold, a block at a time."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from somics.cli import assign
from somics.cli.inputs import Input
from somics.cli.progress import progress_bar
from somics.data import Blocks
from somics.io.fcs import cluster_abundance
from somics.io.large import LargeTable
from somics.io.output import Content, write_table
from somics.som.batch import BatchSOM


def to_nodes(
    data: Input, table: LargeTable, som: BatchSOM, X: Blocks
) -> tuple[Content, dict[str, Any], dict[str, Content]]:
    """Return a writer of assignments.tsv, the map's quality, and the tables per source file."""
    labels = None if data.labels is None else table.categories(str(data.labels.name))
    winners = som.labels_ if som.n_clusters is None or labels is None else som.winners(X)
    quality = assign.map_quality(som, X, winners, som.labels_, labels)
    files = table.categories("file") if data.has_files else None

    def write(path: Path) -> None:
        with progress_bar("Writing", "block") as progress:
            for done, (rows, part) in enumerate(zip(table.stored.parts, X.parts, strict=True)):
                block = replace(
                    X, parts=[part], sizes=[len(rows)], shape=(len(rows), X.shape[1]), on_dask=False
                )
                columns = pd.DataFrame(assign.node_columns(som, *som.match(block)))
                if files is not None:
                    columns["file"] = files.iloc[rows.start : rows.stop].to_numpy()
                write_table(columns.set_axis(table.ids(rows).rename("id")), path, append=done > 0)
                progress(done + 1, len(X.parts))

    by_source = {} if files is None else {"abundance.tsv": cluster_abundance(files, som.labels_)}
    return write, quality, dict(by_source)
