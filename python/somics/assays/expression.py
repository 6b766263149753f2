"""Abundances of many genes, proteins or metabolites in some samples.

Samples are compared on their most variable genes, and genes by the shape of their profiles.
"""

from abc import abstractmethod
from dataclasses import replace

import numpy as np

from somics.assays.base import Assay, Plan, Proposal, Request
from somics.assays.evidence import BRIGHT
from somics.data import Table
from somics.steps import Log2, MostVariable, SizeFactors, VariableRows
from somics.steps.row_filters import FEW, row_deviations

#: The fewest and the most genes on which samples are compared. A panel stays whole.
KEPT_GENES = (200, 2000)
#: Added to counts before the logarithm, this holds the Poisson noise of any gene below 0.17.
OFFSET = 20
# A table with more zeros has no background: it derives from counts, as TPM does.
_DROPOUTS = 0.001


class Expression(Assay):
    """Subclasses say how their values come to a logarithmic scale on which samples are level."""

    #: Of the genes, the most variable share on which samples are compared.
    share = 0.25

    def plan(self, sample: Table, request: Request) -> Plan:
        rows, features = sample.shape
        samples = sample.samples or ("rows" if features > rows else "columns")
        sample = replace(sample, samples=samples)
        plan = replace(self.levelled(sample, request), genes_in_rows=samples == "columns")
        if not wants_recipe(request):
            return plan
        if not plan.genes_in_rows:
            return self.between_samples(sample, plan)
        if not has_shapes(sample):
            return replace(plan, why=f"{plan.why}; too few rows vary to group them by shape")
        least = self.flat(sample)
        what = f"leave out rows with a standard deviation below {least:g}"
        return replace(
            plan, selection=Proposal("variable_rows", VariableRows(least), what), scale="rows"
        )

    @abstractmethod
    def levelled(self, sample: Table, request: Request) -> Plan:
        """Propose the steps up to the transform. `sample.samples` is known."""

    def between_samples(self, sample: Table, plan: Plan) -> Plan:
        """Add the steps that make distances between samples mean something."""
        count = int(np.clip(self.share * self.expressed_genes(sample), *KEPT_GENES))
        return replace(plan, selection=most_variable(sample, count), scale="rows")

    def flat(self, sample: Table) -> float:
        """Return the standard deviation, after the transform, below which a gene is flat."""
        return 0.2

    def expressed_genes(self, sample: Table) -> int:
        """Estimate how many features `levelled` leaves."""
        return sample.shape[1]


class Intensities(Expression):
    """Unlogged abundances: array and mass-spectrometry intensities, TPM and the like."""

    kind = "intensities"

    def levelled(self, sample: Table, request: Request) -> Plan:
        values = sample.array()
        log = plain_log(values)
        plan = Plan("unlogged abundances", transform=log, log=log)
        if not wants_recipe(request):
            return plan
        positive = values[values > 0]
        if positive.size and np.mean(values == 0) > _DROPOUTS:
            offset = min(OFFSET, float(f"{np.median(positive):.2g}"))
            plan = replace(plan, transform=offset_log(offset))
        elif positive.size and sample.samples == "rows":
            # A plain logarithm magnifies the background noise of the dim genes, which are most.
            offset = float(np.quantile(positive, 0.9, method="nearest"))
            plan = replace(plan, transform=offset_log(offset, ", the 90th percentile"))
        return replace(plan, first=[size_factors(sample)])


class LogValues(Expression):
    """Logged abundances, or log ratios."""

    kind = "log_values"
    share = 0.2  # no offset has damped the noisy genes

    def flat(self, sample: Table) -> float:
        # The base may be 10, or the values on a narrower scale still.
        return min(0.1, float(f"{np.quantile(row_deviations(sample.array()), 0.995) / 4:.1g}"))

    def levelled(self, sample: Table, request: Request) -> Plan:
        # Between genes, a sample's level is common to all, and such tables come normalised.
        shifts = wants_recipe(request) and sample.samples == "rows"
        return Plan("logged values", first=[size_factors(sample, logged=True)] if shifts else [])


def wants_recipe(request: Request) -> bool:
    """Say whether to add the usual steps. A classifier selects for itself, and so may a user."""
    return request.purpose != "train" and not request.overrides.names_transform


def has_shapes(sample: Table) -> bool:
    """Say whether enough genes vary for the others to be left out. In one sample none does."""
    return bool(np.count_nonzero(row_deviations(sample.array())) >= FEW)


def size_factors(sample: Table, logged: bool = False) -> Proposal:
    """Propose to level the samples."""
    axis = str(sample.samples)
    what = f"level each {axis[:-1]} by its size factor"
    return Proposal("size_factors", SizeFactors(axis, logged), what)


def most_variable(sample: Table, count: int) -> Proposal | None:
    """Propose to keep this many features, if there are more."""
    what = f"keep the {count:,} most variable features"
    return Proposal("most_variable", MostVariable(count), what) if count < sample.shape[1] else None


def offset_log(offset: float, why: str = "") -> Proposal:
    """Propose a logarithm that damps the values below `offset`."""
    return Proposal("log2", Log2(floor=0.0, offset=float(offset)), f"log2(x + {offset:g}){why}")


def plain_log(values: np.ndarray) -> Proposal:
    """Propose a logarithm whose floor cuts off nothing but zeros and noise."""
    # Ratios and shares lie below 1, so they get their own minimum as the floor.
    positive = values[values > 0]
    small = positive.size and np.median(positive) < BRIGHT
    floor = min(1.0, float(positive.min())) if small else 1.0
    return Proposal("log2", Log2(floor), f"log2 after a floor at {floor:g}")
