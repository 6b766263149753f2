"""Copy each FASTA record to the file of its bin."""

from dataclasses import replace
from functools import partial

from somics.io.genomes import write_bins
from somics.results.findings import Findings
from somics.workflows.inputs import Data, are_sequences
from somics.workflows.running import paths_in


def require_sequences(data: Data) -> None:
    """Refuse input from which `with_sequences` could copy nothing."""
    if not are_sequences(data):
        raise ValueError("`bins` copies sequences, so the input must be FASTA files")


def with_sequences(findings: Findings, data: Data) -> Findings:
    """Add the folder of bins, which is written when the result is saved."""
    if "bins" not in findings.tables:
        raise ValueError("`bins` needs a model that makes clusters")
    write = partial(write_bins, paths_in(data), findings.tables["bins"])
    return replace(findings, files={**findings.files, "bins": write})
