"""The genes that set each cluster apart, from logged values."""

import numpy as np
import pandas as pd

from somics.data import Table, column_moments
from somics.fuzzy_rough import granules

MARKERS = 20  # for each cluster


def marker_table(logged: Table, clusters: np.ndarray) -> pd.DataFrame:
    """Rank the features of each cluster by `effect`, and return the best, raised or lowered.

    `log2_fold_change` is the cluster's mean less that of the other rows. `effect` is that over the
    feature's standard deviation within those two groups plus the median of such deviations, so
    that a gene cannot lead by hardly varying. The clusters come from the same values, so a test
    would give no p-value.
    """
    present = np.unique(clusters[clusters >= 0])
    parts = [column_moments(logged.take(np.flatnonzero(clusters == c))) for c in present]
    counts, means, variances = np.nan_to_num(np.stack(parts, axis=1))
    total = counts.sum(axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        shifts = means - (counts * means).sum(axis=0) / total
        changes = np.where(counts > 0, shifts * total / (total - counts), np.nan)
        squares = (counts * (variances + shifts**2)).sum(axis=0)
        deviations = np.sqrt(np.maximum(squares - counts * shifts * changes, 0) / total)
        typical = pd.DataFrame(deviations).median(axis=1).to_numpy()[:, None]
        effects = changes / (deviations + np.maximum(typical, 1e-9))

    ranks = np.argsort(-np.abs(effects), axis=1, kind="stable")[:, :MARKERS]
    place, feature = np.indices(ranks.shape)[0].ravel(), ranks.ravel()
    chosen, column = np.unique(feature, return_inverse=True)
    assigned = np.flatnonzero(clusters >= 0)
    dependency = granules(logged.select(chosen).take(assigned), clusters[assigned]).dependency
    columns = {
        "feature": np.asarray(logged.features)[feature],
        "log2_fold_change": changes[place, feature],
        "effect": effects[place, feature],
        "dependency": dependency[place, column],
        "shift": changes[place, feature],
    }
    return pd.DataFrame(columns, pd.Index(present[place], name="cluster")).dropna(subset="effect")
