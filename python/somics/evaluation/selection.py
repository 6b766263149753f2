"""Gene selection for wide tables."""

import operator
from collections.abc import Iterator
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import Tags

from somics._options import check_integer
from somics.data import Block, Blocks, TableLike, validate_array, validate_blocks
from somics.data.labels import encode_classes, validate_labels
from somics.steps.scored import ScoreSelector

_GENES = 200


def default_selection(rows: int, features: int, count: int = _GENES) -> int | None:
    """Return `count` if the features outnumber both that and the rows; else None, to keep all.

    Examples
    --------
    >>> default_selection(rows=40, features=7000), default_selection(rows=40, features=30)
    (200, None)
    """
    return count if features > max(rows, count) else None


class _TargetSelector(ScoreSelector):
    def __init__(self, k: int = _GENES) -> None:
        self.k = k

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


class AnovaSelector(_TargetSelector):
    """Keep the `k` features whose means differ most between the classes, by ANOVA's F.

    Unlike scikit-learn's `SelectKBest`, it takes missing values: they are left out of the F
    statistic, and stay missing. It reads the table in blocks, so a sparse one is never dense whole.

    Parameters
    ----------
    k : int, default 200
        The features to keep, or all if there are fewer.

    Attributes
    ----------
    scores_ : ndarray of shape (features,)
        F, or 0 where a feature is constant or has too few values.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> AnovaSelector(2).fit(*load_iris(return_X_y=True)).get_support(indices=True)
    array([2, 3])
    """

    def fit(self, X: TableLike, y: ArrayLike | None = None) -> Self:
        """Score each feature on these rows."""
        check_integer("k", self.k, 1)
        blocks = validate_blocks(self, X, reset=True, one_pass=True)
        counts, totals, squares = _class_sums(blocks, encode_classes(X, y, len(blocks))[0])
        count, classes = counts.sum(axis=0), np.count_nonzero(counts, axis=0)
        with np.errstate(divide="ignore", invalid="ignore"):
            offsets = totals / counts - totals.sum(axis=0) / count
            between = np.nansum(counts * offsets**2, axis=0) / (classes - 1)
            scores = between / (squares.sum(axis=0) / (count - classes))
        self.scores_ = np.where((classes > 1) & (scores > 0), scores, 0)
        return self


class CorrelationSelector(_TargetSelector):
    """Keep the `k` features that correlate most with a number, up or down.

    It treats missing values and large tables as `AnovaSelector` does.

    Parameters
    ----------
    k : int, default 200

    Attributes
    ----------
    scores_ : ndarray of shape (features,)
        F of the regression on the feature, or 0 where that is constant or has too few values.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> CorrelationSelector(2).fit(*load_diabetes(return_X_y=True)).get_support(indices=True)
    array([2, 8])
    """

    def fit(self, X: TableLike, y: ArrayLike | None = None) -> Self:
        """Score each feature on these rows."""
        check_integer("k", self.k, 1)
        blocks = validate_blocks(self, X, reset=True, one_pass=True)
        targets = validate_labels(X, y, len(blocks)).astype(np.float64)
        low, targets = _lowest(blocks), targets - targets.mean()

        def add(block: Block) -> np.ndarray:
            x = block.rows.values - low
            seen, x, t = ~np.isnan(x), np.nan_to_num(x), targets[block.span]
            return np.array([seen.sum(0), x.sum(0), t @ seen, t @ x, (x * x).sum(0), t**2 @ seen])

        n, x, t, xt, xx, tt = blocks.reduce(add, operator.add)
        with np.errstate(divide="ignore", invalid="ignore"):
            explained = np.minimum((n * xt - x * t) ** 2 / (n * xx - x * x) / (n * tt - t * t), 1)
            scores = (n - 2) * explained / (1 - explained)
        self.scores_ = np.where((n > 2) & (scores > 0), scores, 0)
        return self


def _lowest(blocks: Blocks) -> np.ndarray:
    """From its smallest value, a constant feature is exactly 0 and leaves no rounding error."""
    low = blocks.reduce(lambda b: np.fmin.reduce(validate_array(None, b.rows.values)), np.fmin)
    return np.asarray(low, np.float64)


def _class_sums(blocks: Blocks, codes: NDArray[np.intp]) -> tuple[np.ndarray, ...]:
    """Return the counts, totals and sums of squares about the mean, each classes x features."""
    classes, low = range(codes.max() + 1), _lowest(blocks)

    def by_class(block: Block) -> Iterator[np.ndarray]:
        return (block.rows.values[codes[block.span] == code] - low for code in classes)

    def count_and_add(block: Block) -> np.ndarray:
        sums = [((~np.isnan(X)).sum(axis=0), np.nansum(X, axis=0)) for X in by_class(block)]
        return np.stack(sums, axis=1)

    counts, totals = blocks.reduce(count_and_add, operator.add)
    means = totals / np.maximum(counts, 1)

    def add_squares(block: Block) -> np.ndarray:
        pairs = zip(by_class(block), means, strict=True)
        return np.array([np.nansum((X - mean) ** 2, axis=0) for X, mean in pairs])

    return counts, totals, blocks.reduce(add_squares, operator.add)
