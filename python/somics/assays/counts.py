"""Read counts, of bulk samples or of single cells."""

from dataclasses import replace

import numpy as np

from somics.assays.base import Plan, Proposal, Request
from somics.assays.evidence import Evidence
from somics.assays.expression import (
    KEPT_GENES,
    OFFSET,
    Expression,
    most_variable,
    offset_log,
    size_factors,
)
from somics.data import Table
from somics.steps import ExpressedFeatures, ExpressedRows, LibrarySize, PrincipalComponents
from somics.steps.row_filters import FEW

_LOW = 10  # reads, below which a count says little
_MOST_UNIT = 10  # so that a failed library cannot flatten the others
_COMPONENTS = 50


class Counts(Expression):
    """Samples differ in depth, and low counts are mostly noise."""

    kind = "counts"

    def plan(self, sample: Table, request: Request) -> Plan:
        if sample.samples is None:
            raise ValueError(
                "counts are scaled per sample, so say where the samples are: `samples=rows` or "
                "`samples=columns`"
            )
        if not Evidence.of(sample).non_negative:
            smallest = np.nanmin(sample.array())
            raise ValueError(f"counts cannot be negative, and the table holds {smallest:g}")
        return super().plan(sample, request)

    def levelled(self, sample: Table, request: Request) -> Plan:
        log, axis = offset_log(1), str(sample.samples)
        if _are_shallow(sample):
            what = f"scale each {axis[:-1]} to the median library size"
            first = [Proposal("library_size", LibrarySize(axis), what)]
            return Plan("sparse counts, as of single cells", first, transform=log, log=log)
        first, unit = [size_factors(sample)], _shallow_read(sample)
        least = round(_LOW * unit)
        if not request.overrides.names_transform and _count_expressed(sample, least) >= FEW:
            first.append(_expressed(axis, least))
        return Plan("read counts", first, transform=offset_log(round(OFFSET * unit)), log=log)

    def between_samples(self, sample: Table, plan: Plan) -> Plan:
        if not _are_shallow(sample):
            return super().between_samples(sample, plan)
        what = f"take {_COMPONENTS} principal components"
        components = Proposal("components", PrincipalComponents(_COMPONENTS), what)
        return replace(
            plan,
            selection=most_variable(sample, KEPT_GENES[1]),
            last=components if sample.shape[1] > _COMPONENTS else None,
        )

    def expressed_genes(self, sample: Table) -> int:
        return _count_expressed(sample, _LOW)


def _count_expressed(sample: Table, least: int) -> int:
    """Count the genes that reach `least` in two samples."""
    reach = (sample.array() >= least).sum(axis=0 if sample.samples == "rows" else 1)
    return int(np.count_nonzero(reach >= 2))


def _shallow_read(sample: Table) -> float:
    """Return what one read of a shallow library counts for, once the samples are level.

    Its noise would otherwise set such a library apart. Between genes, that noise averages out.
    """
    if sample.samples == "columns":
        return 1.0
    totals = np.nansum(sample.array(), axis=1, dtype=np.float64)
    depths = np.sort(np.log(np.extract(totals > 0, totals)))
    return float(np.clip(np.exp(depths.mean() - depths[len(depths) // 10]), 1, _MOST_UNIT))


def _expressed(samples: str, least: int) -> Proposal:
    if samples == "columns":
        what = f"leave out rows that never reach {least}"
        return Proposal("expressed_rows", ExpressedRows(least), what)
    what = f"keep the features that reach {least} in two rows"
    return Proposal("expressed", ExpressedFeatures(least, 2), what)


def _are_shallow(sample: Table) -> bool:
    """Say whether the counts are too few, or too often 0, for ratios between samples."""
    counts = sample.array() if sample.samples == "rows" else sample.array().T
    seen = counts > 0
    genes, positive = np.count_nonzero(seen.any(axis=0)), np.count_nonzero(seen)
    mostly_low = 2 * np.count_nonzero(seen & (counts < 5)) > positive
    return bool(not genes or positive < len(counts) * genes / 3 or mostly_low)
