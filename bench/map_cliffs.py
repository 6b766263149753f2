"""The time of a fit on either side of each size at which the maps change their method.

    python bench/map_cliffs.py [WORD]

The two sides differ by a row, a feature or a node, so their times should be alike. Each is the CPU
time of a whole fit on one thread. WORD picks the boundaries whose names hold it.
"""

import sys
import time
from typing import NamedTuple

import numpy as np

from cases import clustered
from somics import BatchSOM, OnlineSOM
from timing import print_table


class Size(NamedTuple):
    rows: int
    features: int
    shape: tuple[int, int]

    def __str__(self) -> str:
        return f"{self.rows:,} x {self.features:,}, {self.shape[0] * self.shape[1]} nodes"

    def after(self, axis: str) -> "Size":
        """Return the size with one more row, feature or node."""
        if axis == "nodes":
            return self._replace(shape=(1, self.shape[1] + 1))
        return self._replace(**{axis: getattr(self, axis) + 1})


# What changes, the map, the last size before it does, and the axis that grows.
BOUNDARIES = [
    ("samples", BatchSOM, Size(9999, 40, (10, 10)), "rows"),
    ("start from rows", BatchSOM, Size(60, 128, (6, 6)), "features"),
    ("start from rows", BatchSOM, Size(600, 600, (10, 10)), "features"),
    ("start from 1,024 rows", BatchSOM, Size(5000, 1024, (10, 10)), "features"),
    ("start from 1,024 rows", BatchSOM, Size(1024, 2000, (10, 10)), "rows"),
    ("row span", BatchSOM, Size(100, 511, (7, 7)), "features"),
    ("row span", BatchSOM, Size(250, 999, (9, 9)), "features"),
    ("row span", BatchSOM, Size(1000, 3999, (12, 12)), "features"),
    ("row span", BatchSOM, Size(1000, 3999, (2, 2)), "features"),
    ("row span", BatchSOM, Size(1500, 7499, (3, 3)), "features"),
    ("pivots", BatchSOM, Size(256, 10_000, (9, 9)), "rows"),
    ("float32 screen", BatchSOM, Size(1300, 5000, (1, 6)), "nodes"),
    ("no float32 screen", BatchSOM, Size(1200, 4096, (2, 3)), "features"),
    ("pruning", BatchSOM, Size(511, 400, (20, 20)), "rows"),
    ("pruning", BatchSOM, Size(8000, 200, (1, 47)), "nodes"),
    ("pruning", BatchSOM, Size(9000, 20, (10, 10)), "features"),
    ("sketches", BatchSOM, Size(9000, 16, (30, 30)), "features"),
    ("guessed winners", BatchSOM, Size(20_000, 20, (20, 20)), "features"),
    ("int16", BatchSOM, Size(9000, 9, (10, 10)), "features"),
    ("int16", BatchSOM, Size(9000, 60, (1, 31)), "nodes"),
    ("online: short rows", OnlineSOM, Size(5000, 16, (10, 10)), "features"),
    ("online: blocks", OnlineSOM, Size(2000, 23, (30, 30)), "features"),
    ("online: blocks", OnlineSOM, Size(2000, 49, (20, 20)), "features"),
    ("online: blocks", OnlineSOM, Size(1000, 800, (1, 127)), "nodes"),
    ("online: row span", OnlineSOM, Size(250, 999, (9, 9)), "features"),
    ("online: pivots", OnlineSOM, Size(256, 10_000, (9, 9)), "rows"),
    ("online: samples", OnlineSOM, Size(9999, 20, (4, 4)), "rows"),
]


def milliseconds(kind: type[BatchSOM | OnlineSOM], size: Size, gaps: str) -> float:
    X = clustered(size.rows, size.features)
    if gaps == "one":
        X[0, 0] = np.nan
    elif gaps == "5%":
        X[np.random.default_rng(0).random(X.shape) < 0.05] = np.nan
    times: list[float] = []
    while len(times) < 5 and sum(times) < 0.25:
        start = time.thread_time()
        kind(size.shape, n_jobs=1).fit(X)
        times.append(time.thread_time() - start)
    return 1000 * min(times)


def compare(name: str, kind: type[BatchSOM | OnlineSOM], size: Size, axis: str) -> list[str]:
    cells = [name, str(size), axis]
    for gaps in ("none", "one", "5%"):
        before, after = (milliseconds(kind, side, gaps) for side in (size, size.after(axis)))
        cells.append(f"{before:,.1f} / {after:,.1f}")
    return cells


def main() -> None:
    word = "".join(sys.argv[1:])
    header = ["Change", "Last size before", "One more of", "Complete, ms", "One gap", "5% gaps"]
    print_table(header, (compare(*boundary) for boundary in BOUNDARIES if word in boundary[0]))


if __name__ == "__main__":
    main()
