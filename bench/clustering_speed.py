"""The speed of the fuzzy-rough approximations, and of GranularSOM beside k-means.

python bench/clustering_speed.py
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn.cluster import KMeans

from somics import GranularSOM, metrics
from somics.fuzzy_rough import approximations
from timing import best_of, print_table

MODELS = {
    "GranularSOM": GranularSOM(4),
    "condense=False": GranularSOM(4, condense=False),
    "KMeans(n_init=10)": KMeans(4, n_init=10, random_state=0),
    "KMeans": KMeans(4, random_state=0),
}


def approximation_rows() -> Iterator[list[str]]:
    random = np.random.default_rng(0)
    for rows in (2_000, 20_000, 200_000):
        X, membership = random.normal(size=(rows, 100)), random.random(rows)
        for relation in ("order", "triangular"):
            job = partial(approximations, X, membership, relation)
            fast = best_of(job, 20 if rows == 2_000 else 2)[0]
            slow = best_of(partial(job, pairwise=True))[0] if rows == 2_000 else None
            pairwise = [f"{1000 * slow:.0f}", f"{slow / fast:.0f}x"] if slow else ["", ""]
            yield [f"{rows:,} x 100", relation, f"{1000 * fast:,.1f}", *pairwise]


def fit_rows() -> Iterator[list[str]]:
    random = np.random.default_rng(0)
    for rows, features in [(110, 54_675), (140, 48_803), (54_675, 110)]:
        for name, spread in [("distinct", 1), ("overlapping", 0.2)]:
            truth = random.integers(4, size=rows)
            X = (
                random.normal(size=(rows, features))
                + random.normal(0, spread, (4, features))[truth]
            )
            seconds = [best_of(partial(model.fit, X))[0] for model in MODELS.values()]
            scores = [metrics.adjusted_rand(truth, model.labels_) for model in MODELS.values()]
            cells = map("{:.2f} s ({:.2f})".format, seconds, scores)
            yield [f"{rows:,} x {features:,}", name, *cells]


if __name__ == "__main__":
    print_table(["Table", "Relation", "ms", "All pairs, ms", "Speed-up"], approximation_rows())
    print_table(["Table", "Clusters", *(f"`{name}`" for name in MODELS)], fit_rows())
