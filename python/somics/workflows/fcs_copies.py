"""Copies of the FCS files in a result, with a channel for each event's cluster and node."""

from dataclasses import replace
from pathlib import Path

from somics.io.fcs import is_fcs
from somics.io.fcs_writer import fcs_copies
from somics.results.examine import winners_of
from somics.results.findings import Findings, Found
from somics.som.base import BaseSOM
from somics.steps.pipeline import final_step
from somics.workflows.inputs import Data
from somics.workflows.running import paths_in


def require_fcs(data: Data) -> None:
    """Refuse input of which `with_fcs` could make no copies."""
    if not (paths := paths_in(data)) or not all(map(is_fcs, paths)):
        raise ValueError("`write_fcs` copies FCS files, so the input must be such files")


def with_fcs(findings: Found, data: Data) -> Found:
    """Add the copies, which are written when the result is saved."""
    if "cluster" not in findings.assignments or findings.model is None:
        raise ValueError("`write_fcs` needs a model that makes clusters")
    channels = {"somics_cluster": findings.assignments["cluster"].to_numpy()}
    if isinstance(som := final_step(findings.model), BaseSOM):
        channels["somics_node"] = winners_of(findings.assignments, som.lattice.columns)
    copies = fcs_copies(paths_in(data), channels)
    kept = {**findings.kept, "fcs_copies": list(copies)}  # in the order of the events
    return replace(findings, files={**findings.files, **copies}, kept=kept)


def with_fcs_again(findings: Found, before: Findings) -> Found:
    """Make the copies of an earlier result anew: from themselves, if they have been written."""
    earlier = [before.files.get(name) for name in before.kept["fcs_copies"]]
    if None in earlier:  # some have been deleted
        return findings
    written = [path for path in earlier if isinstance(path, Path)]
    return with_fcs(findings, written or before.summary["options"]["paths"])
