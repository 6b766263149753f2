"""The portraits and spots of a map of genes: their views, and their part of its page."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from somics.data.design import Design, factors
from somics.report import colors
from somics.report.mapped import View, cluster_anchors
from somics.report.page import Section, significant_terms
from somics.report.shown import Shown
from somics.results.expression import GeneMap, design_of
from somics.results.findings import Findings
from somics.som.base import BaseSOM

MAX_PORTRAIT_VALUES = 1_000_000  # Nodes times portraits; each takes over five bytes.
_SYMBOL = re.compile(r"(?i)gene(?: \(2\))?|.*symbols?|.*gene[\W_]?names?|identifier")


def portrait_scale(portraits: NDArray[Any]) -> colors.Scale:
    """Return one ramp for all these portraits. It saturates, so that no single node pales them."""
    sizes = abs(portraits[np.isfinite(portraits)])
    reach = float(f"{np.quantile(sizes, 0.995):.2g}") if sizes.size else 0.0
    return colors.Scale(colors.DIVERGING, low=-reach, high=reach)


def spots_view(findings: Findings, genes: GeneMap) -> View:
    """Colour each spot, and label it by where it is high."""
    labels = [f"{spot}: {where}" for spot, where in findings.tables["spots"]["high_in"].items()]
    scale = colors.Scale([*colors.CATEGORIES[: len(labels)], "#ffffff"], [*labels, "In no spot"])
    codes = np.where(genes.spots < 0, len(labels), genes.spots).astype(np.uint8)
    caption = "Modules of genes that are high in the same samples, numbered from the strongest."
    return View("Spots of over-expression", caption, codes, scale)


def portraits_section(shown: Shown, som: BaseSOM) -> Section | None:
    """Make the part of the page, if the result is a map of genes."""
    findings = shown.findings
    if (genes := GeneMap.of(findings)) is None:
        return None
    designs, room = [], MAX_PORTRAIT_VALUES // som.lattice.nodes
    for design in _designs(findings, genes):
        fits = len(design.groups) <= room
        portraits = design.means(genes.portraits) if fits else None
        designs.append(_encoded(design, portraits))
        room -= fits * len(design.groups)
    if absent := [design["title"] for design in designs if design["portraits"] is None]:
        shown.notes.append(
            f"For size, there are no portraits by {'; '.join(absent)}. somics.plot draws them."
        )
    symbols = (name for name, _ in shown.annotations if _SYMBOL.fullmatch(name))
    data = {
        "unit": genes.unit,
        "designs": designs,
        "symbol": next(symbols, None),
        "spots": {
            "view": spots_view(findings, genes),
            "of_node": genes.spots,
            "anchors": cluster_anchors(som.lattice, genes.spots),
            "high_in": findings.tables["spots"]["high_in"].tolist(),
            "terms": significant_terms(findings.tables.get("spot_enrichment"), "spot"),
        },
    }
    return Section("genes", ("portraits", "spots"), data)


def _designs(findings: Findings, genes: GeneMap) -> list[Design]:
    """Return the result's grouping, that by each column of its sheet, and last the samples.

    The columns come in the order of their mean squares, so that a cohort opens on its subtypes.
    """
    sheet, own = findings.feature_annotations, design_of(findings)
    others = [Design.of(sheet, [name]) for name in factors(sheet) if [name] != own.columns]
    others.sort(key=lambda other: -other.explained(genes.portraits) / (len(other.groups) - 1))
    return [*[own] * bool(own.columns), *others, Design.of_samples(sheet.index.tolist())]


def _encoded(design: Design, portraits: NDArray[Any] | None) -> dict[str, Any]:
    groups = design.groups.reset_index(drop=True)
    ticks = groups.drop_duplicates("x").sort_values("x")
    scale = None if portraits is None else portrait_scale(portraits)
    return {
        "title": " and ".join(design.columns) or "sample",
        "names": design.names,
        "codes": design.codes,
        "axis": design.axis,
        "ticks": ticks["tick"].tolist(),
        "positions": ticks["x"].tolist(),
        "x": groups["x"].tolist(),
        "series": [
            {"name": name, "color": color, "groups": members.index.tolist()}
            for (name, members), color in zip(
                groups.groupby("series", sort=False), colors.SERIES, strict=False
            )
        ],
        "portraits": None if portraits is None else portraits.T.astype(np.float32),
        "reach": scale and scale.high,
    }
