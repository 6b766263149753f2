"""What a map of signatures gains: foreign windows, and the genomes by which it names new ones."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from somics._text import count_of, log
from somics.assays.signatures import kmer_options
from somics.binning.references import UNKNOWN, fit_references, foreignness, name_rows
from somics.data import Table
from somics.io.genomes import PLACE, record_lengths
from somics.io.kmers import WINDOW
from somics.results.findings import Findings
from somics.workflows.inputs import Data, are_sequences
from somics.workflows.running import paths_in


def with_genomes(findings: Findings, table: Table, data: Data, cut: Mapping[str, Any]) -> Findings:
    """Score the windows of a table that was just mapped, and keep its known classes in the model.

    `cut` holds the arguments of `kmer_profiles`. Any other kind of table changes nothing.
    """
    if table.kind != "kmers" or not kmer_options(table.features):
        return findings
    if table.labels is not None:
        length = float(np.median(_lengths(table, data, cut.get("window", WINDOW))))
        if references := fit_references(table.values, table.labels, length):
            vars(findings.model)["references_"] = references
    places = table.row_info.filter(PLACE).reset_index(drop=True)
    if list(places) != PLACE or not places.duplicated(["file", "record"]).any():
        return findings
    scores = foreignness(table.array(), places).round(3)
    return replace(
        findings,
        tables={**findings.tables, "foreignness": places.assign(foreignness=scores)},
        annotations=findings.annotations.assign(foreignness=scores),
    )


def with_names(findings: Findings, table: Table, data: Data, cut: Mapping[str, Any]) -> Findings:
    """Add each row's `genome`, if the model has references. The unknown ones are `outside`."""
    if (references := vars(findings.model).get("references_")) is None:
        return findings
    lengths = _lengths(table, data, cut.get("window", references["length"]))
    names = name_rows(references, table.array(), lengths)
    unknown = names == UNKNOWN
    found = count_of(len(pd.unique(names[~unknown])), "genome")
    log.info(f"Named {(~unknown).sum():,} of {count_of(len(names), 'window')}, from {found}")
    return replace(
        findings,
        assignments=findings.assignments.assign(outside=unknown, genome=names),
        quality={**findings.quality, "outside": int(unknown.sum())},
    )


def _lengths(table: Table, data: Data, window: float | None) -> np.ndarray:
    """Return the bases behind each row: a window, or a whole record."""
    if window or not are_sequences(data):
        return np.full(len(table), window or WINDOW)
    rows = table.row_info[["file", "record"]].merge(record_lengths(paths_in(data)), how="left")
    return rows["length"].to_numpy()
