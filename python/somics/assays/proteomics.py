"""Intensities from a mass spectrometer, where 0 means that nothing was quantified."""

from dataclasses import replace

from somics.assays.base import Plan, Proposal, Request
from somics.assays.expression import Intensities
from somics.data import Table
from somics.steps.missing import MissingValues


class Proteomics(Intensities):
    """Zeros are missing; the rest are intensities. Peak areas of metabolites are alike."""

    kind = "proteomics"

    def levelled(self, sample: Table, request: Request) -> Plan:
        zeros = Proposal("not_quantified", MissingValues([0.0]), "take 0 as missing")
        plan = super().levelled(MissingValues([0.0]).fit_transform(sample), request)
        return replace(plan, why="mass-spectrometry intensities", first=[zeros, *plan.first])
