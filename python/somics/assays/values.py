"""Tables whose format does not say what they measure."""

import numpy as np

from somics.assays.base import Assay, Plan, Proposal, Request
from somics.assays.diagnose import MANY, could_be_counts, diagnose, quantiles
from somics.data import Table
from somics.steps import Log2


class OtherValues(Assay):
    """Raw intensities are logged, and mixed units z-scored."""

    kind = "values"

    def recognises(self, table: Table) -> bool:
        return True

    def plan(self, sample: Table, request: Request) -> Plan:
        values = sample.array().astype(np.float64)
        found = diagnose(values)
        expression = found.values in ("intensities", "one scale")
        of_samples = expression and compares_expression_samples(sample, request.purpose)
        log = transform = None
        if found.values == "intensities":
            log = transform = Proposal("log2", Log2(1.0), "log2 after a floor at 1")
        if log and of_samples:
            # A plain logarithm magnifies the background noise of the dim genes, which are most.
            offset = float(quantiles(values[values > 0], [0.9])[0])
            what = f"log2(x + {offset:g}), the 90th percentile"
            transform = Proposal("log2", Log2(0.0, offset), what)
        advice = "These are whole numbers. If they are read counts, add `counts` and `samples`."
        return Plan(
            found.evidence,
            transform=transform,
            log=log,
            scale=found.values.removeprefix("mixed ") if "mixed" in found.values else "none",
            metric="correlation" if of_samples else "euclidean",
            advice=advice if could_be_counts(values) else None,
        )


def compares_expression_samples(table: Table, purpose: str) -> bool:
    """Say whether the rows are to be clustered, and are samples over many genes."""
    rows, features = table.shape
    in_rows = table.samples == "rows" if table.samples else features > rows
    return purpose == "cluster" and features >= MANY and in_rows
