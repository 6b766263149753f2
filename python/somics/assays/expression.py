"""Abundances of many genes, proteins or metabolites in some samples, other than read counts."""

import numpy as np

from somics.assays.base import Assay, Plan, Proposal, Request
from somics.assays.diagnose import MANY, quantiles
from somics.data import Table
from somics.steps import Log2


class Intensities(Assay):
    """Unlogged abundances: array and mass-spectrometry intensities, TPM and the like."""

    kind = "intensities"

    def plan(self, sample: Table, request: Request) -> Plan:
        log = Proposal("log2", Log2(1.0), "log2 after a floor at 1")
        if not compares_expression_samples(sample, request.purpose):
            return Plan("raw intensities", transform=log, log=log)
        values = sample.array().astype(np.float64)
        offset = float(quantiles(values[values > 0], [0.9])[0])
        what = f"log2(x + {offset:g}), the 90th percentile"
        damped = Proposal("log2", Log2(0.0, offset), what)
        return Plan("raw intensities", transform=damped, log=log, metric="correlation")


class LogValues(Assay):
    """Logged abundances, or log ratios."""

    kind = "log_values"

    def plan(self, sample: Table, request: Request) -> Plan:
        of_samples = compares_expression_samples(sample, request.purpose)
        return Plan("logged values", metric="correlation" if of_samples else "euclidean")


def compares_expression_samples(table: Table, purpose: str) -> bool:
    """Say whether the rows are to be clustered, and are samples over many genes."""
    rows, features = table.shape
    in_rows = table.samples == "rows" if table.samples else features > rows
    return purpose == "cluster" and features >= MANY and in_rows
