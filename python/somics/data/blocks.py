"""Passes over a table that is in memory, on disk or on a Dask cluster."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from itertools import accumulate, starmap
from typing import Any, Self, TypeAlias, TypeVar

import numpy as np
from scipy import sparse

from somics._core.stats import Rows
from somics._options import thread_count
from somics._threads import map_in_threads
from somics.data.metric import rows_under
from somics.data.weights import RowWeights

T = TypeVar("T")
#: Turns some dense rows into as many others, each on its own.
RowFunction = Callable[[np.ndarray], np.ndarray]

# A block that has to be read or expanded has about this many values.
BLOCK_VALUES = 1 << 22
# Steps run on this many values at a time, so that their temporaries stay in the cache.
_CHUNK_VALUES = 1 << 17
# Dask merges this many results at a time.
_FAN_IN = 8


@dataclass
class Block:
    """Some consecutive rows, ready for the kernels.

    `span` is their place in the table. `memo` may still be there on the next pass, or be empty
    again, so it can only save time.
    """

    rows: Rows
    span: slice
    threads: int
    memo: dict[str, Any] = field(default_factory=dict)


@dataclass(eq=False)
class Blocks:
    """A table as consecutive blocks of rows. `numpy.asarray` reads all of it.

    Parameters
    ----------
    parts : sequence
        For each block an array or a function that loads one; with `on_dask`, also a delayed array.
    shape : (int, int)
        That of the whole table, after the steps.
    feature_names : sequence of str, optional
    sizes : sequence of int
        The rows of each part, unless the parts are arrays.
    on_dask : bool
        Run passes on Dask's current scheduler, each block where it lives.
    steps : tuple of functions
        Applied to each block once it is loaded. Each must treat every row on its own.
    metric : str
        The metric under which the rows are normalised.
    n_jobs : int, optional
        Threads per block. On Dask the default is 1, since Dask runs many blocks at once.
    source : optional
        What the parts were cut from. A cluster frees a persisted array that nothing refers to.
    weights : RowWeights, optional
        How much each row counts in the kernels' sums.
    """

    parts: Sequence[Any]
    shape: tuple[int, int]
    feature_names: Sequence[str] | None = None
    sizes: Sequence[int] = ()
    on_dask: bool = False
    steps: tuple[RowFunction, ...] = ()
    metric: str = "euclidean"
    n_jobs: int | None = None
    source: Any = None
    weights: RowWeights | None = None

    def __post_init__(self) -> None:
        self.sizes = self.sizes or [len(part) for part in self.parts]
        self.threads = thread_count(self.n_jobs)
        ends = list(accumulate(self.sizes))
        self._spans = [slice(end - size, end) for size, end in zip(self.sizes, ends, strict=True)]
        self._units = [None if self.weights is None else self.weights.units[s] for s in self._spans]
        self._memos: list[dict[str, Any]] = [{} for _ in self.parts]
        self._only_block: Block | None = None

    def __len__(self) -> int:
        return self.shape[0]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self.stack(lambda block: block.rows.values), dtype, copy=copy or None)

    def then(self, step: RowFunction, features: int) -> Self:
        """Return the table that `step` makes of this one, block by block and only when read."""
        shape = (self.shape[0], features)
        return replace(self, steps=(*self.steps, step), shape=shape, feature_names=None)

    def joined_with(
        self, of_rows: np.ndarray, join: Callable[[np.ndarray, np.ndarray], np.ndarray], width: int
    ) -> "Blocks":
        """Do as `then` does, for a step that also takes each block's part of `of_rows`."""

        def load(part: Any, span: slice) -> np.ndarray:
            size = span.stop - span.start
            block = replace(self, parts=[part], shape=(size, self.shape[1]), sizes=[size])
            return join(np.asarray(block), of_rows[span])

        parts = [partial(load, *placed) for placed in zip(self.parts, self._spans, strict=True)]
        return Blocks(parts, (len(self), width), sizes=self.sizes)

    def uncut(self) -> Self:
        """Return a CSR matrix as one block, for passes that leave the rows to the kernels.

        These expand a few rows at a time, whereas `rows.values` would expand them all. Any other
        table, and one with steps, stays as it is.
        """
        if self.steps or not _kernels_read(self.source):
            return self
        return replace(self, parts=[self.source], sizes=[len(self)])

    def cut(self) -> Self:
        """Undo `uncut`, so that a block's `rows.values` stays small."""
        if not _kernels_read(self.source):
            return self
        pieces = as_blocks(self.source)
        return replace(self, parts=pieces.parts, sizes=pieces.sizes)

    def take(self, positions: np.ndarray) -> np.ndarray:
        """Return the rows at these positions, which are ascending. Only they undergo the steps."""

        def pick(part: Any, rows: np.ndarray) -> np.ndarray:
            return _apply(steps, (part() if callable(part) else part)[rows], threads)

        steps, threads = self.steps, 1 if self.on_dask else self.threads
        starts = [span.start for span in self._spans]
        inside = np.split(positions, np.searchsorted(positions, starts[1:]))
        # A part that holds none of them is not read, but for one that gives the type.
        holders = [at for at, rows in enumerate(inside) if len(rows)] or [0]
        wanted = [(self.parts[at], inside[at] - starts[at]) for at in holders]
        if self.on_dask:
            from dask.base import compute
            from dask.delayed import delayed

            return np.concatenate(compute(*starmap(delayed(pick), wanted)))
        pieces = list(starmap(pick, wanted))
        return pieces[0] if len(pieces) == 1 else np.concatenate(pieces)

    def reduce(self, function: Callable[[Block], T], merge: Callable[[T, T], T]) -> T:
        """Apply `function` to each block, and merge the results of neighbours, in order."""
        if self.on_dask:
            return self._reduce_on_dask(function, merge)
        open_block = self._opener(self.threads)
        blocks = map(open_block, self.parts, self._spans, self._units, self._memos)
        if len(self.parts) == 1:
            self._only_block = self._only_block or next(blocks)
            return function(self._only_block)
        return reduce(merge, map(function, blocks))

    def map(self, function: Callable[[Block], T]) -> list[T]:
        """Apply `function` to each block, and list the results."""
        return self.reduce(lambda block: [function(block)], operator.iadd)

    def stack(self, function: Callable[[Block], np.ndarray]) -> np.ndarray:
        """Apply `function`, which gives an array with an entry per row, and join the arrays."""
        return self.gather(lambda block: (function(block),))[0]

    def gather(self, function: Callable[[Block], Sequence[np.ndarray]]) -> list[np.ndarray]:
        """Do as `stack` does, for a function that gives several arrays."""
        if len(self.parts) == 1 or self.on_dask:
            pieces = zip(*self.map(function), strict=True)
            return [arrays[0] if len(arrays) == 1 else np.concatenate(arrays) for arrays in pieces]
        joined: list[np.ndarray] = []

        def fill(block: Block) -> None:
            arrays = function(block)
            if not joined:
                joined.extend(np.empty((len(self), *a.shape[1:]), a.dtype) for a in arrays)
            for whole, array in zip(joined, arrays, strict=True):
                whole[block.span] = array

        self.map(fill)
        return joined

    def whole(self) -> Rows:
        """Return all rows at once, which is for small tables. One in memory is not copied."""
        if len(self.parts) == 1 and not self.on_dask:
            return self.map(lambda block: block.rows)[0]
        units = None if self.weights is None else self.weights.units
        return rows_under(self.metric, np.asarray(self), self.threads, units)

    def _opener(self, threads: int) -> Callable[..., Block]:
        return partial(_open, self.steps, self.metric, threads)

    def _reduce_on_dask(self, function: Callable[[Block], T], merge: Callable[[T, T], T]) -> T:
        from dask.delayed import delayed

        open_block = self._opener(1 if self.n_jobs is None else self.threads)
        visit = delayed(lambda part, span, units: function(open_block(part, span, units, {})))
        merge_all = delayed(lambda *results: reduce(merge, results))
        level = list(map(visit, self.parts, self._spans, self._units))
        while len(level) > 1:
            level = [merge_all(*level[at : at + _FAN_IN]) for at in range(0, len(level), _FAN_IN)]
        result: T = level[0].compute()
        return result


#: The numbers of a table: float32 or float64, and NaN where missing.
Values: TypeAlias = np.ndarray | sparse.csr_array | Blocks


def as_blocks(values: Values) -> Blocks:
    """Cut values into blocks without reading them. An array in memory stays one block."""
    if isinstance(values, Blocks):
        return values
    rows, features = values.shape
    if isinstance(values, np.ndarray) and not isinstance(values, np.memmap):
        return Blocks([values], (rows, features))
    spans = row_spans(rows, features, BLOCK_VALUES)
    parts = [partial(operator.getitem, values, span) for span in spans]
    sizes = [span.stop - span.start for span in spans]
    return Blocks(parts, (rows, features), sizes=sizes, source=values)


def of_each_row(function: RowFunction, values: Values) -> np.ndarray:
    """Return the number that `function` finds for each row, with no temporary as large as all."""
    column = as_blocks(values).then(lambda rows: function(rows).reshape(-1, 1), 1)
    return np.asarray(column).ravel()


def row_spans(rows: int, features: int, values: int) -> list[slice]:
    """Cut a table's rows into runs of about this many values."""
    step = max(1, values // max(1, features))
    return [slice(start, min(start + step, rows)) for start in range(0, rows, step)]


def dense(values: Any) -> np.ndarray:
    """Return an array, a masked array or a sparse matrix as floats; what is masked is missing."""
    dtype = np.float32 if values.dtype == np.float32 else np.float64
    if isinstance(values, np.ma.MaskedArray):
        values = np.ma.filled(values.astype(dtype), np.nan)
    is_sparse = sparse.issparse(values)
    return np.ascontiguousarray(values.toarray() if is_sparse else values, dtype)


def _kernels_read(values: Any) -> bool:
    """Say whether this is a sparse matrix that the kernels take as it is."""
    return (
        isinstance(values, sparse.csr_array)
        and bool(values.has_canonical_format)
        and values.dtype in (np.float32, np.float64)
    )


def _open(
    steps: tuple[RowFunction, ...],
    metric: str,
    threads: int,
    part: Any,
    span: slice,
    units: np.ndarray | None,
    memo: dict[str, Any],
) -> Block:
    values = part() if callable(part) else part
    if steps or not _kernels_read(values):
        values = _apply(steps, values, threads)
    return Block(rows_under(metric, values, threads, units), span, threads, memo)


def _apply(steps: tuple[RowFunction, ...], values: Any, threads: int) -> np.ndarray:
    if not steps:
        return dense(values)

    def prepared(span: slice) -> np.ndarray:
        return dense(reduce(lambda rows, step: step(rows), steps, dense(values[span])))

    first, *others = row_spans(values.shape[0], values.shape[1], _CHUNK_VALUES) or [slice(0)]
    start = prepared(first)
    if not others:
        return start
    result = np.empty((values.shape[0], start.shape[1]), start.dtype)
    result[first] = start
    map_in_threads(lambda span: result.__setitem__(span, prepared(span)), others, threads)
    return result
