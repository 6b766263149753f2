"""How many clusters, if any? A table's resamples are held against tables that have no clusters."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone
from threadpoolctl import threadpool_limits

from somics._options import RandomStateLike, check_choice, check_integer, draw_seed
from somics._text import count_of
from somics.data import TableLike, validate_blocks
from somics.data.metric import METRICS, normalized
from somics.data.sample import drawn_rows
from somics.granular import trees
from somics.granular.estimator import GranularSOM

MOST_CLUSTERS = 10  # unless a range says otherwise
SIGNIFICANT = 0.01
#: With fewer rows, a table's covariance is little but its clusters, so the null cannot keep it.
FEW_ROWS = 10
COMPARED_ROWS = 400

_ROWS_PER_CLUSTER = 10  # that are compared, at least
_OUTLIERS = 0.02  # a smaller share of the rows is no cluster, and nor is a single row
_TRIALS = (100, 1000)  # as many as 40,000 rows make up, within these bounds
_MATRIX_RESAMPLES = 50


class CountChoice(NamedTuple):
    """What `choose_count` finds."""

    table: pd.DataFrame  #: the evidence for each count, indexed by `k`
    best: int  #: 1 if there is no evidence of clusters
    rows: np.ndarray  #: the positions of the rows that were compared


def choose_count(
    X: TableLike,
    counts: Iterable[int] | None = None,
    *,
    metric: str = "euclidean",
    resamples: int | None = None,
    random_state: RandomStateLike = 0,
) -> CountChoice:
    """Choose a number of clusters by consensus over resamples, against a null.

    The null is a Gaussian cloud with the table's own covariance, so that a mere gradient is no
    cluster. For fewer than 10 rows it is the table with each feature shuffled. A count is `sound`
    if its clusters are tighter than the null's, and its last split does more than part outliers
    from the rest. Of those, the best has the highest `score`. With none, the table is one cluster.

    Parameters
    ----------
    X : table of shape (rows, features)
        Of a large one, 400 rows are compared, or 10 for each cluster if that is more.
    counts : iterable of int, default 2 to 10
        Those over half the number of rows are left out.
    metric : {"euclidean", "cosine", "correlation"}, default "euclidean"
    resamples : int, optional
        Pairs of resamples of the table. By default from 1,000 for a small table down to 100.
    random_state : int, RandomState or None, default 0

    Returns
    -------
    CountChoice
        Its `table` has `stability`, the mean adjusted Rand index between two resamples of 80% of
        the rows; `null_stability`; `gap`, the log ratio of the null's variance within clusters to
        the table's; `p`, that of the gap, allowing for all counts; and `score`, the root of the gap
        times the share of the null's instability that the table is rid of.

    Examples
    --------
    >>> from sklearn.datasets import make_blobs
    >>> choose_count(make_blobs(200, n_features=10, centers=4, random_state=0)[0]).best
    4
    >>> choose_count(np.random.default_rng(0).normal(size=(200, 10))).best
    1
    """
    check_choice("metric", metric, METRICS)
    given = range(2, MOST_CLUSTERS + 1) if counts is None else counts
    asked = sorted({check_integer("each count", count, 2) for count in given})
    if not asked:
        raise ValueError("counts is empty")
    rows, values = _compared_rows(X, metric, max(COMPARED_ROWS, _ROWS_PER_CLUSTER * asked[-1]))
    most = min(asked[-1], len(rows) // 2)
    if most < asked[0]:
        raise ValueError(
            f"X has {count_of(len(rows), 'distinct row')}, too few to judge {asked[0]} clusters; "
            "give `k` as one number"
        )
    nulls = int(np.clip(40_000 // len(rows), *_TRIALS))
    pairs = nulls if resamples is None else check_integer("resamples", resamples, 1, 10_000)
    random = np.random.default_rng(draw_seed(random_state))
    with threadpool_limits(1):  # the BLAS rounds differently on more threads
        table, divides = _evidence(normalized(metric, values), most, nulls, pairs, random)
        if metric != "euclidean":
            # Rows of one length bunch at both ends of a gradient, so test them as they were too.
            level = values.mean(axis=1, keepdims=True) if metric == "correlation" else 0
            table["p"] = table["p"].clip(lower=_least_p(values - level, most, nulls, random))

    table["sound"] = divides & (table["p"] <= SIGNIFICANT)
    ranked = table.sort_values(["sound", "score"], ascending=False).index
    best = ranked[ranked.isin(asked)][0] if table["sound"].any() else 1
    return CountChoice(table[table.index.isin(asked)], int(best), rows)


def consensus_matrix(som: GranularSOM, X: TableLike) -> pd.DataFrame:
    """Say how often each two rows share a cluster, when `som` is fitted to resamples with both.

    There are 50 resamples, each of 80% of the rows.

    Returns
    -------
    DataFrame
        Shares from 0 to 1. Both axes hold the rows' positions: of a large table, those of 400.

    Examples
    --------
    >>> consensus_matrix(GranularSOM(2), [[0], [1], [2], [10], [11], [12]]).loc[0].tolist()
    [1.0, 1.0, 1.0, 0.0, 0.0, 0.0]
    """
    rows, values = _compared_rows(X, som.metric, COMPARED_ROWS)
    size = min(len(rows), max(round(trees.RESAMPLED * len(rows)), som.n_clusters))
    trial = clone(som).set_params(n_clusters=min(som.n_clusters, size), metric="euclidean")
    trial.set_params(n_init=min(som.n_init, 3), n_jobs=1)
    random = np.random.default_rng(draw_seed(som.random_state))
    with threadpool_limits(1):
        points = _coordinates(normalized(som.metric, values))
    together, drawn = np.zeros((2, len(rows), len(rows)))
    for _ in range(_MATRIX_RESAMPLES):
        chosen = random.permutation(len(rows))[:size]
        clusters = trial.fit_predict(points[chosen])
        together[np.ix_(chosen, chosen)] += clusters[:, None] == clusters
        drawn[np.ix_(chosen, chosen)] += 1
    shares = pd.DataFrame(together / np.where(drawn > 0, drawn, np.nan), rows, rows)
    return shares.sort_index().sort_index(axis=1)


def _compared_rows(X: TableLike, metric: str, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the positions and values of distinct rows, in an order that is not the table's."""
    drawn, rows = drawn_rows(validate_blocks(None, X), count)
    values = rows.astype(np.float64)
    usable = ~np.isnan(normalized(metric, values)).all(axis=1)
    frame = pd.DataFrame(values[usable])
    return drawn[usable], np.where(frame.isna(), np.nan_to_num(frame.mean()), frame)


def _coordinates(values: np.ndarray) -> np.ndarray:
    """Return the rows' principal coordinates: the same distances, in fewer columns than rows."""
    left, lengths, _ = np.linalg.svd(values - values.mean(axis=0), full_matrices=False)
    return np.asarray((left * lengths)[:, : max(1, len(values) - 1)])


def _nulls(values: np.ndarray, count: int, random: np.random.Generator) -> Iterator[np.ndarray]:
    """Yield the distances between the rows of tables that have no clusters."""
    lengths = np.linalg.norm(_coordinates(values), axis=0)
    for _ in range(count):
        if len(values) < FEW_ROWS:
            yield trees.distances_of(random.permuted(values - values.mean(axis=0), axis=0))
        else:
            cloud = random.normal(size=(len(values), len(lengths)))
            yield trees.distances_of(np.linalg.qr(cloud - cloud.mean(axis=0))[0] * lengths)


def _evidence(
    values: np.ndarray, most: int, nulls: int, pairs: int, random: np.random.Generator
) -> tuple[pd.DataFrame, np.ndarray]:
    """Return the table of `choose_count`, and whether each count adds more than outliers."""
    distances = trees.distances_of(_coordinates(values))
    tree = trees.tree_of(distances)
    stability = np.mean([trees.agreement(distances, most, random) for _ in range(pairs)], axis=0)
    trials = np.array(
        [
            (trees.log_spread(trees.tree_of(null), most), trees.agreement(null, most, random))
            for null in _nulls(values, nulls, random)
        ]
    )
    gap, p = _gaps(trees.log_spread(tree, most), trials[:, 0])
    expected = trials[:, 1].mean(axis=0)
    gain = (stability - expected) / np.maximum(1 - expected, 1 / nulls)
    columns = {"stability": stability, "null_stability": expected, "gap": gap, "p": p}
    table = pd.DataFrame(columns, pd.RangeIndex(2, most + 1, name="k"))
    divides = trees.smaller_halves(tree, most) >= max(2, _OUTLIERS * len(values))
    return table.assign(score=np.sqrt(gap.clip(0)) * gain), divides


def _least_p(values: np.ndarray, most: int, nulls: int, random: np.random.Generator) -> float:
    tables = [trees.distances_of(_coordinates(values))], _nulls(values, nulls, random)
    own, others = (np.array([trees.log_spread(trees.tree_of(d), most) for d in t]) for t in tables)
    return float(_gaps(own[0], others)[1].min())


def _gaps(spread: np.ndarray, null_spreads: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each count's gap, and the share of all tables whose best count stands out as far."""
    gaps = null_spreads.mean(axis=0) - np.vstack([spread, null_spreads])
    scores = gaps / np.maximum(gaps.std(axis=0), 1e-9)
    return gaps[0], (scores.max(axis=1)[:, None] >= scores[0] - 1e-6).mean(axis=0)
