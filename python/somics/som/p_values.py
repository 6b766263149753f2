"""The p-values of SimpleSOM's CLSOM file."""

import numpy as np

from somics.data import TableLike, validate_array
from somics.som.base import BaseSOM

_BLOCK_VALUES = 1 << 22


def node_p_values(som: BaseSOM, X: TableLike, draws: int = 10_000, seed: int = 0) -> np.ndarray:
    """Return, per node, the chance that a random vector lands on it: (hits + 1) / (draws + 1).

    A random vector takes each feature from that feature's observed values in `X`. The result is
    the same for any order of the rows. It is no test of significance: on a large map every node
    has a small share, also when the data are pure noise.
    """
    pools = np.array(validate_array(None, X).T, order="C")
    pools.sort()  # missing values go last
    features = len(pools)
    observed = (~np.isnan(pools)).sum(axis=1)
    # Unlike Generator's, RandomState's stream stays the same in every NumPy.
    generator = np.random.RandomState(seed)
    nameless = som.from_weights(som._scaled(som.weights_), metric=som.metric, n_jobs=som.n_jobs)
    hits = np.zeros(som.hits_.size, dtype=np.int64)
    block = max(1, _BLOCK_VALUES // features)
    for start in range(0, draws, block):
        picks = generator.random_sample((min(block, draws - start), features)) * observed
        vectors = pools[np.arange(features), picks.astype(np.intp)]
        winners = nameless.winners(som._scaled(vectors))
        hits += np.bincount(winners[winners >= 0], minlength=hits.size)
    return np.asarray((hits + 1) / (draws + 1))
