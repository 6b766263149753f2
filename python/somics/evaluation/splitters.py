"""Folds that keep related rows together, and the protocols of the Neighborly SOM paper."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.model_selection import BaseCrossValidator, KFold, LeaveOneGroupOut, StratifiedKFold
from sklearn.utils import check_random_state

from somics._core.stats import row_hashes
from somics._options import RandomStateLike, check_choice, check_integer
from somics.data.gate import TableLike, count_rows, row_names, validate_blocks
from somics.data.labels import categories, encode_classes, validate_labels

Positions = NDArray[np.intp]

_BUNDLES = 2000


def related_rows(X: TableLike, groups: ArrayLike | None = None) -> Positions:
    """Number the sets of rows that must share a fold: those of one group, and identical ones.

    A row whose group is missing is related only to its copies. A Series is joined by its index.

    Examples
    --------
    >>> related_rows([[1], [2], [2], [3], [4]], ["a", "a", "b", "b", None]).tolist()
    [0, 0, 0, 0, 1]
    """
    blocks = validate_blocks(None, X, one_pass=True)
    copies = pd.factorize(blocks.stack(lambda block: row_hashes(block.rows, 0, block.threads)))[0]
    if groups is None:
        return copies
    rows = len(copies)
    named = categories(groups, rows, row_names(X), "groups").codes.astype(np.intp)
    ends = copies[named >= 0], rows + named[named >= 0]
    links = sparse.coo_array((np.ones(len(ends[0])), ends), (2 * rows, 2 * rows))
    return pd.factorize(connected_components(links, directed=False)[1][copies])[0]


class GroupedFolds(BaseCrossValidator):
    """Shuffled folds of whole groups, as alike in size and in classes as the groups allow.

    Unlike scikit-learn's `StratifiedGroupKFold`, it is quick where most groups are single rows.

    Parameters
    ----------
    n_splits : int, default 5
    stratify : bool, default True
        Whether `y` holds classes, to be spread evenly.
    random_state : int, RandomState or None, default 0

    Examples
    --------
    >>> folds = GroupedFolds(2).split(range(4), [0, 1, 0, 1], ["a", "a", "b", "b"])
    >>> sorted(test.tolist() for _, test in folds)
    [[0, 1], [2, 3]]
    """

    def __init__(
        self, n_splits: int = 5, stratify: bool = True, random_state: RandomStateLike = 0
    ) -> None:
        self.n_splits = n_splits
        self.stratify = stratify
        self.random_state = random_state

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """Return the number of test sets."""
        return self.n_splits

    def split(
        self, X: TableLike, y: ArrayLike | None = None, groups: Any = None
    ) -> Iterator[tuple[Positions, Positions]]:
        """Yield the positions of the training rows and of the test rows."""
        rows = count_rows(X)
        classes = encode_classes(X, y, rows)[0] if self.stratify else np.zeros(rows, np.intp)
        groups = _numbered(groups, rows, X)
        check_integer("n_splits", self.n_splits, 2, groups.max() + 1)
        if groups.max() + 1 == rows and np.bincount(classes).min() >= self.n_splits:
            kind = StratifiedKFold if self.stratify else KFold
            splitter = kind(self.n_splits, shuffle=True, random_state=self.random_state)
            yield from splitter.split(classes, classes)
            return
        groups = self._bundled(groups, classes)
        folds = self._deal(groups, classes)[groups]
        for fold in range(self.n_splits):
            yield np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)

    def _bundled(self, groups: Positions, classes: Positions) -> Positions:
        """Join a large class's single rows into random groups, since each is dealt in turn."""
        alone, random = np.bincount(groups)[groups] == 1, check_random_state(self.random_state)
        groups, bundles = groups.copy(), max(_BUNDLES, self.n_splits)
        for code in np.flatnonzero(np.bincount(classes[alone]) > bundles):
            rows = random.permutation(np.flatnonzero(alone & (classes == code)))
            groups[rows] = np.resize(groups[rows[:bundles]], len(rows))
        return _numbered(groups, len(groups))

    def _deal(self, groups: Positions, classes: Positions) -> Positions:
        """Give each group, the largest first, to the fold that has least of its classes."""
        shares = np.zeros((groups.max() + 1, classes.max() + 1))
        np.add.at(shares, (groups, classes), 1 / np.bincount(classes)[classes])
        drawn = check_random_state(self.random_state).permutation(len(shares))
        held, folds = np.zeros((self.n_splits, shares.shape[1])), np.empty(len(shares), np.intp)
        for group in drawn[np.argsort(-np.bincount(groups)[drawn], kind="stable")]:
            # A tie goes to the emptier fold, so that none stays empty.
            folds[group] = np.argmin(held @ (shares[group] + 1e-12))
            held[folds[group]] += shares[group]
        return folds


def _numbered(groups: Any, rows: int, X: TableLike | None = None) -> Positions:
    """Number the groups from 0. With no groups, each row is its own."""
    if groups is None:
        return np.arange(rows)
    return np.unique(validate_labels(X, groups, rows, "groups"), return_inverse=True)[1]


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
        groups = _numbered(groups, len(classes), X)
        for train, test in self._splitter().split(classes, None, groups):
            drawn = random.permutation(train)
            by_class = [drawn[classes[drawn] == code] for code in np.unique(classes[train])]
            size = min(map(len, by_class))
            yield np.sort(np.concatenate([rows[:size] for rows in by_class])), test

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """Return the number of test sets."""
        groups = groups if X is None else _numbered(groups, count_rows(X), X)
        return int(self._splitter().get_n_splits(groups=groups))


class BalancedSubsampling(_BalancedTraining):
    """Repeated random sub-sampling: disjoint random test sets that cover all rows.

    Each training set is the largest random sample of the other rows that has equally many of each
    class. A rare class therefore makes it small.

    Examples
    --------
    >>> y = np.array(list("aaaaaaaabbbb"))
    >>> train, test = next(BalancedSubsampling(4).split(np.eye(12), y))
    >>> bool((y[train] == "a").sum() == (y[train] == "b").sum())
    True
    """

    def __init__(self, n_splits: int = 10, random_state: RandomStateLike = 0) -> None:
        self.n_splits = n_splits
        self.random_state = random_state

    def _splitter(self) -> GroupedFolds:
        return GroupedFolds(self.n_splits, False, self.random_state)


class BalancedLeaveOneOut(_BalancedTraining):
    """Leave one row out, or one group, with training sets drawn as in `BalancedSubsampling`.

    Examples
    --------
    >>> [len(train) for train, _ in BalancedLeaveOneOut().split(np.eye(5), list("aaabb"))]
    [4, 4, 4, 2, 2]
    """

    def __init__(self, random_state: RandomStateLike = 0) -> None:
        self.random_state = random_state

    def _splitter(self) -> LeaveOneGroupOut:
        return LeaveOneGroupOut()


def make_splitter(
    y: ArrayLike,
    protocol: str = "stratified",
    folds: int | None = None,
    random_state: RandomStateLike = 0,
    groups: ArrayLike | None = None,
) -> BaseCrossValidator:
    """Return the splitter of a protocol: "stratified", "subsampling" or "leave-one-out".

    By default "stratified" has 5 folds and "subsampling" 10, or as many as the rows and their
    `groups` allow. Give its `split` the same groups.

    Examples
    --------
    >>> make_splitter(list("ab") * 10).get_n_splits()
    5
    """
    check_choice("protocol", protocol, ("stratified", "subsampling", "leave-one-out"))
    sizes = np.bincount(encode_classes(None, y, count_rows(y))[0])
    if len(sizes) < 2:
        raise ValueError("the labels name only one class; a classifier needs two or more")
    if np.count_nonzero(sizes > 1) < 2 or 2 * len(sizes) > sizes.sum():
        raise ValueError(
            f"the labels name {len(sizes):,} classes among {sizes.sum():,} rows; "
            "cross-validation needs two or more rows in a class. "
            "To predict a number, use `target`"
        )
    if protocol == "leave-one-out":
        if folds is not None:
            raise ValueError("leave-one-out has a fold for each row, so `folds` cannot be set")
        return BalancedLeaveOneOut(random_state)
    usual, most = (5, sizes.max()) if protocol == "stratified" else (10, sizes.sum())
    count = count_folds(folds, usual, min(most, _numbered(groups, sizes.sum()).max() + 1))
    if protocol == "subsampling":
        return BalancedSubsampling(count, random_state)
    return GroupedFolds(count, True, random_state)


def count_folds(folds: int | None, usual: int, most: int) -> int:
    """Return the folds that were asked for, or else the usual number, as far as it is possible."""
    return check_integer("folds", min(usual, most) if folds is None else folds, 2, most)
