"""The batch map in plain NumPy, with every matrix that the kernels avoid."""

import numpy as np


def normalize(X, metric):
    X = np.array(X, dtype=float)
    if metric == "euclidean":
        return X
    if metric == "correlation":
        X -= np.nanmean(X, axis=1, keepdims=True)
    return X / np.sqrt(np.nanmean(X**2, axis=1, keepdims=True) * X.shape[1])


def squared_distances(X, nodes):
    X = np.asarray(X, dtype=float)
    observed = (~np.isnan(X)).sum(axis=1, keepdims=True)
    squares = np.column_stack([np.nansum((X - node) ** 2, axis=1) for node in nodes])
    return squares * np.where(observed > 0, X.shape[1] / np.maximum(observed, 1), np.nan)


def winners(X, nodes):
    squares = squared_distances(X, nodes)
    return np.where(np.isnan(squares[:, 0]), -1, squares.argmin(axis=1))


def offsets(shape, hexagonal=False, toroidal=False):
    """For each pair of nodes, the rows and the cells that lie between them."""
    row, column = np.divmod(np.arange(shape[0] * shape[1]), shape[1])
    x = column + hexagonal * (row % 2) / 2
    rise, run = np.abs(row[:, None] - row), np.abs(x[:, None] - x)
    if toroidal:
        return np.minimum(rise, shape[0] - rise), np.minimum(run, shape[1] - run)
    return rise, run


def plane_distances(shape, hexagonal=False, toroidal=False):
    rise, run = offsets(shape, hexagonal, toroidal)
    return np.hypot(rise * (np.sqrt(3) / 2 if hexagonal else 1), run)


def steps(shape, hexagonal=False, toroidal=False):
    """The length of the shortest walk between two nodes, through cells that touch."""
    touching = plane_distances(shape, hexagonal, toroidal) < 1.5
    reached = np.eye(len(touching), dtype=bool)
    count = np.zeros(reached.shape)
    while not reached.all():
        count += ~reached
        reached = reached @ touching
    return count


def pca_start(X, columns):
    """BL-SOM's initial weights."""
    variances, axes = np.linalg.eigh(np.cov(X.T))
    s1, s2 = np.sqrt(variances[[-1, -2]])
    b1, b2 = (axis * np.sign(axis[np.abs(axis).argmax()]) for axis in axes.T[[-1, -2]])
    rows = max(1, int(np.ceil(columns * s2 / s1)))
    return np.array(
        [
            [
                X.mean(axis=0) + 5 * s1 / columns * (b1 * (i - columns / 2) + b2 * (j - rows / 2))
                for i in range(1, columns + 1)
            ]
            for j in range(1, rows + 1)
        ]
    )


def train(X, weights, neighborhoods, rates, metric="euclidean"):
    """Return the weights and Q, given a nodes x nodes neighbourhood and a rate for each epoch."""
    X = normalize(X, metric)
    nodes = normalize(weights.reshape(-1, X.shape[1]), metric)
    convergence = []
    for neighborhood, rate in zip(neighborhoods, rates, strict=True):
        squares = squared_distances(X, nodes)
        convergence.append(squares.min(axis=1).sum())
        share = neighborhood[:, squares.argmin(axis=1)].astype(float)
        counts = share @ ~np.isnan(X)
        means = np.divide(share @ np.nan_to_num(X), counts, out=nodes.copy(), where=counts > 0)
        nodes = normalize(nodes + rate * (means - nodes), metric)
    return nodes.reshape(weights.shape), convergence
