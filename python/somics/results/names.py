"""Names for a map's clusters. Clusters that get the same name merge."""

import re
from collections.abc import Mapping
from copy import copy

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from somics._text import log, quoted
from somics.som.base import BaseSOM

_NUMBER = re.compile(r"(?i)(?:(?:meta)?cluster|c)?[ _]?(\d+)(?:\.0)?")


def cluster_names(estimator: BaseEstimator) -> list[str] | None:
    """Return the name of each cluster, if they have been named."""
    names: list[str] | None = vars(estimator).get("cluster_names_")
    return names


def named(som: BaseSOM, names: Mapping[str, str]) -> BaseSOM:
    """Return a copy with these names, whose keys are clusters' numbers or present names.

    A cluster that gets none keeps the one that it has, or is called by its number.
    """
    present = som.node_clusters_
    original = vars(som).get("unnamed_clusters_", present)
    known = cluster_names(som) or [f"Cluster {n}" for n in range(present.max() + 1)]
    of_node = np.array(known, object)[present]
    numbers = {key: int(match[1]) for key in names if (match := _NUMBER.fullmatch(key))}
    numbered = _numbering(set(numbers.values()), present, original)
    given = np.full(present.shape, "", object)
    for key, name in names.items():
        nodes = numbered == numbers[key] if key in numbers else of_node == key
        if not nodes.any():
            raise ValueError(
                f"`names` lists {key!r}, which is no cluster; they are numbered from 0 to "
                f"{numbered.max()}"
            )
        if earlier := set(given[nodes]) - {"", name}:
            raise ValueError(f"`names` calls cluster {key} both {quoted(earlier)} and {name!r}")
        given[nodes] = name
    if not (given != "").any():
        raise ValueError("`names` gives no cluster a name")
    if unnamed := sorted(set(of_node[given == ""])):
        log.info(f"No new name for {quoted(unnamed)}")

    # In the order of the first cluster of each name, so that no number changes without a merge.
    order = np.argsort(numbered, axis=None, kind="stable")
    spelled = pd.Series(np.where(given == "", of_node, given).ravel()[order], dtype=object)
    codes = pd.factorize(spelled.map(str.casefold))[0]
    result: BaseSOM = copy(som)
    result.node_clusters_ = codes[order.argsort()].astype(np.int32).reshape(present.shape)
    result.n_clusters, result.unnamed_clusters_ = int(codes.max()) + 1, original
    result.cluster_names_ = spelled.groupby(codes).first().tolist()
    if "winners_" in vars(som):
        result.labels_ = result.clusters_of(som.winners_)
    else:  # the rows' nodes are unknown, so their clusters cannot follow
        result.__dict__.pop("labels_", None)
    return result


def _numbering(listed: set[int], present: np.ndarray, original: np.ndarray) -> np.ndarray:
    """After a merge, tell a corrected table of the original clusters from one of the merged."""
    count = int(present.max()) + 1
    if not listed or np.array_equal(present, original) or listed == set(range(count)):
        return present
    if max(listed) < count:
        raise ValueError(
            f"an earlier merge made {count} clusters of {original.max() + 1}, and the numbers in "
            "`names` fit both; list every cluster, or call them by their present names"
        )
    log.info(f"The numbers are those of the {original.max() + 1} clusters before any merge")
    return original
