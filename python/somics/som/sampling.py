"""Weighted samples of a tall table, from which the batch map learns in a fraction of the time.

A row's hash stands for a random number in (0, 1), and that over the row's importance is its
priority. A sample is the rows whose priority is under a threshold, each weighted by the inverse of
its chance, so its sums estimate the table's. Only a row's values decide, and not its place.

Rare rows are important: those far from a few centres of the table. So are rows that are repeated
very often, since all copies share one hash, and are drawn together or not at all.
"""

from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from somics._core import som, stats
from somics.data import Block, Blocks, Ranges
from somics.data.extent import Extent, block_extent, merge_extents
from somics.data.sample import Lowest, hash_total, lowest_rows, merge_lowest
from somics.data.weights import RowWeights

LEAST_TABLE = 10_000  # rows; a smaller table is never sampled
_ROWS_PER_NODE = 256  # in the last epoch
_ROWS_PER_AREA = 16  # before that: rows per node, times the square of the width
_LEAST_SAMPLE = 1024
_MOST_VALUES = 1 << 24  # of the sample, which is held in memory
_MOST_SHORTFALL = 3  # an epoch before the last makes do with a third of what it wants
_PILOT_ROWS = 512  # a uniform sample from the first pass, which gives the centres
_CENTERS = 16
_MOST_IMPORTANCE = 256
_BUCKETS = 1 << 16  # rows are counted by the last 16 bits of their hashes, to find repeated ones


def is_tall(blocks: Blocks) -> bool:
    """Say whether a table has enough rows to be sampled."""
    return _counted_rows(blocks) >= LEAST_TABLE


def _counted_rows(blocks: Blocks) -> int:
    return len(blocks) if blocks.weights is None else int(np.count_nonzero(blocks.weights.units))


def _rows_wanted(nodes: int, radius: float, last: bool) -> float:
    """Return the sample that an epoch needs. A node averages over the Gaussian's whole area."""
    per_node = _ROWS_PER_NODE if last else _ROWS_PER_AREA / max(radius, 0.5) ** 2
    return max(_LEAST_SAMPLE, nodes * per_node)


class _Tally(NamedTuple):
    """What the first pass learns."""

    extent: Extent
    pilot: Lowest
    bucket_rows: np.ndarray
    fingerprint: int


class _Drawn(NamedTuple):
    """Different rows in the order of their priorities. Each field has an entry per row."""

    priorities: np.ndarray
    copies: np.ndarray
    weights: np.ndarray  # of one copy, as a share of the mean weight
    importances: np.ndarray
    rows: np.ndarray


class Sampler(Ranges):
    """The ranges of a table, and samples of it for a map of up to `nodes` nodes, from two passes.

    The mean and the covariance are a sample's.
    """

    def __init__(self, blocks: Blocks, nodes: int) -> None:
        given = blocks.weights
        tally = partial(_tally, len(blocks), 1 if given is None else given.unit)
        self._tally = blocks.reduce(tally, _merge_tallies)
        super().__init__(blocks, self._tally.extent)
        self._rows = _counted_rows(blocks)
        self._room = max(_LEAST_SAMPLE, _MOST_VALUES // blocks.shape[1])
        self._size = min(_rows_wanted(nodes, 0, last=True), self._rows / 2, self._room)

    @property
    def fingerprint(self) -> int:
        """A hash of the rows and their weights, in any order."""
        return self._tally.fingerprint

    def for_epoch(self, nodes: int, radius: float, last: bool) -> Ranges:
        """Return the rows that an epoch learns from: a sample, or all if that saves little."""
        wanted = _rows_wanted(nodes, radius, last)
        if wanted > min(self._rows / 2, self._room * (1 if last else _MOST_SHORTFALL)):
            return self
        if last and self.missing:  # a feature that only a few rows have must be seen
            return self
        return self._sample(wanted)

    @cached_property
    def mean(self) -> np.ndarray:
        return self._for_start.mean

    def covariance(self) -> np.ndarray:
        return self._for_start.covariance()

    @cached_property
    def _for_start(self) -> Ranges:
        return self._sample(4 * _LEAST_SAMPLE)

    def _sample(self, size: float) -> Ranges:
        """Return about this many different rows, weighted to stand for all."""
        drawn, threshold = self._drawn
        threshold *= min(1, size / self._size)
        end = max(1, int(np.searchsorted(drawn.priorities, threshold)))
        chances = np.minimum(1, threshold * drawn.importances[:end])
        weights = RowWeights.of(drawn.copies[:end] * drawn.weights[:end] / chances)
        weights = weights._replace(unit=weights.unit * self.count / self._rows)
        rows, like = drawn.rows[:end], self.blocks
        blocks = Blocks([rows], rows.shape, metric=like.metric, n_jobs=like.n_jobs, weights=weights)
        return Ranges(blocks, self.extent._replace(observed=int(weights.units.sum(dtype=np.int64))))

    @cached_property
    def _drawn(self) -> tuple[_Drawn, float]:
        """The largest sample, in the order of priority, and its threshold."""
        pilot, bucket_rows = self._tally.pilot, self._tally.bucket_rows
        centers, squares = _centers(pilot.items)
        usual = float(np.sort(squares)[len(squares) * 9 // 10]) or 1.0
        repeated = bucket_rows > 2 * np.median(bucket_rows[::16]) + 8
        boosts = np.where(repeated, bucket_rows, 1.0)
        mean_units, size = self.count / self.unit / self._rows, self._size
        threshold = np.inf
        if len(pilot.hashes) == _PILOT_ROWS:  # how close its hashes lie tells how many rows differ
            different = min(self._rows, _PILOT_ROWS * 2.0**64 / int(pilot.hashes[-1]))
            threshold = size / different / float(_rarity(squares / usual).mean())
        highest_ordinary = np.uint64(min(threshold * 2.0**64, 2**64 - 1))

        def draw(block: Block) -> list[_Drawn]:
            hashes, units = _hashes(block), block.rows.weights
            squares = som.find_winners(block.rows, centers, block.threads)[1]
            # Most rows are ordinary, and their hash alone rules them out.
            hopeful = (
                (hashes <= highest_ordinary)
                | (squares > usual)
                | repeated.take(hashes.astype(np.uint16))
            )
            tried = np.flatnonzero(hopeful if units is None else units)
            hashes = hashes[tried]
            weights = np.ones(len(tried)) if units is None else units[tried] / mean_units
            importances = (
                _rarity(squares[tried] / usual) * weights * boosts[hashes.astype(np.uint16)]
            )
            priorities = hashes * 2.0**-64 / importances
            kept = np.flatnonzero(priorities < threshold)  # a row with no value has NaN
            # As `np.unique` with indices, but without its stable sort, which is slower.
            kept = kept[np.argsort(priorities[kept])]
            firsts = np.flatnonzero(np.diff(priorities[kept], prepend=-1))
            kept, copies = kept[firsts], np.diff(firsts, append=len(kept))
            rows = stats.Rows(block.rows.stored[tried[kept]]).values
            return [_Drawn(priorities[kept], copies, weights[kept], importances[kept], rows)]

        def merge(a: list[_Drawn], b: list[_Drawn]) -> list[_Drawn]:
            crowded = sum(len(piece.rows) for piece in a[1:] + b) > 2 * size
            return [_pooled(a + b)] if crowded else a + b

        return _pooled(self.blocks.reduce(draw, merge)), threshold


def _hashes(block: Block) -> np.ndarray:
    """Return the hash of each row. A block that is the whole table keeps them for a second pass."""
    hashes = block.memo.pop("hashes", None)
    return stats.row_hashes(block.rows, 0, block.threads) if hashes is None else hashes


def _tally(table_rows: int, unit: float, block: Block) -> _Tally:
    hashes, units = _hashes(block), block.rows.weights
    if len(hashes) == table_rows:
        block.memo["hashes"] = hashes
    counted = hashes if units is None else hashes[units > 0]
    return _Tally(
        block_extent(table_rows, block),
        lowest_rows(block, hashes, _PILOT_ROWS),
        np.bincount(counted.astype(np.uint16), minlength=_BUCKETS),
        hash_total(block, hashes, unit),
    )


def _merge_tallies(a: _Tally, b: _Tally) -> _Tally:
    return _Tally(
        merge_extents(a.extent, b.extent),
        merge_lowest(_PILOT_ROWS, a.pilot, b.pilot),
        a.bucket_rows + b.bucket_rows,
        (a.fingerprint + b.fingerprint) % 2**64,
    )


def _centers(pilot: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return centres from one step of k-means, and each row's squared distance to its nearest."""
    pilot = pilot[~np.isnan(pilot).all(axis=1)]
    seen, rows = ~np.isnan(pilot), stats.Rows(pilot)
    filled = np.where(seen, pilot, np.nansum(pilot, axis=0) / np.maximum(seen.sum(axis=0), 1))
    winners = som.find_winners(rows, filled[:_CENTERS], 1)[0]
    centers = np.stack([filled[winners == center].mean(axis=0) for center in np.unique(winners)])
    return centers, som.find_winners(rows, centers, 1)[1]


def _rarity(ratios: np.ndarray) -> np.ndarray:
    """Return 1 for an ordinary row, and more as its squared distance passes the usual one."""
    power = np.square(np.square(np.minimum(ratios, _MOST_IMPORTANCE**0.25)))
    return np.asarray(np.maximum(power, 1))


def _pooled(pieces: list[_Drawn]) -> _Drawn:
    """Join the rows drawn from several blocks. Copies of a row have one priority."""
    if len(pieces) == 1:
        return pieces[0]
    joined = _Drawn(*map(np.concatenate, zip(*pieces, strict=True)))
    _, first, which = np.unique(joined.priorities, return_index=True, return_inverse=True)
    once = _Drawn(*(array[first] for array in joined))
    return once._replace(copies=np.bincount(which, joined.copies))
