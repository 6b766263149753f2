"""Tables that are no abundances: features in mixed units, and values on one scale."""

from somics.assays.base import Assay, Plan, Proposal, Request
from somics.assays.evidence import Evidence
from somics.assays.recognise import are_intensities, is_bounded, mixed_units
from somics.data import Table
from somics.steps import Log2


class Descriptors(Assay):
    """Features in different units, such as a compound's or a patient's. Each is z-scored."""

    kind = "descriptors"

    def plan(self, sample: Table, request: Request) -> Plan:
        values = Evidence.of(sample)
        # The table may have been transposed since it was recognised.
        if found := mixed_units(values):
            return Plan(found.why, scale=found.what)
        across = values.across.spread > values.spread
        return Plan("mixed units", scale="rows" if across else "features")


class OtherValues(Assay):
    """Values on one scale, of things not known to be genes. Those with a long tail are logged."""

    kind = "values"

    def plan(self, sample: Table, request: Request) -> Plan:
        values = Evidence.of(sample)
        if is_bounded(values):
            return Plan("all features share one range")
        if are_intensities(values):
            low, high = values.ends
            if ((low < high) & (high <= 1)).any():  # the floor would leave nothing of these
                return Plan("some features are bits or shares, and others large", scale="features")
            log = Proposal("log2", Log2(1.0), "log2 after a floor at 1")
            return Plan("large values with a long tail", transform=log, log=log)
        return Plan("the features are on one scale")
