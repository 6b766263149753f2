"""Keep with a model what it was trained on, and hold new rows against that."""

import numpy as np
from sklearn.base import BaseEstimator

from somics.assignment import Assignment, ClusterAssignment, NodeAssignment
from somics.data import Table
from somics.domain import fit_domain, other_scale, outside, scale_of
from somics.steps.pipeline import final_step, needed_features

_SAMPLE_VALUES = 1 << 20
_SAMPLE_ROWS = (200, 4000)
_RAW_KINDS = ("counts", "intensities", "proteomics", "fcs")


def keep_domain(
    model: BaseEstimator,
    table: Table,
    rows: Table,
    assignment: Assignment,
    learnt: np.ndarray | None,
) -> None:
    """Give the model `training_`, from the `table` and its `rows` after the steps.

    `learnt` has the positions of the rows that it was fitted to, unless those are all.
    """
    positions, metric, near = _sample_positions(rows, learnt), None, None
    if isinstance(assignment, NodeAssignment | ClusterAssignment):
        metric, distances = final_step(model).metric, assignment.distances[positions]
        if np.isnan(distances).all():
            return
        near = float(np.nanquantile(distances, 0.95))
    model.training_ = {
        "scale": scale_of(_raw_sample(model, table, learnt)),
        "domain": fit_domain(rows.take(positions).array(), metric),
        "near": near,
    }


def rows_outside(model: BaseEstimator, rows: Table, assignment: Assignment) -> np.ndarray | None:
    """Mark the rows that are unlike the training rows, if the model knows what those were."""
    if (training := vars(model).get("training_")) is None:
        return None
    if not isinstance(assignment, NodeAssignment | ClusterAssignment):
        return outside(training["domain"], rows)
    # A row that is close to a node is inside, however rare its kind. That also spares most tests.
    marks = assignment.distances > training["near"]
    if marks.mean() > 0.2:  # too many to copy
        return np.asarray(marks & outside(training["domain"], rows))
    if marks.any():
        marks[marks] = outside(training["domain"], rows.take(np.flatnonzero(marks)))
    return np.asarray(marks)


def require_same_scale(model: BaseEstimator, table: Table, share_outside: float) -> None:
    """Refuse a table that is logged, transformed or in units other than the training table's."""
    trained, new = model.training_["scale"], scale_of(_raw_sample(model, table, None))
    if how := other_scale(trained, new, raw=table.kind in _RAW_KINDS, outside=share_outside):
        raise ValueError(
            f"its values are on another scale than the model's: most lie from {new['low']:.3g} to "
            f"{new['high']:.3g}, and the training table's from {trained['low']:.3g} to "
            f"{trained['high']:.3g}, so {how}. Give them as that table was, or add `any_scale`"
        )


def _sample_positions(table: Table, among: np.ndarray | None) -> np.ndarray:
    count = len(table) if among is None else len(among)
    wanted = min(count, int(np.clip(_SAMPLE_VALUES // table.shape[1], *_SAMPLE_ROWS)))
    positions = np.sort(np.random.default_rng(0).choice(count, wanted, replace=False))
    return positions if among is None else among[positions]


def _raw_sample(model: BaseEstimator, table: Table, among: np.ndarray | None) -> np.ndarray:
    """Return some rows before the steps, in the features that any new table must have."""
    sample, needed = table.take(_sample_positions(table, among)), needed_features(model)
    return (sample if needed is None else sample.select(needed)).array()
