"""Passes over a table that is in memory, on disk or on a Dask cluster."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from typing import Any, Self, TypeVar

import numpy as np

from somics._core.stats import Rows
from somics._metric import rows_under
from somics._options import thread_count

T = TypeVar("T")
Step = Callable[[np.ndarray], np.ndarray]

# A block read from disk has about this many values.
BLOCK_VALUES = 1 << 23
# Dask merges this many results at a time.
_FAN_IN = 8


@dataclass
class Block:
    """Some consecutive rows, ready for the kernels.

    `memo` may still be there on the next pass, or be empty again, so it can only save time.
    """

    rows: Rows
    threads: int
    memo: dict[str, Any] = field(default_factory=dict)


@dataclass(eq=False)
class Blocks:
    """A table as consecutive blocks of rows.

    Parameters
    ----------
    parts : sequence
        For each block an array or a function that loads one; with `on_dask`, also a delayed array.
    shape : (int, int)
        That of the whole table, after the steps.
    feature_names : sequence of str, optional
    on_dask : bool
        Run passes on Dask's current scheduler, each block where it lives.
    steps : tuple of functions
        Applied to each block once it is loaded. Each must treat every row on its own.
    metric : str
        The metric under which the rows are normalised.
    n_jobs : int, optional
        Threads per block. On Dask the default is 1, since Dask runs many blocks at once.
    source : optional
        Only kept alive: a cluster frees a persisted array that nothing refers to.
    """

    parts: Sequence[Any]
    shape: tuple[int, int]
    feature_names: Sequence[str] | None = None
    on_dask: bool = False
    steps: tuple[Step, ...] = ()
    metric: str = "euclidean"
    n_jobs: int | None = None
    source: Any = None

    def __post_init__(self) -> None:
        self.threads = thread_count(self.n_jobs)
        self._memos: list[dict[str, Any]] = [{} for _ in self.parts]
        self._only_block: Block | None = None

    def then(self, step: Step, feature_names: Sequence[str]) -> Self:
        """Return the table that `step` makes of this one, block by block and only when read."""
        shape = (self.shape[0], len(feature_names))
        return replace(self, steps=(*self.steps, step), shape=shape, feature_names=feature_names)

    def reduce(self, function: Callable[[Block], T], merge: Callable[[T, T], T]) -> T:
        """Apply `function` to each block, and merge the results of neighbours, in order."""
        if self.on_dask:
            return self._reduce_on_dask(function, merge)
        if len(self.parts) == 1:
            self._only_block = self._only_block or self._opener(self.threads)(self.parts[0], {})
            return function(self._only_block)
        blocks = map(self._opener(self.threads), self.parts, self._memos)
        return reduce(merge, map(function, blocks))

    def map(self, function: Callable[[Block], T]) -> list[T]:
        """Apply `function` to each block, and list the results."""
        return self.reduce(lambda block: [function(block)], operator.add)

    def stack(self, function: Callable[[Block], np.ndarray]) -> np.ndarray:
        """Apply `function` to each block, and join the arrays that it returns."""
        arrays = self.map(function)
        return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)

    def whole(self) -> Rows:
        """Return all rows at once, which is for small tables. One in memory is not copied."""
        if len(self.parts) == 1 and not self.on_dask:
            return self.map(lambda block: block.rows)[0]
        return rows_under(self.metric, self.stack(lambda block: block.rows.values), self.threads)

    def _opener(self, threads: int) -> Callable[[Any, dict[str, Any]], Block]:
        return partial(_open, self.steps, self.metric, threads)

    def _reduce_on_dask(self, function: Callable[[Block], T], merge: Callable[[T, T], T]) -> T:
        from dask.delayed import delayed

        open_block = self._opener(1 if self.n_jobs is None else self.threads)
        visit = delayed(lambda part: function(open_block(part, {})))
        merge_all = delayed(lambda *results: reduce(merge, results))
        level = [visit(part) for part in self.parts]
        while len(level) > 1:
            level = [merge_all(*level[at : at + _FAN_IN]) for at in range(0, len(level), _FAN_IN)]
        result: T = level[0].compute()
        return result


def _open(
    steps: tuple[Step, ...], metric: str, threads: int, part: Any, memo: dict[str, Any]
) -> Block:
    values = part() if callable(part) else part
    for step in steps:
        values = step(values)
    dtype = np.float32 if values.dtype == np.float32 else np.float64
    return Block(rows_under(metric, np.ascontiguousarray(values, dtype), threads), threads, memo)
