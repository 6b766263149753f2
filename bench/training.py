"""The whole of `train` on large simulated tables: CPU seconds and peak memory, on one thread.

Usage: python bench/training.py ROWS FEATURES MODEL. With 1,024 features or more, they are bits.
"""

import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from sklearn.datasets import make_classification

import somics
from timing import print_table


def simulated(rows, features):
    if features < 1024:
        return make_classification(rows, features, n_informative=20, random_state=0)
    random = np.random.default_rng(0)
    bits = random.integers(20, size=(rows, features), dtype=np.uint8) == 0
    return bits.astype(float), bits[:, :60].sum(axis=1) + random.normal(size=rows) > 3


if __name__ == "__main__":
    rows, features, model = int(sys.argv[1]), int(sys.argv[2]), sys.argv[3]
    X, y = simulated(rows, features)
    start = time.process_time()
    with tempfile.TemporaryDirectory() as folder:
        result = somics.train(X, labels=y, model=model, threads=1, output=Path(folder) / "out")
    seconds = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    line = [f"{rows:,} x {features:,}", model, f"{seconds:.0f}", f"{peak:.1f}"]
    auc = f"{result.quality['roc_auc']:.3f}"
    print_table(["Table", "Model", "CPU seconds", "Peak GB", "ROC AUC"], [[*line, auc]])
