"""A few short rules that sum up a model's thousands of regions.

Each large region is cut down to the few of its bounds that matter most. Of those candidates, the
ones are kept that together classify the training rows best, with all classes weighing equally.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypedDict

import numpy as np
from numpy.typing import NDArray

from somics.assignment import UNASSIGNED
from somics.data import Table, as_blocks
from somics.data.blocks import Block
from somics.neighborly.networks import Network

MAX_RULES, MAX_CONDITIONS = 30, 4
_ROWS, _REGIONS = 3000, 600
# What a row of another class costs a candidate, against one of its own: broad rules, and pure ones.
_COSTS = np.array([1, 2, 4, 8], np.float32)
# A rule, or a condition, has to gain this share of the rows' weight, and that of a few rows.
_LEAST_GAIN, _LEAST_ROWS = 0.004, 3
# Each rule counts as having so many more rows right and wrong, so that a small one is not sure.
_DOUBT = 10


class Rule(TypedDict):
    """A row is of the class at `choice` if each of its `features` is within that one's `limits`."""

    choice: int
    features: NDArray[np.intp]
    limits: NDArray[np.float64]  # features x (lowest, highest); an open end is infinite


class _Candidate(NamedTuple):
    choice: int
    bounds: list[tuple[int, int, float]]  # each says: sign * attribute >= sign * value
    holds: NDArray[np.bool_]


def draw_rules(
    networks: list[Network], attributes: NDArray[np.intp], X: Table, codes: NDArray[np.intp]
) -> list[Rule]:
    """Return the rules, the surest first, in the units of `X`, which has the training rows.

    `attributes` are the columns that the networks use, and `codes` the rows' classes as positions.
    """
    sample = _sample(codes)
    values, codes = X.take(sample).select(attributes).array().T.astype(np.float64), codes[sample]
    sizes = np.bincount(codes)
    weights = (1 / sizes[codes] / np.count_nonzero(sizes)).astype(np.float32)
    least = max(_LEAST_GAIN, min(_LEAST_ROWS / len(codes), 0.05))
    regions = -(-_REGIONS // (len(networks) * len(sizes)))  # of each network and class
    worths = weights * np.where(codes == np.arange(len(sizes))[:, None, None], 1, -_COSTS[:, None])
    candidates = [
        candidate
        for network in networks
        for candidate in _shortened(network, sample, values, worths, regions, least)
    ]
    kept = _cover(candidates, codes, weights, least) if candidates else []
    return [_as_rule(candidate, values, attributes) for candidate in kept]


def holding(rules: Sequence[Rule], X: Table) -> NDArray[np.bool_]:
    """Tell, as rows x rules, where each rule holds. A missing value meets no condition."""

    def test(block: Block) -> NDArray[np.bool_]:
        holds = np.empty((len(block.rows.values), len(rules)), bool)
        for number, rule in enumerate(rules):
            values, (low, high) = block.rows.values[:, rule["features"]], rule["limits"].T
            holds[:, number] = ((low <= values) & (values <= high)).all(axis=1)
        return holds

    return as_blocks(X.values).stack(test)


def first_holding(holds: NDArray[np.bool_]) -> NDArray[np.intp]:
    """Return the rule to cite for each row: the first that holds, or -1."""
    return np.where(holds.any(axis=1), np.c_[holds, np.ones(len(holds))].argmax(axis=1), UNASSIGNED)


def _sample(codes: NDArray[np.intp]) -> NDArray[np.intp]:
    """Return all rows, or of a large table so many that the rare classes keep all of theirs."""
    drawn = np.random.default_rng(0).permutation(len(codes))
    by_class = [drawn[codes[drawn] == code] for code in np.unique(codes)]
    turn = np.concatenate([np.arange(len(rows)) for rows in by_class])
    return np.sort(np.concatenate(by_class)[turn.argsort(kind="stable")[:_ROWS]])


def _shortened(
    network: Network,
    sample: NDArray[np.intp],
    values: np.ndarray,
    worths: np.ndarray,
    count: int,
    least: float,
) -> Iterator[_Candidate]:
    """Cut down the `count` largest regions of each class to a few of their members' bounds.

    `values` is attributes x sampled rows. `worths`, classes x costs x rows, is what a rule gains
    by holding for a row.
    """
    columns, region_of_row = network["attributes"], network["region_of_row"][sample]
    signed = np.vstack([values[columns], -values[columns]])
    sides = [(column, sign) for sign in (1, -1) for column in columns]
    for choice, worth in enumerate(worths):
        for region in np.flatnonzero(network["classes"] == choice)[:count]:
            edges = np.fmin.reduce(signed[:, region_of_row == region], axis=1, initial=np.inf)
            known = np.flatnonzero(edges < np.inf)
            met = (signed >= edges[:, None])[known]
            for taken in _best_bounds(met, worth, least):
                bounds = [(*sides[bound], edges[bound]) for bound in known[taken]]
                yield _Candidate(choice, bounds, met[taken].all(axis=0))


def _best_bounds(met: NDArray[np.bool_], worth: np.ndarray, least: float) -> list[list[int]]:
    """Add bounds one by one, each time the one that gains most. Return each distinct outcome.

    `met` is bounds x rows, and `worth` costs x rows.
    """
    if not len(met):
        return []
    passes, total = met.astype(np.float32), worth.sum(axis=1)
    taken: list[list[int]] = [[] for _ in worth]
    worth = worth.copy()
    for _ in range(MAX_CONDITIONS):
        totals = worth @ passes.T
        for cost in np.flatnonzero(totals.max(axis=1) >= total + least):
            taken[cost].append(best := int(totals[cost].argmax()))
            worth[cost] *= passes[best]
            total[cost] = totals[cost, best]
    gaining = (tuple(bounds) for bounds, gain in zip(taken, total, strict=True) if gain > 0)
    return [list(bounds) for bounds in dict.fromkeys(gaining) if bounds]


def _cover(
    candidates: list[_Candidate], codes: NDArray[np.intp], weights: np.ndarray, least: float
) -> list[_Candidate]:
    """Add the candidate that gains most, while one does. Of a row's rules, the surest answers."""
    holds = np.array([candidate.holds for candidate in candidates])
    right = np.array([candidate.choice for candidate in candidates])[:, None] == codes
    doubt = _DOUBT / len(codes)
    sureness = ((holds & right) @ weights + doubt) / (holds @ weights + 2 * doubt)
    # A wrong answer costs less than a right one earns, so that few rows are left with none.
    earns = weights * np.where(right, np.float32(1), np.float32(-0.5))
    earned, surest, kept = np.zeros_like(weights), np.zeros_like(weights), []
    for _ in range(MAX_RULES):
        takes = holds & (sureness[:, None] > surest)
        gains = np.einsum("ij,ij->i", takes, earns - earned)
        if gains[best := gains.argmax()] < least:
            break
        kept.append(best)
        earned[takes[best]], surest[takes[best]] = earns[best, takes[best]], sureness[best]
    return [candidates[best] for best in sorted(kept, key=lambda best: -sureness[best])]


def _as_rule(candidate: _Candidate, values: np.ndarray, attributes: NDArray[np.intp]) -> Rule:
    """Join the bounds of each attribute, and round them."""
    columns = list(dict.fromkeys(column for column, _, _ in candidate.bounds))
    limits = np.tile([-np.inf, np.inf], (len(columns), 1))
    for column, sign, edge in candidate.bounds:
        signed, place = sign * values[column], columns.index(column)
        below = signed[signed < edge].max(initial=-np.inf)
        limits[place, int(sign < 0)] = sign * _roundest(below, edge) + 0.0  # never -0
        if below > -np.inf and np.isin(values[column], (0, 1)).all():  # a bit is on, or off
            limits[place] = sign > 0
    return {"choice": candidate.choice, "features": attributes[columns], "limits": limits}


def _roundest(below: float, edge: float) -> float:
    """Return a number of few digits that parts the training rows as `edge` does."""
    near = [edge] if np.isinf(below) else [edge, (below + edge) / 2]
    rounded = (float(f"{value:.{digits}g}") for digits in range(1, 16) for value in near)
    return next((value for value in rounded if below < value <= edge), float(edge))
