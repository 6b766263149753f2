"""Map a table from disk, and report the time and the most heap that was in use. Needs Linux.

python bench/out_of_core.py [--rows 20000000] [--folder DIR]
"""

import argparse
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from cases import clustered
from timing import print_table

FEATURES = 32
FIT = """
import sys, numpy, somics
somics.BatchSOM((20, 20), epochs=10).fit(numpy.load(sys.argv[1], mmap_mode="r"))
"""


def write_table(path: Path, rows: int) -> None:
    table = np.lib.format.open_memmap(path, "w+", np.float32, (rows, FEATURES))
    piece, random = clustered(min(rows, 10**6), FEATURES), np.random.default_rng(0)
    for start in range(0, rows, len(piece)):
        part = piece[: rows - start]
        table[start : start + len(part)] = (
            part + random.standard_normal(part.shape, np.float32) / 10
        )
    table.flush()


def watch(*arguments: object) -> list[str]:
    """Run Python, and sample its anonymous memory: pages of the mapped file are not heap."""
    start, peak = time.perf_counter(), 0
    with subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL) as run:
        while run.poll() is None:
            status = Path(f"/proc/{run.pid}/status").read_text()
            peak = max([peak, *map(int, re.findall(r"RssAnon:\s*(\d+)", status))])
            time.sleep(0.01)
    if run.returncode:
        raise SystemExit(run.returncode)
    return [f"{time.perf_counter() - start:.1f} s", f"{peak * 1024 / 1e6:,.0f} MB"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=20_000_000)
    parser.add_argument("--folder", help="for the table and the result: 4 GB")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=options.folder) as folder:
        table = Path(folder, "table.npy")
        write_table(table, options.rows)
        command = ["map", table, "--shape", "20x20", "--epochs", 10, "-o", Path(folder, "result")]
        print_table(
            [f"{options.rows:,} x {FEATURES}", "Time", "Peak heap"],
            [
                ["`BatchSOM.fit`", *watch("-c", FIT, table)],
                ["`somics map`", *watch("-m", "somics", *command)],
            ],
        )


if __name__ == "__main__":
    main()
