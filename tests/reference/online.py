"""Kohonen's algorithm and SOMGCL, one row at a time."""

import numpy as np

from reference.draws import Draws
from reference.fuzzy_rough import granules


def step(nodes, row, shares_around, unit=False):
    """Move the nodes in place, and return the squared distance to the winner."""
    gaps = np.nan_to_num(row - nodes)
    squares = (gaps**2).sum(axis=1)
    nodes += shares_around(squares.argmin())[:, None] * gaps
    if unit:
        nodes /= np.linalg.norm(nodes, axis=1, keepdims=True)
    return squares.min() / np.isfinite(row).mean()


def lattice_shares(lattice, gaussian, radius, rate, winner):
    row, column = np.divmod(np.arange(lattice.nodes), lattice.columns)
    x = column + lattice.hexagonal * (row % 2) / 2
    down, across = np.abs(row - row[winner]), np.abs(x - x[winner])
    if lattice.toroidal:
        down = np.minimum(down, lattice.rows - down)
        across = np.minimum(across, np.abs(lattice.columns - across))
    if not gaussian:
        steps = np.maximum(down, across + lattice.hexagonal * down / 2)
        return rate * (steps <= np.floor(radius))
    squares = across**2 + down**2 * (0.75 if lattice.hexagonal else 1)
    return rate * np.exp(-squares / (2 * radius**2)) * (squares <= 9 * radius**2)


def somgcl(X, count, side, seed, fuzzy_init, node_distance, epochs=10):
    """Return the nodes after one start, on complete data that leave no node empty."""
    random = Draws(seed, 1)
    nodes, order = X[random.shuffled(range(len(X)))[:count]], range(len(X))
    places = np.column_stack(np.divmod(np.arange(count), side))
    for epoch, width in enumerate(np.geomspace(max(1, side / 2), 0.1, epochs)):
        distances, reach = np.linalg.norm(places - places[:, None], axis=2), 3 * width
        if epoch > 0:
            labels = nearest(X, nodes)
            _, gamma, boundary = granules(X, labels, "order")
        if epoch == 1 and fuzzy_init:
            nodes = X.mean(axis=0) + (gamma - gamma[labels].mean(axis=0)) * np.ptp(X, axis=0)
        if epoch > 0 and node_distance != "lattice":
            marks = np.hstack([gamma, boundary * (node_distance == "fuzzy")])
            distances = ((marks - marks[:, None]) ** 2).sum(axis=2)
            distances, reach = distances / distances.sum() * count * (count - 1), side * width**2
        rate = 0.3 * np.exp(-3 * epoch / epochs)
        shares = rate * np.exp(-(distances**2) / (2 * width**2)) * (distances <= reach)
        for row in (order := random.shuffled(order)):
            step(nodes, X[row], shares.__getitem__)
    return nodes


def nearest(X, nodes):
    return ((X[:, None] - nodes) ** 2).sum(axis=2).argmin(axis=1)


def exchange_rows(X, labels):
    """Hartigan's rule, from the definition of the squared error."""

    def error(labels):
        return sum(X[labels == k].var(axis=0).sum() * np.sum(labels == k) for k in set(labels))

    for row in np.tile(np.arange(len(X)), 10):
        labels = min(
            (np.where(np.arange(len(X)) == row, k, labels) for k in set(labels)), key=error
        )
    return labels
