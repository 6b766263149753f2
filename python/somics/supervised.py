"""What the classifiers and the regressor share: one pass over new rows, and what it gives."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import r2_score
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from somics.assignment import UNASSIGNED, ClassAssignment
from somics.data.blocks import Block, Blocks, row_spans
from somics.data.gate import TableLike, validate_array, validate_blocks
from somics.data.labels import encode_classes, validate_labels, validate_targets

# The most that a model sees at once. Its temporaries grow with the rows, and its input with both.
_BATCH_ROWS = 1 << 13
_BATCH_VALUES = 1 << 20


class Calibration(TypedDict):
    """Turns a classifier's own probabilities into `softmax(slope * evidence(them) + offsets)`."""

    slope: float
    offsets: np.ndarray
    #: The class that is chosen has the largest product of its probability and its weight.
    weights: np.ndarray


def evidence(probabilities: np.ndarray) -> np.ndarray:
    """Return logarithms that stay finite where a class got no vote."""
    return np.asarray(np.log(probabilities + 0.01))


def choose_classes(probabilities: np.ndarray, weights: np.ndarray | float) -> NDArray[np.intp]:
    """Return the position of each row's largest weighted probability, or -1 for a row of NaN."""
    best = (probabilities * weights).argmax(axis=1)
    return np.where(np.isnan(probabilities[:, 0]), UNASSIGNED, best)


class BaseClassifier(ClassifierMixin, BaseEstimator, ABC):
    """A classifier whose answers all derive from `assign`.

    Attributes
    ----------
    calibration_ : dict or None
        What `somics.train` adds: how probabilities are corrected, and a class is chosen from them.
    """

    calibration_: Calibration | None = None

    @abstractmethod
    def assign(self, X: TableLike) -> ClassAssignment:
        """Say all that the classifier can of each row, in one pass over `X`."""

    def predict(self, X: TableLike) -> np.ndarray:
        """Return the class of each row, or None for a row with no value."""
        return self.assign(X).predictions

    def score(self, X: TableLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Return the share of rows that get their class `y`. An unassigned row counts as wrong."""
        predictions = self.predict(X)
        labels = validate_labels(X, y, len(predictions))
        if isinstance(labels[0], str) != isinstance(self.classes_[0], str):
            raise ValueError("of `y` and the classes, one is text and the other numbers")
        weights = _weights(X, sample_weight, len(labels))
        return float(np.average(predictions == labels, weights=weights))

    def _learn_classes(self, X: TableLike, y: ArrayLike, rows: int) -> NDArray[np.intp]:
        """Begin a fit: record the classes, and return each row's as a position among them."""
        codes, self.classes_ = encode_classes(X, y, rows)
        self.calibration_ = None  # it was measured on the earlier fit
        return codes

    def _decide(
        self, probabilities: np.ndarray, allowed: np.ndarray | float = 1
    ) -> tuple[NDArray[np.intp], np.ndarray]:
        """Return each row's choice among the `allowed` classes, and its final probabilities."""
        if (fitted := self.calibration_) is not None:
            scores = fitted["slope"] * evidence(probabilities) + fitted["offsets"]
            probabilities, allowed = softmax(scores, axis=1), allowed * fitted["weights"]
        return choose_classes(probabilities, allowed), probabilities

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags


def regression_score(
    X: TableLike,
    y: ArrayLike,
    predictions: np.ndarray,
    mean: np.ndarray | float,
    sample_weight: ArrayLike | None,
) -> float:
    """Return R² of the `predictions` for `X`. One that is missing counts as the training `mean`."""
    targets = validate_targets(X, y, len(predictions))
    filled = np.where(np.isnan(predictions), mean, predictions)
    return float(r2_score(targets, filled, sample_weight=_weights(X, sample_weight, len(targets))))


def _weights(X: TableLike, sample_weight: ArrayLike | None, rows: int) -> np.ndarray | None:
    """Return the weights of a score, if there are any, in the order of the rows."""
    if sample_weight is None:
        return None
    return validate_labels(X, sample_weight, rows, "sample_weight")


def answer_rows(
    estimator: BaseEstimator,
    X: TableLike,
    answer: Callable[[np.ndarray, int], Sequence[np.ndarray]],
) -> list[np.ndarray]:
    """Call `answer(rows, threads)` on small float64 batches of `X`, and join its arrays."""
    check_is_fitted(estimator)
    blocks = validate_blocks(estimator, X, n_jobs=estimator.n_jobs, one_pass=True)
    batch_values = min(_BATCH_VALUES, _BATCH_ROWS * blocks.shape[1])

    def answer_block(block: Block) -> list[np.ndarray]:
        values = block.rows.values
        rows, features = values.shape
        batches = [values[span] for span in row_spans(rows, features, batch_values)]
        return Blocks(batches, (rows, features)).gather(
            lambda batch: answer(
                validate_array(None, batch.rows.values, dtype=np.float64), block.threads
            )
        )

    return blocks.gather(answer_block)
