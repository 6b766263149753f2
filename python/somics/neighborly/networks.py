"""Trained networks, and how they answer together."""

from dataclasses import dataclass
from typing import TypedDict

import numpy as np
from numpy.typing import NDArray

from somics import _core

# Weights move as they learn, so the paper allows a tenth on top of the radius.
TOLERANCE = 1.1


class Network(TypedDict):
    """The regions grown on one subset of the attributes, largest first."""

    attributes: NDArray[np.intp]  # positions in the classifier's `attributes_`
    weights: NDArray[np.float32]  # regions x attributes, scaled
    classes: NDArray[np.int32]  # positions in the classifier's `classes_`
    counts: NDArray[np.int32]  # regions x classes: the members
    region_of_row: NDArray[np.int32]  # per training row; -1 is none


@dataclass
class Poll:
    """What the networks say of some rows. Each array is rows x classes."""

    probabilities: NDArray[np.float64]
    verdicts: NDArray[np.intp]  # the networks whose degree of neighbourhood names the class
    regions: NDArray[np.intp]  # the class's nearest region, numbered through all networks; or -1


def poll(
    networks: list[Network],
    scaled: NDArray[np.float32],
    radius: float,
    by_degree: bool,
    threads: int,
) -> Poll:
    """Ask each network for its nearest region, and for its verdict by the paper's rule."""
    arrays = [(n["attributes"], n["weights"], n["classes"], n["counts"]) for n in networks]
    reach = radius * TOLERANCE
    votes, verdicts, regions, _ = _core.neighborly.poll(scaled, arrays, reach, by_degree, threads)
    votes[regions < 0] = 0  # a prediction needs a region behind it
    votes[~votes.any(axis=1)] = 1  # a row without values
    return Poll(votes / votes.sum(axis=1, keepdims=True), verdicts, regions)
