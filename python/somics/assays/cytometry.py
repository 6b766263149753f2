"""Flow and mass cytometry, from FCS files or from a table that was exported as text."""

import re
from typing import Any

import numpy as np
import pandas as pd

from somics._text import listing
from somics.assays.base import Assay, Plan, Proposal, Request
from somics.assays.cofactors import MASS_COFACTOR, choose_cofactors
from somics.assays.populations import population_settings
from somics.data import Table
from somics.io.channels import describe_headings, is_mass
from somics.steps import Arcsinh

_SCATTER = re.compile(
    r"(?<![A-Za-z])([FS])SC(?![A-Za-z\d]|_\d)|^([FS])S[-. ](?:[AHW]|Lin|Log|INT)\b"
    r"|(?i:^([fs])\w+ scatter)"
)
_DYE = re.compile(
    r"(?<![A-Za-z])(FITC|PE|APC|PerCP|(PE|APC)?Cy\d|(BV|BB|BUV|AF)\d{3}|Alexa|Pacific|FL\d)(?![a-z])"
)
_ANTIGEN = re.compile(r"(?<![A-Za-z\d])CD\d")
# More columns than any instrument has channels, and more rows than most cohorts have people.
_MOST_CHANNELS, _FEWEST_EVENTS = 500, 1000
_SET_ASIDE = {
    "time": "time and scatter",
    "scatter": "time and scatter",
    "record": "records of the instrument or of a program",
    "duplicate": "other readings of a dye",
    "barcode": "barcodes",
    "DNA": "DNA",
    "viability": "viability",
    "bead": "beads",
    "unlabelled": "metals with no marker",
}


class Cytometry(Assay):
    """Known by scatter, metals, dyes or antigens. Markers go through arcsinh, unless they have."""

    kind = "fcs"
    keeps_other_features = True

    def recognises(self, table: Table) -> bool:
        if table.shape[1] > _MOST_CHANNELS:
            return False
        names = list(map(str, table.features))
        scatter = {m[m.lastindex or 0].upper() for m in map(_SCATTER.search, names) if m}
        dyes, antigens = (np.array([bool(p.search(n)) for n in names]) for p in (_DYE, _ANTIGEN))
        many = max(3, 0.4 * len(names))
        if len(scatter) == 2 or is_mass(names) or (dyes & antigens).sum() >= many:
            return True
        enough = (dyes | antigens).sum() >= many and len(table) >= _FEWEST_EVENTS
        return bool(enough) and not _are_samples(table)

    def unused_columns(self, table: Table) -> dict[str, list[str]]:
        unused: dict[str, list[str]] = {}
        for name, role in zip(table.features, channels_of(table)["role"], strict=True):
            if role in _SET_ASIDE:
                unused.setdefault(_SET_ASIDE[role], []).append(name)
        return unused

    def plan(self, sample: Table, request: Request) -> Plan:
        channels = channels_of(sample)
        cofactors, why = choose_cofactors(sample.array(), channels, always=False)
        return Plan(
            why, transform=None if np.isnan(cofactors).all() else _step(cofactors, channels)
        )

    def map_settings(self, table: Table) -> dict[str, Any]:
        return population_settings(table)

    def origins(self, table: Table) -> list[str]:
        return ["file"] if "file" in table.row_info else []


def channels_of(table: Table) -> pd.DataFrame:
    """Return each feature's `channel`, `marker`, `display` name and `role`."""
    read = describe_headings(list(map(str, table.features))).set_axis(table.column_info.index)
    if not {"channel", "role"} <= set(table.column_info):
        return read
    return table.column_info.fillna(read) if read.index.is_unique else table.column_info


def arcsinh(sample: Table, cofactor: float | None) -> Proposal:
    """Propose the arcsinh that the user asks for, whatever the scale seems to be."""
    if cofactor is None and sample.kind == Cytometry.kind:
        channels = channels_of(sample)
        return _step(choose_cofactors(sample.array(), channels, always=True).values, channels)
    if cofactor is None:
        top = np.nanquantile(sample.array(), 0.995, method="lower")
        cofactor = MASS_COFACTOR if top <= 10_000 else 150.0
    return Proposal("arcsinh", Arcsinh(cofactor), f"arcsinh(x / {cofactor:g})")


def _step(cofactors: np.ndarray, channels: pd.DataFrame) -> Proposal:
    if (cofactors == cofactors[0]).all():
        return Proposal("arcsinh", Arcsinh(float(cofactors[0])), f"arcsinh(x / {cofactors[0]:g})")
    each = [None if np.isnan(cofactor) else float(cofactor) for cofactor in cofactors]
    named = [f"{name} {c:g}" for name, c in zip(channels["display"], each, strict=True) if c]
    return Proposal("arcsinh", Arcsinh(each), f"arcsinh(x / c), with c for {listing(named, 60)}")


def _are_samples(table: Table) -> bool:
    """Sorted cells are named after antigens too, but samples rank their genes much alike."""
    rows = table.take(np.linspace(0, len(table) - 1, _FEWEST_EVENTS).astype(np.intp))
    likeness = pd.DataFrame(rows.array()).corr("spearman").fillna(0).to_numpy()
    return bool(np.median(likeness[np.triu_indices_from(likeness, 1)]) > 0.5)
