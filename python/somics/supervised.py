"""What the classifiers and the regressor share: one pass over new rows, and what it gives."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from somics.assignment import ClassAssignment
from somics.data.blocks import Block, Blocks, row_spans
from somics.data.gate import TableLike, validate_array, validate_blocks
from somics.data.labels import validate_labels

# The most that a model sees at once. Its temporaries grow with the rows, and its input with both.
_BATCH_ROWS = 1 << 13
_BATCH_VALUES = 1 << 20


class BaseClassifier(ClassifierMixin, BaseEstimator, ABC):
    """A classifier whose answers all derive from `assign`."""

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
        weights = validate_weights(X, sample_weight, len(labels))
        return float(np.average(predictions == labels, weights=weights))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags


def validate_weights(X: TableLike, sample_weight: ArrayLike | None, rows: int) -> np.ndarray | None:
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
