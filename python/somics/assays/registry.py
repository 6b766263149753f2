"""The assays, by `Table.kind`."""

from dataclasses import replace

from somics.assays.base import Assay
from somics.assays.counts import Counts
from somics.assays.cytometry import Cytometry
from somics.assays.evidence import Evidence
from somics.assays.expression import Expression, Intensities, LogValues
from somics.assays.proteomics import Proteomics
from somics.assays.recognise import kind_of, samples_of
from somics.assays.signatures import Signatures
from somics.assays.values import Descriptors, OtherValues
from somics.data import Table

ASSAYS: dict[str, Assay] = {
    assay.kind: assay
    for assay in (
        Signatures(),
        Cytometry(),
        Counts(),
        Proteomics(),
        Intensities(),
        LogValues(),
        Descriptors(),
        OtherValues(),
    )
}


def recognised_by_name(table: Table) -> Table:
    """Give a table whose format names no kind that of the first assay that knows its headings."""
    if table.kind != OtherValues.kind:
        return table
    knowing = (kind for kind, assay in ASSAYS.items() if assay.recognises(table))
    return replace(table, kind=next(knowing, table.kind))


def recognised(table: Table, values: Evidence | None = None) -> Table:
    """Fill in the `kind` and the `samples` that a table's format and headings leave open."""
    table, found = recognised_by_name(table), []
    if table.kind == OtherValues.kind:
        kind = kind_of(table, values := values or Evidence.of(table))
        table, found = replace(table, kind=kind.what), [f"Values: {kind.what} ({kind.why})"]
    if not isinstance(ASSAYS[table.kind], Expression):
        return table
    if table.samples is None and (axis := samples_of(table, values or Evidence.of(table))):
        table = replace(table, samples=axis.what)  # type: ignore[arg-type]
        found.append(f"Samples: the input's {axis.what} ({axis.why})")
    return replace(table, history=(*table.history, *found))
