"""The neighbour search beside SciPy's k-d tree."""

import numpy as np
from scipy.spatial import cKDTree

from somics.neighborly import neighbors_within
from timing import best_of, print_table

THREADS = 2


def points(kind: str, rows: int, attributes: int) -> np.ndarray:
    """Return uniform noise, or 30 clusters in a latent space of rank 7."""
    random = np.random.default_rng(0)
    if kind == "uniform":
        return random.random((rows, attributes))
    latent = 3 * random.normal(size=(30, 7))[random.integers(30, size=rows)]
    X = (latent + random.normal(size=latent.shape)) @ random.normal(size=(7, attributes))
    return X / X.std(axis=0) + 0.1 * random.normal(size=X.shape)


def search_row(kind: str, rows: int, attributes: int) -> list[str]:
    """Time both from the array to all pairs, at a radius that gives a typical row 10 neighbours."""
    X = points(kind, rows, attributes)
    radius = np.median([np.partition(np.abs(X - row).max(axis=1), 10)[10] for row in X[:20]])
    ours, found = best_of(lambda: neighbors_within(X, radius, n_jobs=THREADS))
    # With many attributes the tree is slow: it gets one run, and a tenth of the single queries.
    repeats, step = (3, 1) if attributes < 20 else (1, 10)
    build, tree = best_of(lambda: cKDTree(X))
    each, lists = best_of(
        lambda: tree.query_ball_point(X[::step], radius, p=np.inf, workers=THREADS), repeats
    )
    dual, _ = best_of(lambda: tree.query_pairs(radius, p=np.inf, output_type="ndarray"), repeats)
    each, dual = build + step * each, build + dual
    assert np.array_equal(found[::step].indices, np.concatenate(lists))
    times = [f"{seconds:.3f}" for seconds in (ours, each, dual)]
    size = f"{rows:,} x {attributes}"
    return [size, kind, f"{found.nnz / rows:.0f}", *times, f"{min(each, dual) / ours:.1f}x"]


if __name__ == "__main__":
    header = ["Size", "Data", "Neighbours a row", "somics (s)", "query_ball_point (s)"]
    cases = [
        (kind, *size) for size in [(100_000, 7), (10_000, 140)] for kind in ("clusters", "uniform")
    ]
    print_table([*header, "query_pairs (s)", "Ratio"], (search_row(*case) for case in cases))
