"""Fuzzy-rough approximations by their definition, with a rows x rows matrix per feature."""

import numpy as np

CONNECTIVES = {
    "lukasiewicz": (lambda r, d: np.minimum(1, 1 - r + d), lambda r, d: np.maximum(0, r + d - 1)),
    "godel": (lambda r, d: np.where(r <= d, 1, d), np.minimum),
    "product": (lambda r, d: np.maximum(1 - r, d), np.multiply),
}


def approximations(X, membership, relation, connectives="lukasiewicz"):
    implies, t_norm = CONNECTIVES[connectives]
    lower, upper = np.full((2, *X.shape), np.nan)
    for feature, column in enumerate(X.T):
        if not (seen := ~np.isnan(column)).any():
            continue
        a = (column[seen] - column[seen].min()) / (np.ptp(column[seen]) or 1)
        gaps = a - a[:, None]
        R = np.maximum(0, gaps if relation == "order" else 1 - np.abs(gaps) / (a.std() or 1))
        lower[seen, feature] = implies(R, membership[seen]).min(axis=1)
        upper[seen, feature] = t_norm(R, membership[seen]).max(axis=1)
    return lower, upper


def granules(X, labels, relation):
    """Return each row's membership, and each class's dependency and boundary per feature."""
    table = np.ma.masked_invalid(X)
    varying = table[:, table.ptp(axis=0).filled(0) > 0]
    membership, lower, upper = np.zeros(len(X)), [], []
    for own in (labels == k for k in np.unique(labels)):
        variance = np.ma.maximum(varying[own].var(axis=0), 0.01 * varying.var(axis=0))
        squares = (varying[own] - varying[own].mean(axis=0)) ** 2 / variance
        membership[own] = 1 / (1 + squares.filled(0).sum(axis=1) / squares.count(axis=1).clip(1))
        for means, values in zip(
            (lower, upper), approximations(X, membership * own, relation), strict=True
        ):
            means.append(np.ma.masked_invalid(values[own]).mean(axis=0).filled(np.nan))
    return membership, np.array(lower), np.array(upper) - lower
