"""From contigs to bins: the map's basins, then merging and splitting around a mixture."""

from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from somics.binning.axes import UNIT_LENGTH, Space, embed
from somics.binning.mixture import BACKGROUND, Membership, refine
from somics.binning.moves import merge, split
from somics.binning.seeds import basins, fit_map
from somics.data.contigs import Contigs
from somics.som.batch import BatchSOM

_FOUNDING_LENGTH = 1500  # shorter contigs join bins, but do not make any
_TURNS, _ROUNDS, _LAST_ROUNDS = 4, 3, 6
_SURE = 0.8
# Scraps of several rare genomes can pass for one. A bin of a lower N50 must stand well apart.
_SCRAP_N50, _SCRAPS_SURE = 2500, 0.999


@dataclass(frozen=True, eq=False)
class Binning:
    """What `find_bins` found. Each array has a line per contig.

    Attributes
    ----------
    bins : ndarray of int32
        From 0, the bin of the most bases, or -1 for none.
    probabilities : ndarray
        That of a contig's bin under the model, or NaN.
    values : ndarray of shape (contigs, axes)
        The contigs as the map sees them; NaN for those without pieces.
    features : list of str
    som : BatchSOM
    """

    bins: np.ndarray
    probabilities: np.ndarray
    values: np.ndarray
    features: list[str]
    som: BatchSOM


def find_bins(contigs: Contigs, depths: np.ndarray | None, min_bin: int) -> Binning:
    """Bin the contigs, and keep the bins of `min_bin` bases. `depths` is contigs by samples."""
    with threadpool_limits(1, "blas"):  # its sums depend on the number of threads
        space = embed(contigs, depths)
        total = len(space.lengths)
        founders = space.longest(
            max(int((space.lengths >= _FOUNDING_LENGTH).sum()), -(-total // 2))
        )
        som = fit_map(founders)
        groups = _find_groups(founders, 1 + basins(som)[som.winners(founders.values)])
        groups = np.pad(groups, (0, total - len(groups)), constant_values=BACKGROUND)
        found = refine(space, groups, _LAST_ROUNDS, shaped=True)

    count = len(contigs.table)
    bins = np.full(count, -1, np.int32)
    bins[space.positions] = _bins(
        found, contigs.table["length"].to_numpy()[space.positions], min_bin
    )
    probabilities = np.full(count, np.nan)
    probabilities[space.positions] = found.probabilities
    values = np.full((count, space.values.shape[1]), np.nan, np.float32)
    values[space.positions] = space.values
    features = [
        f"{name} {axis + 1}"
        for name, block in zip(("words", "depth"), space.blocks, strict=False)
        for axis in range(values[:, block].shape[1])
    ]
    return Binning(bins, np.where(bins < 0, np.nan, probabilities), values, features, som)


def _find_groups(space: Space, groups: np.ndarray) -> np.ndarray:
    for _ in range(_TURNS):
        found = refine(space, groups, _ROUNDS)
        # Long contigs in the background may be a genome that has no group yet.
        strays = (found.groups == BACKGROUND) & (space.lengths >= UNIT_LENGTH)
        groups = np.where(strays, found.groups.max() + 1, found.groups)
        groups = split(space, merge(space, groups, found.typicality), found.typicality)
    return groups


def _bins(found: Membership, lengths: np.ndarray, min_bin: int) -> np.ndarray:
    """Keep the sure contigs of the groups that pass for genomes, and number those by size."""
    groups, sure = found.groups, found.probabilities >= _SURE
    sizes = np.bincount(groups, lengths * sure)
    assembled = 2 * np.bincount(groups, lengths * sure * (lengths >= _SCRAP_N50)) >= sizes
    apart = np.bincount(groups, found.probabilities - _SCRAPS_SURE) >= 0
    kept = (sizes >= min_bin) & (assembled | apart)
    kept[BACKGROUND] = False
    ranks = np.argsort(np.argsort(-sizes * kept, kind="stable"))
    return np.where(sure & kept[groups], ranks[groups], -1)
