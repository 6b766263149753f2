"""Regions as tables that people read."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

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


def region_ranges(networks: list[Network], names: Sequence[str]) -> list[Ranges]:
    """Return, per region, the lowest and highest value of each attribute among its members."""
    return [
        {
            names[attribute]: (low, high)
            for attribute, low, high in zip(network["attributes"], lows, highs, strict=True)
            if not np.isnan(low)
        }
        for network in networks
        for lows, highs in zip(network["lows"].tolist(), network["highs"].tolist(), strict=True)
    ]


def rule_text(ranges: Ranges) -> str:
    """Write ranges as, say, "age 32 to 60; male = 1"."""
    return "; ".join(
        f"{name} = {low:.7g}" if low == high else f"{name} {low:.7g} to {high:.7g}"
        for name, (low, high) in ranges.items()
    )


def _members(network: Network) -> list[list[int]]:
    members: list[list[int]] = [[] for _ in network["classes"]]
    for row, region in enumerate(network["region_of_row"].tolist()):
        if region >= 0:
            members[region].append(row)
    return members
