"""Find the gene behind each row of a result, whose ids may be probes."""

import warnings
from pathlib import Path
from typing import Any

import pandas as pd

from somics.enrich import GeneSets, best_identifiers
from somics.errors import InputError
from somics.io import result
from somics.io.annotations import some
from somics.io.labels import read_labels
from somics.io.read import read_table

# Ids that match this well are genes, and the input need not be read again.
_ENOUGH_MATCHED = 0.1


def read_clustered_genes(
    folder: Path, sets: GeneSets, genes: str | None, table: Path | None
) -> tuple["pd.Series[Any]", "pd.Series[int]"]:
    """Return each row's gene, named after where it was found, and each row's cluster."""
    source = result.read_summary(folder).get("options", {})
    rows = result.read_assignments(folder)
    if not {"id", "cluster"} <= set(rows.columns):
        raise InputError(f"{folder} holds no clusters; use a result of somics map or cluster")
    ids, clusters = rows["id"], rows["cluster"].astype(int)
    if genes is not None and Path(genes).is_file():
        return read_labels(genes, ids).rename(Path(genes).name), clusters
    if genes == "id" or (not genes and not table and ids.map(sets.knows).mean() > _ENOUGH_MATCHED):
        return ids, clusters

    table = table or next(
        (path for path in map(Path, source.get("paths", ())) if path.is_file()), None
    )
    columns = ids.to_frame()
    if table is not None:
        columns = columns.join(_annotations(table, source, ids).rename(columns={"id": "id (2)"}))
    where = f"{table} has {some(columns)}" if table else "name the result's input with --table"
    if genes is not None and genes not in columns:
        raise InputError(f"--genes {genes} is no file and no annotation; {where}")
    names = columns[genes or best_identifiers(columns, sets)]
    if not any(map(sets.knows, names.dropna())):
        raise InputError(
            f"{folder}: none of the identifiers ({some(names.dropna())}) is in the gene sets "
            f"({some(next(iter(sets.values())))}). If they are probes, give their genes with "
            "--genes or --table; if they are samples, cluster the genes instead"
        )
    return names, clusters


def _annotations(path: Path, source: dict[str, Any], ids: "pd.Series[str]") -> pd.DataFrame:
    """The table's annotations of these ids, in their order."""
    aside = [name for name in (*source.get("ignore", ()), source.get("labels")) if name]
    with warnings.catch_warnings(action="ignore"):  # they were shown when the result was made
        table = read_table(path, annotations=aside, sheet=source.get("sheet"))
    info = table.column_info if source.get("transpose") else table.row_info
    if info.index.tolist() != ids.tolist():
        info = info[~info.index.duplicated()].reindex(ids)
    return info.reset_index(drop=True)
