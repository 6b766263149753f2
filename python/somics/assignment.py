"""What an estimator says of some rows. Every figure, table and picture derives from this."""

from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias, runtime_checkable

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, is_classifier
from sklearn.pipeline import Pipeline

from somics._core.stats import exact_sum
from somics.data import TableLike
from somics.data.gate import plain
from somics.data.sums import EXACT_SUM_UNIT

#: The node, cluster or region of a row that has none.
UNASSIGNED = -1


@dataclass(frozen=True, eq=False)
class NodeAssignment:
    """Rows on a map. Each array has an entry per row; an unassigned row has -1, or NaN.

    Attributes
    ----------
    winners, runners_up : ndarray of int32
        The nearest node and the next nearest, as `row * columns + column`.
    distances : ndarray
        To the winner, in the map's metric.
    clusters : ndarray of int32
    torn : ndarray of bool
        Whether those two nodes do not touch.
    shape : (int, int)
        The map's rows and columns.
    """

    winners: np.ndarray
    runners_up: np.ndarray
    distances: np.ndarray
    clusters: np.ndarray
    torn: np.ndarray
    shape: tuple[int, int]

    def columns(self) -> dict[str, np.ndarray]:
        """Return the columns of assignments.tsv."""
        places = np.indices(self.shape, np.int16).reshape(2, -1)
        row, column = (np.r_[place, np.int16(UNASSIGNED)][self.winners] for place in places)
        return {"cluster": self.clusters, "distance": self.distances, "row": row, "column": column}

    def quality(self) -> dict[str, float]:
        """Return the figures that need no known classes."""
        assigned = int(np.count_nonzero(self.winners != UNASSIGNED))
        return {
            "quantization_error": mean_distance(self.distances),
            "topographic_error": int(self.torn.sum()) / assigned if assigned else np.nan,
            "unassigned": len(self.winners) - assigned,
        }


@dataclass(frozen=True, eq=False)
class ClusterAssignment:
    """Rows in clusters. Each array has an entry per row; an unassigned row has -1, or NaN.

    Attributes
    ----------
    clusters, runners_up : ndarray of int32
        The nearest centre, and the next nearest.
    distances : ndarray
        To the nearest centre, in the estimator's metric.
    certainty : ndarray
        1 at a centre, and 0 on the border between two clusters.
    """

    clusters: np.ndarray
    runners_up: np.ndarray
    distances: np.ndarray
    certainty: np.ndarray

    def columns(self) -> dict[str, np.ndarray]:
        """Return the columns of assignments.tsv."""
        return {"cluster": self.clusters, "distance": self.distances, "certainty": self.certainty}

    def quality(self) -> dict[str, float]:
        """Return the figures that need no known classes."""
        return {
            "quantization_error": mean_distance(self.distances),
            "unassigned": int(np.count_nonzero(self.clusters == UNASSIGNED)),
        }


@dataclass(frozen=True, eq=False)
class ClassAssignment:
    """Rows in classes.

    Attributes
    ----------
    classes : ndarray of shape (classes,)
    choices : ndarray of shape (rows,)
        The position of each row's class, or -1 for a row with no value.
    probabilities : ndarray of shape (rows, classes), optional
        NaN for a row with no value.
    abstained, regions : ndarray of shape (rows,), optional
        For a Neighborly SOM: where the paper's rule has no answer, and the region behind each.
    """

    classes: np.ndarray
    choices: np.ndarray
    probabilities: np.ndarray | None = None
    abstained: np.ndarray | None = None
    regions: np.ndarray | None = None

    @property
    def predictions(self) -> np.ndarray:
        """Each row's class. With an unassigned row these are objects, and None is there."""
        if (self.choices != UNASSIGNED).all():
            return np.asarray(self.classes[self.choices])
        return self._or_none(self.choices)

    @property
    def firm_predictions(self) -> np.ndarray:
        """Each row's class as an object, and None where it is unassigned or the model abstains."""
        abstained = False if self.abstained is None else self.abstained
        return self._or_none(np.where(abstained, UNASSIGNED, self.choices))

    def _or_none(self, choices: np.ndarray) -> np.ndarray:
        return np.asarray(np.array([*self.classes.tolist(), None], dtype=object)[choices])

    def columns(self) -> dict[str, np.ndarray]:
        """Return the columns of assignments.tsv."""
        columns = {"prediction": self.predictions}
        if self.probabilities is not None:
            columns["probability"] = self.probabilities[np.arange(len(self.choices)), self.choices]
        if self.abstained is not None and self.regions is not None:
            columns |= {"abstained": self.abstained, "region": self.regions}
        if self.probabilities is not None:
            names = [f"probability_{name}" for name in self.classes]
            columns |= dict(zip(names, self.probabilities.T, strict=True))
        return columns

    def quality(self) -> dict[str, float]:
        """Return the figures that need no known classes."""
        quality: dict[str, float] = {"unassigned": int(np.sum(self.choices == UNASSIGNED))}
        if self.abstained is not None:
            quality["abstained"] = int(self.abstained.sum())
        return quality


@dataclass(frozen=True, eq=False)
class ValueAssignment:
    """Predicted numbers: `values` has one or several per row, and NaN for a row with no value."""

    values: np.ndarray

    def columns(self) -> dict[str, np.ndarray]:
        """Return the columns of assignments.tsv."""
        first, *others = self.values.reshape(len(self.values), -1).T
        return {"prediction": first} | {f"prediction_{n}": v for n, v in enumerate(others, 2)}

    def quality(self) -> dict[str, float]:
        """Return the figures that need no known values."""
        return {"unassigned": int(np.isnan(self.columns()["prediction"]).sum())}


Assignment: TypeAlias = NodeAssignment | ClusterAssignment | ClassAssignment | ValueAssignment


@runtime_checkable
class Assigner(Protocol):
    """A fitted estimator of somics."""

    def assign(self, X: TableLike) -> Assignment:
        """Say all that the estimator can of each row, in one pass over `X`."""


def assign(estimator: BaseEstimator, X: Any) -> Assignment:
    """Assign the rows of `X` by one of our estimators, or by a classifier or regressor of others.

    Either may be the last step of a Pipeline.
    """
    if isinstance(estimator, Pipeline):
        *steps, last = (step for _, step in estimator.steps if step not in (None, "passthrough"))
        for step in steps:
            X = step.transform(X)
        return assign(last, X)
    if isinstance(estimator, Assigner):
        return estimator.assign(X)
    X = plain(X)
    predictions = np.asarray(estimator.predict(X))
    if not is_classifier(estimator):
        return ValueAssignment(predictions)
    classes = np.asarray(estimator.classes_)
    # scikit-learn's way to say that a classifier has no probabilities is to lack the method.
    probabilities = estimator.predict_proba(X) if hasattr(estimator, "predict_proba") else None
    choices = pd.Index(classes).get_indexer(pd.Index(predictions))
    return ClassAssignment(classes, choices, probabilities)


def mean_distance(distances: np.ndarray) -> float:
    """Return the mean of the distances that are not NaN, to the same bits in any order."""
    count = len(distances) - int(np.isnan(distances).sum())
    return exact_sum(distances) / (count * EXACT_SUM_UNIT) if count else np.nan
