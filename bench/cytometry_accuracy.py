"""Populations found in ten gated data sets, beside FlowSOM.

    python bench/cytometry_accuracy.py [--flowsom PYTHON] [--cache DIR]

somics runs as `somics map SET --labels class -k K`. FlowSOM gets the values after somics's
preprocessing, with its default 10 x 10 map, and its scores are the means over three seeds. It pins
its own dependencies, so PYTHON is that of an environment with `pip install flowsom`.
"""

import argparse
import subprocess
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_rand_score

import somics

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
SETS = [*sorted(DATA.glob("cytometry/*.tsv.gz")), DATA / "tables" / "flowsom_68983.tsv.gz"]
# No variant of the grouping was tried on these.
SET_ASIDE = ("samusik_01_10k", "hipc_tcell_1369", "gatemeclass_blood_d1")
MANY, RARE = 40, 0.02

FLOWSOM = """
import sys
import numpy as np
from flowsom.models import FlowSOMEstimator

values, found = np.load(sys.argv[1]).astype(float), []
for seed in range(3):
    np.random.seed(seed)
    model = FlowSOMEstimator(n_clusters=int(sys.argv[3]), xdim=10, ydim=10, seed=seed)
    first = model.fit_predict(values)
    many = type(model.metacluster_model)(int(sys.argv[4])).fit_predict(model.cluster_model.codes)
    found.append([first, many[model.cluster_labels_]])
np.save(sys.argv[2], found)
"""


def flowsom(python, cached, values, count):
    """Return FlowSOM's clusters for each seed, at `count` and at MANY."""
    if not cached.exists():
        np.save(source := cached.with_suffix(".values.npy"), values)
        subprocess.run([python, "-c", FLOWSOM, source, cached, str(count), str(MANY)], check=True)
    return np.load(cached)


def f1_by_class(classes, clusters):
    """Match clusters to classes one to one, as Weber and Robinson do, on the gated cells."""
    table = pd.crosstab(classes[classes >= 0], clusters[classes >= 0]).to_numpy()
    f1 = 2 * table / np.add.outer(table.sum(axis=1), table.sum(axis=0))
    scores, (rows, columns) = np.zeros(len(table)), linear_sum_assignment(f1, maximize=True)
    scores[rows] = f1[rows, columns]
    return scores


def scores(classes, at_true, at_many):
    gated = classes >= 0
    rare = np.bincount(classes[gated]) < RARE * gated.sum()
    true, many = f1_by_class(classes, at_true), f1_by_class(classes, at_many)
    return {
        "F1, true k": true.mean(),
        f"F1, k = {MANY}": many.mean(),
        "ARI, true k": adjusted_rand_score(classes[gated], at_true[gated]),
        "Rare F1, true k": true[rare].mean() if rare.any() else np.nan,
        f"Rare F1, k = {MANY}": many[rare].mean() if rare.any() else np.nan,
    }


def measure(path, python, cache):
    name = path.name.removesuffix(".tsv.gz")
    classes = pd.factorize(pd.read_csv(path, sep="\t", usecols=["class"])["class"])[0]
    count = int(classes.max()) + 1
    result = somics.map_table(path, labels="class", k=count)
    results = {"somics": [result, somics.map_table(path, labels="class", k=MANY)]}
    results["somics, connected"] = [
        somics.map_table(path, labels="class", k=k, grouping="connected") for k in (count, MANY)
    ]
    for method, pair in results.items():
        found = scores(classes, *(r.assignments["cluster"].to_numpy() for r in pair))
        yield {"set": name, "method": method, **found}
    if python:
        assert len(result.shown) == len(classes)
        for pair in flowsom(python, cache / f"{name}.npy", result.shown.to_numpy(), count):
            yield {"set": name, "method": "FlowSOM", **scores(classes, *pair)}


def show(table):
    table = table.map("{:.3f}".format).replace("nan", "").reset_index()
    for row in [table.columns, ["---"] * table.shape[1], *table.to_numpy()]:
        print("|", " | ".join(row), "|")
    print()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--flowsom", metavar="PYTHON")
    parser.add_argument("--cache", type=Path, help="Keep FlowSOM's clusters in this folder.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"):
        (cache := options.cache or Path(scratch)).mkdir(exist_ok=True)
        runs = pd.DataFrame(run for path in SETS for run in measure(path, options.flowsom, cache))
    each = runs.groupby(["set", "method"], sort=False).mean()
    aside = each.index.get_level_values("set").isin(SET_ASIDE)
    parts = {"All ten": each, "Seven used to choose": each[~aside], "Three set aside": each[aside]}
    means = {name: part.groupby("method", sort=False).mean() for name, part in parts.items()}
    show(pd.concat(means, names=["sets"]))
    show(each.drop("somics, connected", level="method"))


if __name__ == "__main__":
    main()
