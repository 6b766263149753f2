"""A whole study of simulated FCS files: `somics map` beside a FlowSOM script.

Both read and compensate the files, take arcsinh, cluster all events, and write each event's
cluster and each file's shares. FlowSOM has its default 10 x 10 map and is told the cofactor; somics
has its own defaults, which include learning from a sample in the early epochs, and writes a report.

FlowSOM has pins of its own, so give it a virtualenv:

    python -m venv peer && peer/bin/pip install flowsom==0.2.2
    python bench/cytometry_speed.py --flowsom peer/bin/python --events 500000
"""

import argparse
import sys
import tempfile
from array import array
from pathlib import Path

import flowio
import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

from timing import measure, print_table

MARKERS, POPULATIONS = 40, 20

FLOWSOM = f"""
import sys, flowio, flowsom, numpy as np, pandas as pd
parts = []
for path in sys.argv[1:]:
    file = flowio.FlowData(path)
    spillover = np.array(file.text["spillover"].split(",")[1 + {MARKERS}:], np.float32)
    light = np.frombuffer(file.events, np.float32).reshape(file.event_count, -1)[:, -{MARKERS}:]
    parts.append(np.arcsinh(light @ np.linalg.inv(spillover.reshape({MARKERS}, -1)) / 150))
files = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
events = np.concatenate(parts)
del parts
clusters = flowsom.FlowSOM(events, n_clusters={POPULATIONS}, seed=0).metacluster_labels.to_numpy()
pd.DataFrame({{"file": files, "cluster": clusters}}).to_csv("assignments.tsv", sep="\\t")
pd.crosstab(files, clusters, normalize="index").to_csv("abundance.tsv", sep="\\t")
"""


def simulate(folder, files, events):
    """Write flow files whose dyes spill over; return them, and each event's population."""
    rng = np.random.default_rng(0)
    levels = (rng.random((POPULATIONS, MARKERS)) < 0.3) * 10 ** rng.uniform(3, 4.3, MARKERS)
    shares = 0.8 ** np.arange(POPULATIONS)
    spillover = np.eye(MARKERS) + 0.15 * np.eye(MARKERS, k=1) + 0.05 * np.eye(MARKERS, k=-1)
    dyes = [f"D{n}-A" for n in range(MARKERS)]
    markers = ["", "", "", *(f"CD{n + 1}" for n in range(MARKERS))]
    keywords = {"spillover": ",".join([str(MARKERS), *dyes, *map(str, spillover.ravel())])}
    paths = [folder / f"sample{number}.fcs" for number in range(files)]
    truth = rng.choice(POPULATIONS, (files, events), p=shares / shares.sum()).astype(np.int8)
    for path, populations in zip(paths, truth, strict=True):
        values = array("f")
        for some in np.array_split(populations, events // 20_000 + 1):
            light = levels[some] * rng.lognormal(0, 0.4, (len(some), MARKERS))
            light = light @ spillover + rng.normal(0, 50, light.shape)
            others = rng.uniform(0, 200_000, (len(some), 3))
            values.frombytes(np.hstack([others, light], dtype=np.float32).tobytes())
        with path.open("wb") as file:
            flowio.create_fcs(file, values, ["Time", "FSC-A", "SSC-A", *dyes], markers, keywords)
    return paths, truth.ravel()


def rows(folder, paths, truth, flowsom):
    somics = [sys.executable, "-m", "somics", "map", *paths, "-k", str(POPULATIONS), "-o", "result"]
    runs = {"somics": (somics, "result/assignments.tsv")}
    if flowsom:
        runs["FlowSOM"] = ([flowsom, "-c", FLOWSOM, *paths], "assignments.tsv")
    for name, (command, output) in runs.items():
        wall, cpu, peak = measure(command, folder)
        clusters = pd.read_csv(folder / output, sep="\t", usecols=["cluster"])["cluster"]
        agreement = adjusted_rand_score(truth, clusters)
        yield name, f"{wall:.1f}", f"{cpu:.1f}", f"{peak:,.0f}", f"{agreement:.3f}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--flowsom", help="the Python of a virtualenv that has flowsom")
    parser.add_argument("--files", type=int, default=10)
    parser.add_argument("--events", type=int, default=50_000, help="in each file")
    options = parser.parse_args()
    print(f"{options.files} simulated files of {options.events:,} events x {MARKERS} markers\n")
    with tempfile.TemporaryDirectory() as scratch:
        study = simulate(Path(scratch), options.files, options.events)
        header = ["Program", "Seconds", "CPU seconds", "Peak MB", "ARI"]
        print_table(header, rows(Path(scratch), *study, options.flowsom))
