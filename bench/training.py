"""The whole of `train` on large simulated tables: CPU seconds and peak memory, on one thread."""

import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from sklearn.datasets import make_classification

import somics
from timing import print_table

ESTIMATORS = {"neighborly": somics.NeighborlySOM, "mlmvn": somics.MLMVNClassifier}
CASES = [(50_000, 200, "neighborly"), (50_000, 200, "mlmvn"), (50_000, 2048, "neighborly")]


def simulated(rows, features):
    """Return measurements or, with 1,024 features or more, bits."""
    if features < 1024:
        return make_classification(rows, features, n_informative=20, random_state=0)
    random = np.random.default_rng(0)
    bits = random.integers(20, size=(rows, features), dtype=np.uint8) == 0
    return bits.astype(float), bits[:, :60].sum(axis=1) + random.normal(size=rows) > 3


def clock_fits(estimator):
    """Return a list that gains the CPU seconds of each fit of this class."""
    seconds, fit = [], estimator.fit

    def clocked(self, X, y):
        start = time.process_time()
        fit(self, X, y)
        seconds.append(time.process_time() - start)
        return self

    estimator.fit = clocked
    return seconds


def line(rows, features, model):
    X, y = simulated(rows, features)
    fits, start = clock_fits(ESTIMATORS[model]), time.process_time()
    with tempfile.TemporaryDirectory() as folder:
        result = somics.train(X, labels=y, model=model, threads=1, output=Path(folder) / "out")
    seconds = time.process_time() - start, sum(fits)
    gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6, X.nbytes / 1e9
    figures = [*(f"{s:.0f}" for s in seconds), *(f"{size:.1f}" for size in gigabytes)]
    return [f"{rows:,} x {features:,}", model, *figures, f"{result.quality['roc_auc']:.3f}"]


if __name__ == "__main__":
    header = ["Table", "Model", "CPU seconds", "In its fits", "Peak GB", "Table GB", "ROC AUC"]
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:  # each has a peak of its own
        print_table(header, pool.map(line, *zip(*CASES, strict=True)))
