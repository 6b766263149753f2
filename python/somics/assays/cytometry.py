"""Flow and mass cytometry, from FCS files or from a table that was exported as text."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from somics.assays.base import Assay, Plan, Proposal, Request
from somics.data import Table
from somics.io.channels import NO_STAIN, describe_headings
from somics.steps import Arcsinh

_SCATTER = re.compile(r"(FSC|SSC)\b")
_METAL_TAG = re.compile(r"[A-Z][a-z]?\d{2,3}\)?D[id]\b|\b\d{2,3}[A-Z][a-z]_")  # Nd142Di, 142Nd_CD19


class Cytometry(Assay):
    """Known by forward and side scatter, or by metal tags. Markers go through arcsinh."""

    kind = "fcs"
    keeps_other_features = True

    def recognises(self, table: Table) -> bool:
        scatter = {name[:3] for name in table.features if _SCATTER.match(name)}
        return len(scatter) == 2 or _is_mass(table.features)

    def unused_columns(self, table: Table) -> dict[str, list[str]]:
        roles = describe_headings(table.features)["role"]
        return {"time and scatter": table.column_info.index[roles.isin(NO_STAIN)].tolist()}

    def plan(self, sample: Table, request: Request) -> Plan:
        return Plan("cytometry channels", transform=arcsinh(sample, None))

    def origins(self, table: Table) -> list[str]:
        return ["file"] if "file" in table.row_info else []

    def summaries(self, rows: pd.DataFrame, count: int) -> dict[str, pd.DataFrame]:
        files = rows.get("file", pd.Series("all", rows.index, "category"))
        return {"abundance": _abundance(files, rows["cluster"].to_numpy(), count)}


def arcsinh(sample: Table, cofactor: float | None) -> Proposal:
    """Propose arcsinh: by default over 150 for an 18-bit flow cytometer, and otherwise over 5."""
    if cofactor is None:
        low = _is_mass(sample.features) or np.nanmax(sample.array()) <= 10_000
        cofactor = 5.0 if low else 150.0
    return Proposal("arcsinh", Arcsinh(cofactor), f"arcsinh(x / {cofactor:g})")


def _abundance(files: "pd.Series[str]", clusters: np.ndarray, count: int) -> pd.DataFrame:
    """Return the share of each file's events (rows) in each cluster (columns), empty ones too."""
    codes, names = pd.factorize(files)
    counts = np.bincount(codes * (count + 1) + clusters + 1, minlength=len(names) * (count + 1))
    shares = pd.DataFrame(
        counts.reshape(len(names), -1) / np.bincount(codes)[:, None],
        pd.Index(list(names), name="file"),
        pd.RangeIndex(-1, count, name="cluster"),
    )
    return shares if (clusters < 0).any() else shares.iloc[:, 1:]


def _is_mass(names: Collection[str]) -> bool:
    return 2 * sum(1 for name in names if _METAL_TAG.search(name)) > len(names)
