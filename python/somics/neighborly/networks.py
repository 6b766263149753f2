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
    shape = len(scaled), networks[0]["counts"].shape[1]
    rows = np.arange(len(scaled))
    votes, verdicts = np.zeros(shape), np.zeros(shape, np.intp)
    regions, smallest_gaps = np.full(shape, -1), np.full(shape, np.inf)
    first = 0
    for network in networks:
        counts, classes = network["counts"], network["classes"]
        nearest, gaps, verdict = _core.neighborly.match(
            scaled.take(network["attributes"], axis=1),
            network["weights"],
            classes,
            shape[1],
            radius * TOLERANCE,
            by_degree,
            threads,
        )
        winners = nearest[rows, gaps.argmin(axis=1)]
        members = counts[winners[winners >= 0]]
        votes[winners >= 0] += members / members.sum(axis=1, keepdims=True)
        verdicts += verdict[:, None] == np.arange(shape[1])
        np.copyto(regions, first + nearest, where=gaps < smallest_gaps)
        np.minimum(smallest_gaps, gaps, out=smallest_gaps)
        first += len(classes)

    votes[regions < 0] = 0  # a prediction needs a region behind it
    votes[~votes.any(axis=1)] = 1  # a row without values
    return Poll(votes / votes.sum(axis=1, keepdims=True), verdicts, regions)
