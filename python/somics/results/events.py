"""The marker values that a result keeps, so that nothing after it reads the files again."""

from dataclasses import replace
from itertools import takewhile

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from somics.assays.cytometry import channels_of
from somics.data import Table, as_blocks
from somics.results.examine import winners_of
from somics.results.findings import Findings
from somics.steps import CenterFeatures, Selector, StandardizeFeatures, StandardizeRows
from somics.steps.pipeline import apply_steps, steps_of

KEPT_VALUES = 1 << 24
# Markers are summed up as they are before these steps: all of them, and on their own scales.
_LATE_STEPS = (Selector, CenterFeatures, StandardizeFeatures, StandardizeRows)


def with_events(findings: Findings, table: Table, used: list[str]) -> Findings:
    """Keep every event's transformed markers or, of a large study, those of a weighted sample.

    The sample has equally many events of each file and node, or all that there are, so rare
    populations are whole. Markers that are not among those `used` are state markers.
    """
    positions, weights = _stratified(_strata(findings.assignments), KEPT_VALUES // table.shape[1])
    assert findings.model is not None
    early = takewhile(lambda named: not isinstance(named[1], _LATE_STEPS), steps_of(findings.model))
    events = replace(table, values=as_blocks(table.values))  # so only those taken are transformed
    if steps := [*early]:
        events = apply_steps(Pipeline([*steps, ("last", steps[-1][1])]), events)
    events = events if len(positions) == len(events) else events.take(positions)
    values = events.array().astype(np.float32, copy=False)
    markers = channels_of(events)["display"].tolist()
    frame = pd.DataFrame(values, positions, markers, copy=False)
    state = [m for m, feature in zip(markers, events.features, strict=True) if feature not in used]
    kept = {"events": frame, "event_weights": weights, "state_markers": state}
    return replace(findings, kept={**findings.kept, **kept})


def _strata(assignments: pd.DataFrame) -> np.ndarray:
    """Number each row's file and node, or without a map its file and cluster."""
    if "row" in assignments:
        places = winners_of(assignments, int(assignments["column"].max()) + 1) + 1
    else:
        places = assignments["cluster"].to_numpy() + 1
    if "file" not in assignments:
        return np.asarray(places)
    files = assignments["file"].astype("category").cat.codes.to_numpy().astype(np.int32) + 1
    return np.asarray(files * (places.max() + 1) + places)


def _stratified(strata: np.ndarray, limit: int) -> tuple[np.ndarray, np.ndarray]:
    """Choose about `limit` rows, evenly spaced in each stratum, and say what each stands for."""
    sizes = np.bincount(strata)
    sizes = sizes[sizes > 0]
    ascending = np.sort(sizes)
    # The most from one stratum, if all smaller ones are taken whole.
    shares = (limit - np.cumsum(ascending) + ascending) // np.arange(len(sizes), 0, -1)
    taken = np.minimum(sizes, max(1, shares.max()))
    turns = np.arange(taken.sum()) - np.repeat(np.cumsum(taken) - taken, taken)
    weights = np.repeat(sizes / taken, taken)
    ranks = np.repeat(np.cumsum(sizes) - sizes, taken) + ((turns + 0.5) * weights).astype(np.int64)
    positions = np.argsort(strata, kind="stable")[ranks]
    order = positions.argsort()
    return positions[order], weights[order].astype(np.float32)
