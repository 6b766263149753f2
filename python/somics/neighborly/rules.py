"""Regions as tables that people read."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from somics import _core
from somics.neighborly.networks import Network

Ranges = dict[str, tuple[float, float]]


def region_table(networks: list[Network], classes: NDArray[Any]) -> pd.DataFrame:
    """Return a row per region, numbered through all networks."""
    counts = np.concatenate([network["counts"] for network in networks])
    table = {
        "network": [n for n, network in enumerate(networks) for _ in network["classes"]],
        "class": classes[np.concatenate([network["classes"] for network in networks])],
        "size": counts.sum(axis=1),
        "dilution": counts.max(axis=1) / counts.sum(axis=1),
        "members": [members for network in networks for members in _members(network)],
    }
    return pd.DataFrame(table).rename_axis("region")


def member_ranges(networks: list[Network], X: NDArray[np.float64]) -> list[NDArray[np.float64]]:
    """Return, per network, regions x attributes x (lowest, highest) among the members."""
    return [
        _core.neighborly.ranges(
            X.take(network["attributes"], axis=1), network["region_of_row"], len(network["classes"])
        )
        for network in networks
    ]


def named_ranges(
    networks: list[Network], ranges: list[NDArray[np.float64]], names: Sequence[str]
) -> list[Ranges]:
    """Turn `member_ranges` into a dict per region, without the attributes that no member has."""
    named = []
    for network, regions in zip(networks, ranges, strict=True):
        used = [names[attribute] for attribute in network["attributes"]]
        for lows, highs in regions.transpose(0, 2, 1).tolist():
            spans = zip(used, lows, highs, strict=True)
            named.append({name: (low, high) for name, low, high in spans if not math.isnan(low)})
    return named


def rule_text(ranges: Ranges, digits: int = 7) -> str:
    """Write ranges as, say, "age 32 to 60; male = 1; weight >= 80"."""

    def limits(low: float, high: float) -> str:
        if low == high:
            return f"= {low:.{digits}g}"
        if math.isinf(low):
            return f"<= {high:.{digits}g}"
        if math.isinf(high):
            return f">= {low:.{digits}g}"
        return f"{low:.{digits}g} to {high:.{digits}g}"

    return "; ".join(f"{name} {limits(*span)}" for name, span in ranges.items())


def _members(network: Network) -> list[list[int]]:
    members: list[list[int]] = [[] for _ in network["classes"]]
    for row, region in enumerate(network["region_of_row"].tolist()):
        if region >= 0:
            members[region].append(row)
    return members
