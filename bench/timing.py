"""What the benchmarks share: the public data, the clock and the tables."""

import os
import subprocess
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


def labelled(name: str) -> tuple[Any, Any]:
    """Return the values and the classes of a public table, as arrays."""
    table = pd.read_csv(DATA / "tables" / f"{name}.tsv.gz", sep="\t", index_col="id")
    return table.drop(columns="class").to_numpy(float), table["class"].to_numpy(str)


def best_of(job: Callable[[], Any], repeats: int = 3) -> tuple[float, Any]:
    """Return the shortest of some runs, in seconds, and the last run's result."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = job()
        seconds.append(time.perf_counter() - start)
    return min(seconds), result


def measure(command: Sequence[Any], folder: Path | str) -> tuple[float, float, float]:
    """Return a command's wall seconds, CPU seconds and peak megabytes."""
    start = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as process:
        _, status, used = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(status, command)
    return time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as soon as it is known."""
    print("|", " | ".join(header), "|")
    print("|", " | ".join("---" for _ in header), "|")
    for row in rows:
        print("|", " | ".join(map(str, row)), "|", flush=True)
    print()
