"""Axes, colours and legends for the scales of `somics.report.colors`."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize, to_rgba_array
from matplotlib.patches import Patch
from numpy.typing import NDArray

from somics.report.colors import NO_VALUE, NO_VALUE_COLOR, NO_VALUE_LABEL, Codes, Scale

INK = "#1d2430"


def axes(ax: Axes | None, size: tuple[float, float]) -> Axes:
    """Return `ax`, or those of a new figure of some inches."""
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.subplots(figsize=size, layout="compressed")[1]


def literal(text: str) -> str:
    """Keep matplotlib from reading a name with dollar signs as mathematics."""
    return text.replace("$", r"\$")


def paint(codes: Codes, scale: Scale) -> NDArray[np.float64]:
    """Return the red, green, blue and alpha of each code."""
    unused = [NO_VALUE_COLOR] * (NO_VALUE + 1 - len(scale.colors))
    return to_rgba_array([*scale.colors, *unused])[codes]


def ramp_of(scale: Scale) -> ScalarMappable:
    """Return a ramp as matplotlib takes it."""
    return ScalarMappable(Normalize(scale.low, scale.high), ListedColormap(list(scale.colors)))


def add_color_bar(
    ax: Axes, scale: Scale, bounds: tuple[float, float, float, float], label: str = ""
) -> None:
    bar = ax.figure.colorbar(ramp_of(scale), cax=ax.inset_axes(bounds), label=label)
    bar.ax.tick_params(labelsize="small")
    bar.ax.spines[:].set_visible(False)


def add_legend(ax: Axes, scale: Scale, codes: Codes) -> None:
    """Explain a scale to the right of the Axes."""
    if scale.labels is None:
        add_color_bar(ax, scale, (1.03, 0.15, 0.025, 0.7), scale.unit)
    elif scale.labels:
        entries = dict(zip(map(literal, scale.labels), scale.colors, strict=True))
        if (codes == NO_VALUE).any():
            entries[NO_VALUE_LABEL] = NO_VALUE_COLOR
        ax.legend(
            [Patch(facecolor=color, edgecolor=INK, linewidth=0.3) for color in entries.values()],
            list(entries),
            loc="upper left",
            bbox_to_anchor=(1, 1),
            frameon=False,
            fontsize="small",
            handlelength=1,
            handleheight=1.1,
        )
