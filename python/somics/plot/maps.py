"""Views of a map. Row 0 is at the top, and the clusters are outlined if the map has any."""

from numbers import Integral

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from numpy.typing import ArrayLike

from somics.data import TableLike
from somics.plot.scales import INK, add_legend, axes, literal, paint
from somics.plot.source import Source, model_of, shown_of, som_of
from somics.report import colors, mapped
from somics.report.mapped import Mapped, View
from somics.report.shown import estimator_features
from somics.results.findings import Findings
from somics.som.lattice import Lattice

MAX_NUMBERED_COLUMNS = 30


def counts(
    model: Source, X: TableLike | None = None, *, outlines: bool = True, ax: Axes | None = None
) -> Axes:
    """Draw how many rows each node has: those of `X`, or those that the map was fitted on.

    Examples
    --------
    >>> ax = counts(iris)
    """
    own = X is None and not isinstance(model, Findings)
    hits = som_of(model).hits_.ravel() if own else _mapped(model, X).hits
    view = mapped.counts_view(hits)
    ax = _draw(model, view, outlines, ax)
    lattice = som_of(model).lattice
    if max(lattice.rows, lattice.columns) <= MAX_NUMBERED_COLUMNS:
        box = ax.get_window_extent()
        cell = 72 / ax.figure.dpi * min(box.width / lattice.columns, box.height / lattice.rows)
        size = min(9, cell * min(0.45, 1.2 / len(str(hits.max()))))  # Both in points.
        positions = lattice.positions()
        for node in np.flatnonzero(hits):
            ink = "white" if view.codes[node] > colors.NO_VALUE / 2 else INK
            x, y = positions[node]
            ax.text(x, y, hits[node], color=ink, size=size, ha="center", va="center_baseline")
    return ax


def u_matrix(model: Source, *, outlines: bool = True, ax: Axes | None = None) -> Axes:
    """Draw each node's mean distance to its neighbours. Dark ridges part groups of nodes.

    Examples
    --------
    >>> ax = u_matrix(iris)
    """
    return _draw(model, mapped.u_matrix_view(som_of(model)), outlines, ax)


def clusters(model: Source, *, ax: Axes | None = None) -> Axes:
    """Draw and number the clusters of a map that was fitted with `n_clusters`.

    Examples
    --------
    >>> ax = clusters(iris)
    """
    som = som_of(model)
    if som.n_clusters is None:
        raise ValueError("this map has no clusters of nodes; fit it with n_clusters")
    ax = _draw(model, mapped.clusters_view(som), True, ax)
    number_regions(ax, som.lattice, som.node_clusters_.ravel())
    return ax


def component_plane(
    model: Source, feature: str | int, *, outlines: bool = True, ax: Axes | None = None
) -> Axes:
    """Draw each node's weight for one feature: red above the nodes' mean, blue below it.

    Examples
    --------
    >>> ax = component_plane(iris, "petal length (cm)")
    """
    weights = som_of(model).weights_
    names = estimator_features(model_of(model))
    position = _find(feature, names)
    codes, low, high = colors.plane_codes(weights[:, :, position].reshape(-1, 1))
    scale = colors.Scale(colors.DIVERGING, low=low[0], high=high[0])
    return _draw(model, View(names[position], "", codes[:, 0], scale), outlines, ax)


def feature_map(
    model: Source,
    X: TableLike | None = None,
    feature: str | int = 0,
    *,
    outlines: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Draw SimpleSOM's feature map: the nodes whose members all lie on one side of the mean.

    Examples
    --------
    >>> ax = feature_map(iris, feature="petal length (cm)")
    """
    (name,), (states,) = _states(model, X, feature)
    return _draw(model, View(name, "", states, colors.FEATURE_SCALE), outlines, ax)


def comparison(
    model: Source,
    X: TableLike | None = None,
    first: str | int = 0,
    second: str | int = 1,
    *,
    outlines: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Draw the nodes that change sides from the first feature's map to the second's.

    Examples
    --------
    >>> ax = comparison(iris, first=0, second=1)
    """
    names, states = _states(model, X, first, second)
    title = f"From {names[0]} to {names[1]}"
    view = View(title, "", colors.compare_states(*states), colors.COMPARISON_SCALE)
    return _draw(model, view, outlines, ax)


def annotation(
    model: Source,
    X: TableLike | None = None,
    values: ArrayLike | None = None,
    *,
    outlines: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Colour each node by its members' commonest value, or by their mean if these are amounts.

    Examples
    --------
    >>> ax = annotation(iris, values=iris.labels)
    """
    rows = _mapped(model, X)
    column = rows.shown.labels if values is None else rows.shown.part_of(values)
    if column is None:
        raise ValueError("values is needed, unless the result has known classes")
    name = str(column.name or "class")
    return _draw(model, mapped.annotation_view(rows, name, column), outlines, ax)


def _mapped(model: Source, X: TableLike | None) -> Mapped:
    lattice = som_of(model).lattice
    return Mapped(shown_of(model, X), lattice)


def _find(feature: str | int, names: list[str]) -> int:
    if isinstance(feature, Integral) and 0 <= int(feature) < len(names):
        return int(feature)
    if isinstance(feature, str) and names.count(feature) == 1:
        return names.index(feature)
    raise ValueError(
        f"feature must be the name of exactly one feature, such as {names[0]!r}, "
        f"or a position from 0 to {len(names) - 1}; got {feature!r}"
    )


def _states(
    model: Source, X: TableLike | None, *features: str | int
) -> tuple[list[str], colors.Codes]:
    rows = _mapped(model, X)
    positions = np.array([_find(feature, rows.shown.features) for feature in features])
    return [rows.shown.features[p] for p in positions], rows.feature_states(positions).T


def _draw(model: Source, view: View, outlines: bool, ax: Axes | None) -> Axes:
    som = som_of(model)
    outlined = outlines and som.n_clusters is not None
    return draw_view(som.lattice, view, som.node_clusters_.ravel() if outlined else None, ax)


def draw_view(lattice: Lattice, view: View, regions: np.ndarray | None, ax: Axes | None) -> Axes:
    """Draw a view with its legend, and outline some `regions`: a number for each node."""
    span = np.ptp(lattice.positions(), axis=0) + 1
    width, height = 5 * span / max(span)
    labels = view.scale.labels or [""]
    legend_width, legend_height = 1 + 0.075 * max(map(len, labels)), 0.2 * len(labels)
    ax = axes(ax, (max(width, 2) + legend_width, max(height, legend_height, 1.5) + 0.6))
    draw_cells(ax, lattice, view, regions, seams=max(lattice.rows, lattice.columns) <= 60)
    add_legend(ax, view.scale, view.codes)
    return ax


def draw_cells(
    ax: Axes, lattice: Lattice, view: View, regions: np.ndarray | None, *, seams: bool
) -> None:
    """Do as `draw_view` does, with no legend. `seams` are darker edges, which part white cells."""
    centers, corners = lattice.positions(), mapped.cell_corners(lattice)
    cells = centers[:, None] + corners
    low, high = cells.min(axis=(0, 1)) - 0.05, cells.max(axis=(0, 1)) + 0.05
    faces = paint(view.codes, view.scale)
    edges = faces[:, :3] * (0.88 if seams else 1)
    ax.add_collection(PolyCollection(cells, facecolors=faces, edgecolors=edges, linewidths=0.3))
    if regions is not None:
        pairs = lattice.edges()
        ends = centers[pairs[regions[pairs[:, 0]] != regions[pairs[:, 1]]]]
        steps = ends[:, 1] - ends[:, 0]
        half_sides = steps[:, ::-1] * (1, -1) * np.linalg.norm(corners[1] - corners[0]) / 2
        sides = ends.mean(axis=1)[:, None] + half_sides[:, None] * [[-1], [1]]
        adjacent = np.linalg.norm(steps, axis=1) < 1.1  # Not around a torus.
        lines = LineCollection(
            sides[adjacent], colors=INK, lw=1 if seams else 0.4, capstyle="round"
        )
        ax.add_collection(lines)
    ax.set(xlim=(low[0], high[0]), ylim=(high[1], low[1]), aspect="equal")
    ax.set_title(literal(view.title))
    ax.set_axis_off()


def number_regions(ax: Axes, lattice: Lattice, regions: np.ndarray) -> None:
    """Write each region's number in its middle."""
    badge = {"boxstyle": "circle", "facecolor": "white", "linewidth": 0.5}
    for number, (x, y) in enumerate(lattice.positions()[mapped.cluster_anchors(lattice, regions)]):
        ax.text(x, y, str(number), size="small", ha="center", va="center", bbox=badge)
