"""The part of a map's page that shows the bins of an assembly."""

from somics.report.page import Section
from somics.report.shown import Shown
from somics.som.base import BaseSOM


def bins_section(shown: Shown, som: BaseSOM) -> Section | None:
    """Give a result of `bin_contigs` its table of bins, and its plot of GC against depth."""
    table = shown.findings.tables.get("bin_summary")
    if table is None:
        return None
    against = "depth" if "depth" in table else "length"
    bins = table.filter(["bin", "bases", "contigs", "n50", "gc", "depth"]).to_dict("records")
    return Section("bins", ["bins"], {"table": bins, "against": against}, {"against": against})
