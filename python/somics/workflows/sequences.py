"""Copy each FASTA record to the file of its bin."""

from dataclasses import replace
from functools import partial

from somics.io.genomes import record_lengths, write_bins
from somics.results.findings import Findings
from somics.workflows.inputs import Data, are_sequences
from somics.workflows.running import paths_in


def require_sequences(data: Data, *, grouped: bool = True) -> None:
    """Refuse input of which `with_sequences` could copy nothing, or a file for each node."""
    if not are_sequences(data):
        raise ValueError("`bins` copies sequences, so the input must be FASTA files")
    if not grouped:
        raise ValueError(
            "`bins` needs `k`. To find the genomes of an assembly, and their number, use somics bin"
        )


def with_sequences(findings: Findings, data: Data) -> Findings:
    """List every record in the table of bins, and add their folder, which is written on saving."""
    if "bins" not in findings.tables:
        raise ValueError("`bins` needs a model that makes clusters")
    records = record_lengths(paths_in(data))[["file", "record"]]
    bins = records.merge(findings.tables["bins"], how="left", on=["file", "record"])
    bins = bins.fillna({"bin": -1, "windows": 0}).astype({"bin": int, "windows": int})
    files = {**findings.files, "bins": partial(write_bins, paths_in(data), bins)}
    return replace(findings, tables={**findings.tables, "bins": bins}, files=files)
