"""Known genomes: which of them a sequence is from, and which of their own windows are foreign."""

from typing import Any, TypedDict

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from somics.steps.signatures import noise_within, sample_of_roots, whitening_axes

UNKNOWN = "unknown"
_FREEDOM = 6
_DECAY = 0.85  # a window's variance goes as its length ** -_DECAY
_LONG = 40_000  # up to this length
_FARTHEST = 1.8  # times a genome's variance
# The log odds that a name needs. Few genomes say little of how genomes spread, and so need less.
_ODDS, _DOUBT = 1.5, 10
_POOLED_ROWS = 5
_PAIRS = 20_000
_OWN_GENOME = 100  # a record of so many windows is compared with itself, not with its file


class References(TypedDict):
    """A sphere per genome, in the axes in which its windows' noise is 1. A model file holds it."""

    names: list[str]
    axes: np.ndarray  #: features x axes
    centers: np.ndarray  #: genomes x axes
    variances: np.ndarray
    length: float  #: of the windows


def fit_references(frequencies: Any, genomes: "pd.Series[Any]", length: float) -> References | None:
    """Describe each genome by its windows of some `length`, if there are two genomes or more."""
    positions, roots = sample_of_roots(frequencies)
    codes, names = pd.factorize(genomes.iloc[positions], sort=True)
    roots, codes = roots[codes >= 0], codes[codes >= 0]
    if not 2 <= len(names) <= len(roots) / 2:
        return None
    with threadpool_limits(1):  # the BLAS rounds differently on more threads
        # Axes fit the rows that they come from too well, so the others give the widths.
        axes = whitening_axes(noise_within(roots[::2], codes[::2]))
        white = roots @ axes
    centers = pd.DataFrame(white).groupby(codes).mean().to_numpy()
    squares, codes = np.square(white - centers[codes]).mean(axis=1)[1::2], codes[1::2]
    sums, counts = (np.bincount(codes, part, len(names)) for part in (squares, None))
    variances = (sums + _POOLED_ROWS * (squares.mean() or 1)) / (counts + _POOLED_ROWS)
    return References(
        names=list(map(str, names)),
        axes=axes,
        centers=centers,
        variances=variances,
        length=float(length),
    )


def name_rows(references: References, frequencies: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Give each row its likeliest genome, unless all of them together explain it as well."""
    centers, count = references["centers"], references["axes"].shape[1]
    noise = (min(references["length"], _LONG) / np.minimum(lengths, _LONG))[:, None] ** _DECAY

    def log_density(squares: np.ndarray, log_volume: np.ndarray) -> np.ndarray:
        return np.asarray(-(log_volume + (_FREEDOM + count) * np.log1p(squares / _FREEDOM)) / 2)

    with threadpool_limits(1):
        white = np.sqrt(frequencies.clip(0)) @ references["axes"]
        widths, directions = np.linalg.eigh(np.cov(centers.T))
        offsets = (white - centers.mean(axis=0)) @ directions
        squares = (white**2).sum(axis=1)[:, None] - 2 * white @ centers.T + (centers**2).sum(axis=1)
    variances = noise * references["variances"]
    scores = log_density(squares / variances, count * np.log(variances))
    widths = widths.clip(0) + noise * np.median(references["variances"])
    together = log_density((offsets**2 / widths).sum(axis=1), np.log(widths).sum(axis=1))
    together += _ODDS - _DOUBT / len(centers)
    best = np.arange(len(white)), scores.argmax(axis=1)
    known = (scores[best] > together) & ((squares / variances)[best] < _FARTHEST * count)
    return np.where(known, np.array(references["names"], object)[best[1]], UNKNOWN)


def foreignness(frequencies: np.ndarray, places: pd.DataFrame) -> np.ndarray:
    """Return each window's distance from its genome's median signature, where 1 is typical.

    A window is averaged with those beside it. `places` has `file`, `record`, `position`.
    """
    places = places.reset_index(drop=True)
    files = places.groupby("file", dropna=False).ngroup()
    records = places.groupby(["file", "record"], dropna=False).ngroup()
    long = records.groupby(records).transform("size") >= _OWN_GENOME
    genomes = pd.factorize(records.where(long, -1 - files))[0]
    order = np.lexsort((pd.to_numeric(places["position"]), records))
    joined = np.diff(records.to_numpy()[order]) == 0
    before, after = order[:-1][joined], order[1:][joined]
    roots, stride = np.sqrt(frequencies.clip(0), dtype=np.float32), 1 + len(before) // _PAIRS
    # Noise is taken between adjacent windows. About the mean, it would whiten the islands away.
    steps = np.nan_to_num(roots[after[::stride]] - roots[before[::stride]]).astype(float)
    with threadpool_limits(1):
        white = pd.DataFrame(roots @ whitening_axes(steps).astype(np.float32))
    offsets = (white - white.groupby(genomes).transform("median")).to_numpy()
    sums, counts = offsets.copy(), np.ones(len(order))
    for rows, beside in (before, after), (after, before):
        sums[rows] += offsets[beside]
        counts[rows] += 1
    distances = pd.Series(np.linalg.norm(sums, axis=1) / np.sqrt(counts))
    return np.asarray(distances / distances.groupby(genomes).transform("median"))
