"""The protocols of the Neighborly SOM paper, as scikit-learn splitters."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.model_selection import BaseCrossValidator, KFold, LeaveOneOut, StratifiedKFold
from sklearn.utils import check_random_state

from somics._options import RandomStateLike, check_choice, check_integer
from somics.data.gate import TableLike, count_rows
from somics.data.labels import encode_classes

Positions = NDArray[np.intp]


class _BalancedTraining(BaseCrossValidator):
    """Takes another splitter's test sets, and cuts each training class down to the smallest."""

    random_state: RandomStateLike

    def _splitter(self) -> BaseCrossValidator:
        raise NotImplementedError

    def split(
        self, X: TableLike, y: ArrayLike | None = None, groups: Any = None
    ) -> Iterator[tuple[Positions, Positions]]:
        """Yield the positions of the training rows and of the test rows."""
        if y is None:
            raise ValueError("balanced training sets need the classes, y")
        classes = encode_classes(X, y, count_rows(X))[0]
        random = check_random_state(self.random_state)
        for train, test in self._splitter().split(classes):
            drawn = random.permutation(train)
            by_class = [drawn[classes[drawn] == code] for code in np.unique(classes[train])]
            size = min(map(len, by_class))
            yield np.sort(np.concatenate([rows[:size] for rows in by_class])), test

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """Return the number of test sets."""
        return int(self._splitter().get_n_splits(None if X is None else range(count_rows(X))))


class BalancedSubsampling(_BalancedTraining):
    """Repeated random sub-sampling: disjoint random test sets that cover all rows.

    Each training set is the largest random sample of the other rows that has equally many of each
    class. A rare class therefore makes it small.
    """

    def __init__(self, n_splits: int = 10, random_state: RandomStateLike = 0) -> None:
        self.n_splits = n_splits
        self.random_state = random_state

    def _splitter(self) -> KFold:
        return KFold(self.n_splits, shuffle=True, random_state=self.random_state)


class BalancedLeaveOneOut(_BalancedTraining):
    """Leave-one-out, with training sets drawn as in `BalancedSubsampling`."""

    def __init__(self, random_state: RandomStateLike = 0) -> None:
        self.random_state = random_state

    def _splitter(self) -> LeaveOneOut:
        return LeaveOneOut()


def make_splitter(
    y: ArrayLike,
    protocol: str = "stratified",
    folds: int | None = None,
    random_state: RandomStateLike = 0,
) -> BaseCrossValidator:
    """Return the splitter of a protocol: "stratified", "subsampling" or "leave-one-out".

    By default "stratified" has 5 folds and "subsampling" 10, or as many as the rows allow.
    """
    check_choice("protocol", protocol, ("stratified", "subsampling", "leave-one-out"))
    sizes = np.bincount(encode_classes(None, y, count_rows(y))[0])
    if len(sizes) < 2:
        raise ValueError("the labels name only one class; a classifier needs two or more")
    if np.count_nonzero(sizes > 1) < 2 or 2 * len(sizes) > sizes.sum():
        raise ValueError(
            f"the labels name {len(sizes):,} classes among {sizes.sum():,} objects; "
            "cross-validation needs two or more objects in a class"
        )
    if protocol == "leave-one-out":
        if folds is not None:
            raise ValueError("leave-one-out has a fold for each object, so folds cannot be set")
        return BalancedLeaveOneOut(random_state)
    usual, most = (5, sizes.max()) if protocol == "stratified" else (10, sizes.sum())
    count = check_integer("folds", min(usual, most) if folds is None else folds, 2, most)
    if protocol == "subsampling":
        return BalancedSubsampling(count, random_state)
    return StratifiedKFold(count, shuffle=True, random_state=random_state)
