"""Read counts, whose samples differ in depth."""

import numpy as np

from somics.assays.base import Assay, Plan, Proposal, Request
from somics.assays.expression import compares_expression_samples
from somics.data import Table
from somics.steps import LibrarySize, Log2


class Counts(Assay):
    """Scaled to one library size, and logged."""

    kind = "counts"

    def plan(self, sample: Table, request: Request) -> Plan:
        if sample.samples is None:
            raise ValueError(
                "counts are scaled per sample, so say where the samples are: `samples=rows` or "
                "`samples=columns`"
            )
        if (smallest := np.nanmin(sample.array())) < 0:
            raise ValueError(f"counts cannot be negative, and the table holds {smallest:g}")
        what = f"scale each {sample.samples[:-1]} to the median library size"
        log = Proposal("log2", Log2(floor=0.0, offset=1.0), "log2(x + 1)")
        return Plan(
            "read counts",
            first=[Proposal("library_size", LibrarySize(sample.samples), what)],
            transform=log,
            log=log,
            metric="correlation"
            if compares_expression_samples(sample, request.purpose)
            else "euclidean",
        )
