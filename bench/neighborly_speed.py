"""Neighborly SOM's speed: the neighbour search beside SciPy's k-d tree, and whole fits.

Usage: python bench/neighborly_speed.py [search] [fit]
"""

import sys
from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.spatial import cKDTree
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from somics import NeighborlySOM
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


def search() -> None:
    header = ["Size", "Data", "Neighbours a row", "somics (s)", "query_ball_point (s)"]
    cases = [
        (kind, *size) for size in [(100_000, 7), (20_000, 140)] for kind in ("clusters", "uniform")
    ]
    print_table([*header, "query_pairs (s)", "Ratio"], (search_row(*case) for case in cases))


def fit_rows() -> Iterator[list[str]]:
    X, y = make_classification(426, 7, n_informative=5, flip_y=0.1, random_state=0)
    for networks in (40, 1):
        model = NeighborlySOM(0.4, n_networks=networks, n_jobs=THREADS)
        seconds, _ = best_of(partial(cross_val_predict, model, X, y, cv=LeaveOneOut()))
        yield [f"Leave-one-out, 426 x 7, radius 0.4, n_networks={networks}", f"{seconds:.2f}", ""]
    for rows, attributes in [(1_000, 300), (100, 20_000), (20_000, 20)]:
        X, y = make_classification(rows, attributes, n_informative=10, random_state=0)
        models = NeighborlySOM(n_jobs=THREADS), RandomForestClassifier(n_jobs=THREADS)
        times = [f"{best_of(partial(model.fit, X, y))[0]:.2f}" for model in models]
        yield [f"Default fit, {rows:,} x {attributes:,}", *times]


def fit() -> None:
    print_table(["Job", "Neighborly SOM (s)", "Random forest (s)"], fit_rows())


if __name__ == "__main__":
    for part in sys.argv[1:] or ["search", "fit"]:
        {"search": search, "fit": fit}[part]()
