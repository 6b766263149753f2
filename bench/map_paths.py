"""BatchSOM's other paths, each as a multiple of the time of the default fit.

python bench/map_paths.py [CASE ...]
"""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from cases import CASES, Case
from somics import BatchSOM, _core
from somics.som.p_values import node_p_values
from timing import best_of, print_table


def jobs(case: Case) -> dict[str, Callable[[], Any]]:
    X = case.table()
    holes = np.where(np.random.default_rng(0).random(X.shape) < 0.05, np.nan, X)

    def fit(table: np.ndarray = X, **options: Any) -> Callable[[], BatchSOM]:
        som = BatchSOM(case.shape, epochs=case.epochs, subsample=False)
        return partial(som.set_params(**options).fit, table)

    som = fit()()
    return {
        "default": fit(),
        "one thread": fit(n_jobs=1),
        "float64 input": fit(X.astype(np.float64)),
        "5% missing values": fit(holes),
        "cosine": fit(metric="cosine"),
        "correlation": fit(metric="correlation"),
        "hexagonal": fit(topology="hexagonal"),
        "toroidal": fit(toroidal=True),
        "the paper's square rule": fit(neighborhood="square"),
        "a 200 x 200 map": fit(shape=(200, 200)),
        "`quantization_error`": partial(som.quantization_error, X),
        "`topographic_error`": partial(som.topographic_error, X),
        "`u_matrix`": som.u_matrix,
        "grouping the nodes in 10": partial(BatchSOM.from_weights, som.weights_, n_clusters=10),
        "p-values": partial(node_p_values, som, X),
    }


def main() -> None:
    names = sys.argv[1:] or ["genomes", "medium", "large", "tall"]
    columns = []
    for name in names:
        # In turns, so that a slow minute does not fall on one path. The huge map runs once.
        paths, seconds = jobs(CASES[name]), {}
        for turn in range(3):
            for path, job in paths.items():
                if turn == 0 or "200" not in path:
                    seconds[path] = min(seconds.get(path, np.inf), best_of(job, 1)[0])
        default = seconds.pop("default")
        ratios = {path: f"{time / default:.2f}" for path, time in seconds.items()}
        columns.append(
            {f"default fit, {_core.instruction_set()}": f"{1000 * default:,.0f} ms", **ratios}
        )
    print_table(["Path", *names], ([path, *(c[path] for c in columns)] for path in columns[0]))


if __name__ == "__main__":
    main()
