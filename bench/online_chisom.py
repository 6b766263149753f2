"""One timed chi-som fit, for online_peers.py. It runs under Python 3.13, without somics."""

import sys

import numpy as np
from chisom import Som

from timing import best_of

table, result = sys.argv[1:3]
rows, columns, epochs, repeats = map(int, sys.argv[3:])
X = np.random.default_rng(0).permutation(np.load(table))
low, high = np.quantile(X[:1000], [0.25, 0.75])
# Each new map compiles its kernels, so one is used again.
som = Som(rows, columns, X.shape[1], map_distance="euclidean", low=low, high=high, seed=0)
start = som.codebook.copy()


def fit(X: np.ndarray, epochs: int) -> np.ndarray:
    som.codebook = start.copy()
    # It still learns row by row, and recomputes its neighbourhood only once a batch.
    batch, sigma = max(len(X) // 20, 50), max(2, max(rows, columns) // 4)
    som.train(X, epochs, alpha=0.5, batchsize=batch, sigma=sigma)
    return som.codebook


fit(X[:100], 1)
seconds, weights = best_of(lambda: fit(X, epochs), repeats)
np.savez(result, seconds=seconds, weights=weights)
