"""Figures of a map of genes: portraits, their differences, the spots, and enriched terms."""

import math
import textwrap

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from somics._options import check_integer
from somics._text import quoted
from somics.plot.maps import draw_cells, draw_view, number_regions
from somics.plot.scales import INK, axes, literal, ramp_of
from somics.plot.source import module_kind, module_names, som_of
from somics.report import colors
from somics.report.mapped import View
from somics.report.portraits import portrait_scale, spots_view
from somics.results.expression import By, GeneMap, design_of
from somics.results.findings import Findings
from somics.results.significance import SIGNIFICANT_FDR


def portraits(result: Findings, *, by: By = None, outlines: bool = False) -> Figure:
    """Draw the portrait of each group of samples, all on one scale.

    Parameters
    ----------
    result : Result of `map_table`, on an expression table with genes as rows
    by : str or list of str, optional
        The columns of the sample sheet that make the groups; `[]` for each sample.
        By default the result's.
    outlines : bool, default False
        Outline the spots.

    Examples
    --------
    >>> figure = portraits(genes, by="hours")
    """
    from matplotlib import pyplot

    genes, design, lattice = _genes(result), design_of(result, by), som_of(result).lattice
    levels = design.means(genes.portraits)
    scale, groups = portrait_scale(levels), design.groups
    down, across = groups["series"].factorize()[0], np.unique(groups["x"], return_inverse=True)[1]
    if not down.any():
        width = len(groups) if len(groups) <= 6 else math.ceil(math.sqrt(1.3 * len(groups)))
        down, across = np.divmod(np.arange(len(groups)), width)
    rows, columns = down.max() + 1, across.max() + 1
    size = (1.7 * columns + 1, (1.7 * min(lattice.rows / lattice.columns, 2) + 0.3) * rows + 0.2)
    figure = pyplot.figure(figsize=size, layout="compressed")
    for name, values, place in zip(design.names, levels.T, down * columns + across, strict=True):
        ax = figure.add_subplot(rows, columns, int(place) + 1)
        view = View(name, "", colors.ramp_codes(values, scale.low, scale.high), scale)
        draw_cells(ax, lattice, view, genes.spots if outlines else None, seams=False)
        ax.title.set_fontsize("small")
    bar = figure.colorbar(ramp_of(scale), ax=figure.axes, label=genes.unit, extend="both")
    bar.ax.tick_params(labelsize="small")
    return figure


def portrait_difference(
    result: Findings, first: str, second: str, *, by: By = None, ax: Axes | None = None
) -> Axes:
    """Draw the portrait of the `second` group or sample less that of the `first`, with the spots.

    `by` is as in `portraits`.

    Examples
    --------
    >>> ax = portrait_difference(genes, "h0_r1", "h4_r1", by=[])
    """
    genes, designs = _genes(result), (design_of(result, []), design_of(result, by))
    known = {
        name: values
        for design in designs
        for name, values in zip(design.names, design.means(genes.portraits).T, strict=True)
    }
    if absent := [name for name in (first, second) if name not in known]:
        raise ValueError(
            f"{absent[0]!r} is no sample and no group, such as {quoted(designs[1].names)}"
        )
    change = known[second] - known[first]
    reach = float(np.fmax.reduce(abs(change), initial=0))
    scale = colors.Scale(colors.DIVERGING, low=-reach, high=reach, unit=genes.unit)
    view = View(f"From {first} to {second}", "", colors.ramp_codes(change, -reach, reach), scale)
    return draw_view(som_of(result).lattice, view, genes.spots, ax)


def spots(result: Findings, *, ax: Axes | None = None) -> Axes:
    """Draw and number the spots of over-expression. The legend says where each is high.

    Examples
    --------
    >>> ax = spots(genes)
    """
    genes, lattice = _genes(result), som_of(result).lattice
    ax = draw_view(lattice, spots_view(result, genes), genes.spots, ax)
    number_regions(ax, lattice, genes.spots)
    return ax


def terms(result: Findings, *, of: str | None = None, top: int = 3, ax: Axes | None = None) -> Axes:
    """Draw the `top` terms of each cluster or spot, as a dot wherever their FDR is at most 0.05.

    The result must be that of `Result.enrich`. `of` is as in `modules`.

    Examples
    --------
    >>> ax = terms(genes, top=2)
    """
    kind = module_kind(result, of)
    table = result.tables.get("spot_enrichment" if kind == "spot" else "enrichment")
    if table is None:
        raise ValueError("this result has no terms; `enrich` finds them")
    found = table[table["fdr"] <= SIGNIFICANT_FDR].sort_values([kind, "p_value"], kind="stable")
    if found.empty:
        raise ValueError(f"no {kind} has a term at an FDR of {SIGNIFICANT_FDR}")
    best = found.groupby(kind).head(check_integer("top", top, 1))["term"].unique()
    found = found[found["term"].isin(best)]
    (x, numbers), y = found[kind].factorize(), found["term"].map(list(best).index)
    names = module_names(result, kind)

    ax = axes(ax, (6 + 0.3 * len(numbers), 2.4 + 0.19 * len(best)))
    strength = -np.log10(found["fdr"].clip(lower=np.finfo(float).tiny))
    scale = colors.Scale(colors.SEQUENTIAL[40:], low=0, high=float(np.ceil(strength.quantile(0.9))))
    ramp, unit = ramp_of(scale), 150 / found["overlap"].max()
    sizes = unit * found["overlap"]
    dots = ax.scatter(x, y, sizes, ramp.to_rgba(strength.to_numpy()), edgecolors=INK, lw=0.3)
    labels = [literal(names[number]) for number in numbers]
    ax.set_xticks(range(len(numbers)), labels, rotation=45, rotation_mode="anchor", ha="right")
    wrapped = (textwrap.shorten(term.replace("_", " "), 55, placeholder="…") for term in best)
    ax.set_yticks(range(len(best)), [literal(term) for term in wrapped])
    ax.set(xlim=(-0.6, len(numbers) - 0.4), ylim=(len(best) - 0.3, -0.7), axisbelow=True)
    ax.tick_params(labelsize="small", length=0)
    ax.grid(color="#e2e5ea", linewidth=0.6)
    ax.spines[:].set_visible(False)
    bar = ax.inset_axes((1.04, 0.02, 0.025, 0.35))
    ax.figure.colorbar(ramp, cax=bar, label="\N{MINUS SIGN}log10 FDR", extend="max")
    keys = dots.legend_elements(
        "sizes", num=3, func=lambda area: area / unit, color=colors.OTHER_COLOR
    )
    ax.legend(*keys, title="Genes", loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return ax


def _genes(result: Findings) -> GeneMap:
    if not isinstance(result, Findings) or (genes := GeneMap.of(result)) is None:
        raise ValueError("this figure needs the Result of a map of an expression table's genes")
    return genes
