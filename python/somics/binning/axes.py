"""The space in which contigs are compared. Its unit is the noise of a piece of one genome."""

from dataclasses import dataclass

import numpy as np

from somics.binning.kernels import nearest
from somics.data.contigs import Contigs
from somics.steps.signatures import principal_axes, whitening_axes

#: Noise is measured at this length.
UNIT_LENGTH = 10_000
WORD_AXES = 32
DEPTH_AXES = 16
_PIECES_PER_AXIS = 15  # further axes would be drawn along the noise of single pieces
# Below this depth the count of reads is the main noise; above it, biases that scale with depth.
_KNEE = 5.0
_LEAST_DEPTH_NOISE = 0.03
_SAMPLE = 20_000
_NEIGHBORS_AMONG = 3000
_ROWS_AT_ONCE = 1 << 10  # so that their roots stay in the cache


@dataclass(frozen=True, eq=False)
class Space:
    """The contigs that have pieces, longest first, and those pieces.

    Attributes
    ----------
    positions : ndarray of shape (contigs,)
        Where they are among all contigs.
    values, piece_values : ndarray of shape (contigs or pieces, axes)
    lengths, piece_lengths : ndarray of shape (contigs or pieces,)
        The words that were counted.
    owners : ndarray of shape (pieces,)
        The position here of each piece's contig, ascending.
    blocks : list of slice
        The axes of the words, and then those of the depths if there are any.
    """

    positions: np.ndarray
    values: np.ndarray
    lengths: np.ndarray
    piece_values: np.ndarray
    piece_lengths: np.ndarray
    owners: np.ndarray
    blocks: list[slice]

    def longest(self, count: int) -> "Space":
        """Return the first contigs, with their pieces."""
        end = np.searchsorted(self.owners, count)
        contigs = self.positions[:count], self.values[:count], self.lengths[:count]
        pieces = self.piece_values[:end], self.piece_lengths[:end], self.owners[:end]
        return Space(*contigs, *pieces, self.blocks)


def embed(contigs: Contigs, depths: np.ndarray | None) -> Space:
    """Place the contigs and their pieces. `depths` has a line for every contig."""
    positions, firsts, owners = np.unique(contigs.owners, return_index=True, return_inverse=True)
    pieces = contigs.counts[:, 0] + contigs.counts[:, 1]
    wholes = np.add.reduceat(pieces, firsts, dtype=np.uint32)
    lengths, piece_lengths = (c.sum(axis=1).astype(float) for c in (wholes, pieces))

    center, axes = _word_axes(contigs.counts[:: 1 + len(pieces) // _SAMPLE])
    values, piece_values = (_project(counts, center, axes) for counts in (wholes, pieces))
    blocks = [slice(0, values.shape[1])]
    if depths is not None:
        levels = _depth_axes(depths[positions], values, lengths)
        blocks.append(slice(values.shape[1], None))
        values = np.hstack([values, levels])
        piece_values = np.hstack([piece_values, levels[owners]])
    return Space(positions, values, lengths, piece_values, piece_lengths, owners, blocks)


def _roots(counts: np.ndarray) -> np.ndarray:
    """Return the roots of the frequencies. With the quarter, their mean is that of any length."""
    roots: np.ndarray = counts + 0.25
    roots /= counts.sum(axis=-1, keepdims=True)
    np.sqrt(roots, out=roots)
    return roots


def _word_axes(halves: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the center, and the axes along which pieces differ most from each other's noise."""
    counts = halves.sum(axis=1)
    lengths, roots = counts.sum(axis=1), _roots(counts)
    differences = _roots(halves[:, 0]) - _roots(halves[:, 1])
    whitener = whitening_axes(differences * np.sqrt(lengths / (4 * UNIT_LENGTH))[:, None])
    center = np.average(roots, axis=0, weights=lengths)
    white = (roots - center) @ whitener
    count = min(WORD_AXES, 1 + len(white) // _PIECES_PER_AXIS)
    return center, whitener @ principal_axes(white, lengths, count)


def _project(counts: np.ndarray, center: np.ndarray, axes: np.ndarray) -> np.ndarray:
    parts = np.array_split(counts, 1 + len(counts) // _ROWS_AT_ONCE)
    return np.vstack([(_roots(part) - center) @ axes for part in parts], dtype=np.float32)


def _depth_axes(depths: np.ndarray, words: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Even out the noise of low and high depths, and scale it to 1."""
    levels = 2 * np.arcsinh(np.sqrt(depths / _KNEE))
    levels -= np.average(levels, axis=0, weights=lengths)
    if levels.shape[1] > DEPTH_AXES:
        levels = levels @ principal_axes(levels, lengths, DEPTH_AXES)
    # A long contig and the one most like it in words are mostly of one genome.
    long = words[:_NEIGHBORS_AMONG]
    gaps = levels[: len(long)] - levels[nearest(long, long, 2)[:, -1]]
    # Among close relatives half of those pairs are not, and then only the smaller gaps are noise.
    quartile, median = np.quantile(np.sqrt(np.square(gaps).mean(axis=1)), [0.25, 0.5])
    noise = min(median, 2.5 * quartile)
    return np.asarray(levels / max(noise, _LEAST_DEPTH_NOISE), np.float32)
