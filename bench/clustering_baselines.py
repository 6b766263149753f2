"""The methods that the SOMGCL paper compares with, and two standard ones.

Each takes the rows, the number of clusters and a seed, and returns a cluster per row.
"""

import numpy as np
from kmedoids import fasterpam
from scipy.spatial.distance import cdist
from sklearn.cluster import AgglomerativeClustering, KMeans, kmeans_plusplus

STARTS = 10


def k_means(X: np.ndarray, count: int, seed: int) -> np.ndarray:
    return KMeans(count, n_init=STARTS, random_state=seed).fit_predict(X)


def ward(X: np.ndarray, count: int, seed: int) -> np.ndarray:
    return AgglomerativeClustering(count).fit_predict(X)


def c_medoids(X: np.ndarray, count: int, seed: int) -> np.ndarray:
    distances, starts = cdist(X, X), range(STARTS * seed, STARTS * (seed + 1))
    fits = (fasterpam(distances, int(count), random_state=start, n_cpu=1) for start in starts)
    return np.asarray(min(fits, key=lambda fit: fit.loss).labels, dtype=int)


def cluster_ensemble(X: np.ndarray, count: int, seed: int) -> np.ndarray:
    """CEM, which the paper does not define: here the consensus of k-means on 20 resamples."""
    random, apart = np.random.RandomState(seed), np.zeros((len(X), len(X)))
    for _ in range(20):
        sample = X[random.permutation(len(X))[: round(0.8 * len(X))]]
        labels = KMeans(count, n_init=1, random_state=random).fit(sample).predict(X)
        apart += labels[:, None] != labels
    return AgglomerativeClustering(count, metric="precomputed", linkage="average").fit_predict(
        apart
    )


def rough_fuzzy_c_means(X: np.ndarray, count: int, seed: int) -> np.ndarray:
    """RRFCM, after Maji and Paul (2013) but not checked against their text."""
    random = np.random.RandomState(seed)
    fits = [_rough_fuzzy_distances(X, count, random) for _ in range(STARTS)]
    return min(fits, key=lambda squares: squares.min(axis=1).sum()).argmin(axis=1)


def _rough_fuzzy_distances(X: np.ndarray, count: int, random: np.random.RandomState) -> np.ndarray:
    lower_weight = 0.95
    centers = kmeans_plusplus(X, count, random_state=random)[0]
    # A centre on a row would give that row all of its fuzzy weight, so start from the means.
    nearest = cdist(X, centers).argmin(axis=1)
    centers = np.array([X[nearest == k].mean(axis=0) for k in range(count)])
    for _ in range(30):
        squares = np.maximum(cdist(X, centers, "sqeuclidean"), 1e-12)
        fuzzy = 1 / squares / (1 / squares).sum(axis=1, keepdims=True)
        zone = np.maximum((fuzzy**2 * squares).sum(axis=0) / (fuzzy**2).sum(axis=0), 1e-12)
        possible = 1 / (1 + squares / zone)
        second, first = np.sort(possible, axis=1)[:, -2:].T[..., None]
        sure = first - second > (first - second).mean()
        lower = sure & (possible == first)
        boundary = ~sure & ((possible >= second) | (first < first.mean()))
        parts = [(lower_weight, lower * possible**2), (1 - lower_weight, boundary * fuzzy**2)]
        weights = sum(share * part / np.maximum(part.sum(axis=0), 1e-300) for share, part in parts)
        totals = weights.sum(axis=0)[:, None]
        before, centers = (
            centers,
            np.divide(weights.T @ X, totals, centers.copy(), where=totals > 0),
        )
        if np.allclose(before, centers, atol=1e-4):
            break
    return cdist(X, centers, "sqeuclidean")


BASELINES = {
    "RRFCM": rough_fuzzy_c_means,
    "CEM": cluster_ensemble,
    "c-medoids": c_medoids,
    "k-means": k_means,
    "Ward": ward,
}
