"""SupervisedSOM beside `supersom` of R's kohonen, on three layers of TCGA's breast tumours.

    python bench/map_layers.py [--rscript PATH] [--rows N]

Both sides get the same z-scores, folds, map sizes and layer weights. For the speed, the tumours are
drawn again with noise; both sides run 10 batch epochs on all threads, and R's start-up and reading
are not counted.
"""

import argparse
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.preprocessing import StandardScaler

from somics import SupervisedSOM, _core
from timing import DATA, best_of, print_table

LAYERS = ("mirna", "mrna", "protein")
REPEATS = 3


def tumours() -> tuple[np.ndarray, np.ndarray, list[int]]:
    """Return the samples that have all layers, their subtypes, and each layer's width."""
    paths = (DATA / f"expression/tcga_brca_{layer}.tsv.gz" for layer in LAYERS)
    tables = [pd.read_csv(path, sep="\t", index_col="id") for path in paths]
    joined = pd.concat([table.drop(columns="class") for table in tables], axis=1, join="inner")
    classes = pd.factorize(tables[0]["class"][joined.index])[0]
    return joined.to_numpy(), classes, [table.shape[1] - 1 for table in tables]


def supersom(
    rscript: str, widths: list[int], X: np.ndarray, y: np.ndarray, new: np.ndarray, *options: object
) -> tuple[float, np.ndarray]:
    """Return the seconds of the fit, and the classes of the new rows."""
    with tempfile.TemporaryDirectory() as folder:
        for name, values in {"widths": widths, "X": X, "y": y, "new": new}.items():
            np.asarray(values, dtype=np.float64).tofile(Path(folder, name))
        command = [rscript, Path(__file__).with_suffix(".R").resolve(), *map(str, options)]
        answer = subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True)
    seconds, *classes = map(float, answer.stdout.replace("NA", "nan").split())
    return seconds, np.array(classes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rscript", default="Rscript")
    parser.add_argument("--rows", type=int, default=100_000)
    options = parser.parse_args()
    X, y, widths = tumours()
    peer, threads = partial(supersom, options.rscript, widths), _core.available_threads()
    layers = np.split(np.arange(X.shape[1]), np.cumsum(widths)[:-1])

    right = np.zeros(3)
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=REPEATS, random_state=0)
    for train, test in folds.split(X, y):
        Z = StandardScaler().fit(X[train]).transform(X)
        model = SupervisedSOM(layers=layers).fit(Z[train], y[train])
        job = partial(peer, Z[train], y[train], Z[test], *model.map_.hits_.shape, 100)
        answers = model.predict(Z[test]), job("online", 1)[1], job("batch", 1)[1]
        right += [np.sum(answer == y[test]) / REPEATS for answer in answers]
    header = [f"Right of {len(y)}", "SupervisedSOM", "supersom, online", "supersom, batch"]
    print_table(header, [[f"5 folds, {REPEATS} times", *(f"{count:.1f}" for count in right)]])

    random = np.random.default_rng(0)
    picks = random.integers(len(y), size=options.rows + 2000)
    Z = StandardScaler().fit_transform(X)[picks] + random.normal(size=(len(picks), X.shape[1]))
    (new, known), (new_y, known_y) = np.split(Z, [2000]), np.split(y[picks], [2000])
    seconds, classes = peer(known, known_y, new, 10, 10, 10, "pbatch", threads)
    lines = [["supersom", f"{seconds:.2f}", "", f"{np.mean(classes == new_y):.3f}"]]
    for subsample in (True, False):
        model = SupervisedSOM((10, 10), layers=layers, epochs=10, subsample=subsample)
        ours, _ = best_of(partial(model.fit, known, known_y))
        name, accuracy = f"SupervisedSOM(subsample={subsample})", model.score(new, new_y)
        lines.append([name, f"{ours:.2f}", f"{seconds / ours:.0f}x", f"{accuracy:.3f}"])
    print_table([f"{len(known):,} x {X.shape[1]}", "Fit, s", "Speed-up", "Accuracy"], lines)


if __name__ == "__main__":
    main()
