"""The assays, by `Table.kind`."""

from dataclasses import replace

from somics.assays.base import Assay
from somics.assays.counts import Counts
from somics.assays.cytometry import Cytometry
from somics.assays.signatures import Signatures
from somics.assays.values import OtherValues
from somics.data import Table

ASSAYS: dict[str, Assay] = {
    assay.kind: assay for assay in (Signatures(), Cytometry(), Counts(), OtherValues())
}


def recognised(table: Table) -> Table:
    """Give a table whose format names no kind that of the first assay that recognises it."""
    if table.kind != OtherValues.kind:
        return table
    return replace(table, kind=next(k for k, assay in ASSAYS.items() if assay.recognises(table)))
