"""The four files of the original SimpleSOM: WTSPCA, WTSSOM, CLSOM and Convergence.txt.

Their coordinates count from 0, with x the map's column and y its row.
"""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from somics.io.output import Content

_BLOCK_VALUES = 1 << 22


def node_p_values(som: Any, X: Any, draws: int = 10_000, seed: int = 0) -> np.ndarray:
    """Return, per node, the chance that a random vector lands on it: (hits + 1) / (draws + 1).

    A random vector takes each feature from that feature's observed values in `X`. The result is
    the same for any order of the rows. It is no test of significance: on a large map every node
    has a small share, also when the data are pure noise.
    """
    pools = np.array(np.asarray(X).T, order="C")
    pools.sort()  # missing values go last
    features = len(pools)
    observed = (~np.isnan(pools)).sum(axis=1)
    # Unlike Generator's, RandomState's stream stays the same in every NumPy.
    generator = np.random.RandomState(seed)
    nameless = som.from_weights(som.weights_, metric=som.metric, n_jobs=som.n_jobs)
    hits = np.zeros(som.hits_.size, dtype=np.int64)
    block = max(1, _BLOCK_VALUES // features)
    for start in range(0, draws, block):
        picks = generator.random_sample((min(block, draws - start), features)) * observed
        vectors = pools[np.arange(features), picks.astype(np.intp)]
        winners = nameless.winners(vectors)
        hits += np.bincount(winners[winners >= 0], minlength=hits.size)
    return np.asarray((hits + 1) / (draws + 1))


def simplesom_files(som: Any, X: pd.DataFrame) -> dict[str, Content]:
    """Return the files for a `BatchSOM` that was fitted to `X`, by name."""
    rows, columns, _ = som.weights_.shape
    winners = som.winners(X)
    placed = winners >= 0
    places = pd.DataFrame(
        {
            "x": np.where(placed, winners % columns, -1),
            "y": winners // columns,
            "p": np.where(placed, node_p_values(som, X)[winners], np.nan),
        },
        index=X.index,
    )
    start = clone(som).set_params(epochs=0, n_clusters=None).fit(X)
    write = partial(_write, header=f"XSIZE={columns}\nYSIZE={rows}\n")
    cycles = enumerate(som.convergence_.tolist(), start=1)
    return {
        "WTSPCA": partial(write, _by_coordinates(start.weights_)),
        "WTSSOM": partial(write, _by_coordinates(som.weights_)),
        "CLSOM": partial(write, pd.concat([places, X], axis=1)),
        "Convergence.txt": "".join(f"{cycle}\t{total}\n" for cycle, total in cycles),
    }


def _by_coordinates(weights: np.ndarray) -> pd.DataFrame:
    rows, columns, features = weights.shape
    coordinates = pd.MultiIndex.from_product([range(columns), range(rows)])
    return pd.DataFrame(weights.swapaxes(0, 1).reshape(-1, features), index=coordinates)


def _write(table: pd.DataFrame, path: Path, header: str) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(header)
        table.to_csv(file, sep="\t", header=False, na_rep="NA", lineterminator="\n")
