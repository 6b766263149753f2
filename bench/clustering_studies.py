"""`somics cluster` with its defaults, beside the usual recipes, on public expression studies.

    python bench/clustering_studies.py [--seeds N] [rnaseq] [arrays] [noise]

Each figure is an adjusted Rand index against the published classes: with their number given, and
with the number that the method chooses. ConsensusClusterPlus runs on the RNA-seq sets, if R has it.
"""

import argparse
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.metrics import silhouette_score

import somics
from somics.metrics import adjusted_rand
from timing import DATA, print_table

#: No recipe was tried on these before it was chosen.
SET_ASIDE = (
    "bhattacharjee",
    "bredel",
    "golub",
    "laiho",
    "ramaswamy",
    "west",
    "cervical",
    "gtex",
    "brca",
)
SHEETS = {
    "airway": ("airway_rawcounts.csv.gz", "airway_metadata.csv", "dex"),
    "cerebellum": ("GSE96870_counts_cerebellum.csv.gz", "GSE96870_coldata_cerebellum.csv", "time"),
    "rice": ("rice.tpm.tsv.gz", "rice.samples.tsv", "Tissue"),
} | {
    name: (f"{name}.counts.tsv.gz", f"{name}.samples.tsv", column)
    for name, column in [
        ("cervical_mirna", "class"),
        ("fietz_cortex", "tissue"),
        ("fission", "minute"),
        ("gtex_skin", "SMTSD"),
        ("mammary", "group"),
        ("tcga_crc", "CMS.Syn"),
    ]
}
OURS = "somics"
Study = tuple[str, pd.DataFrame, pd.Series]
#: The clusters for the true count, and those for the count that the method chose.
Found = tuple[np.ndarray, np.ndarray]


def read(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, sep="," if ".csv" in path.name else "\t", index_col=0)


def with_classes(path: Path) -> Study:
    table = read(path)
    return path.name.split(".")[0], table.drop(columns="class"), table["class"]


def rnaseq_studies() -> Iterator[Study]:
    for name, (counts, sheet, column) in sorted(SHEETS.items()):
        X = read(DATA / "expression" / counts).T.rename(columns=str)
        classes = read(DATA / "expression" / sheet)[column][X.index].astype("string").str.lower()
        yield name, X, classes.str.replace("^skin.*", "skin", regex=True)
    yield with_classes(DATA / "expression/tcga_brca_mrna.tsv.gz")


def usual_steps(X: pd.DataFrame, sequenced: bool) -> np.ndarray:
    """Log-CPM of the genes with 1 CPM in two samples, or a logarithm; then the top 2,000."""
    values = X.to_numpy(float)
    if values.min() >= 0 and sequenced:
        values = 1e6 * values / values.sum(axis=1, keepdims=True)
        values = np.log2(values[:, (values >= 1).sum(axis=0) >= 2] + 1)
    elif values.min() >= 0:
        values = np.log2(np.maximum(values, values[values > 0].min()))
    return values[:, np.argsort(-values.var(axis=0))[:2000]]


def counts_for(X: np.ndarray) -> range:
    return range(2, min(10, len(X) // 2) + 1)


def by_silhouette(fit: Callable[[int], np.ndarray], X: np.ndarray, count: int) -> Found:
    return fit(count), max(map(fit, counts_for(X)), key=partial(silhouette_score, X))


def k_means(X: np.ndarray, count: int, seed: int) -> Found:
    X = np.linalg.qr((X - X.mean(axis=0)).T, mode="r").T  # the same distances, sooner
    return by_silhouette(lambda k: KMeans(k, n_init=10, random_state=seed).fit_predict(X), X, count)


def ward(X: np.ndarray, count: int, seed: int) -> Found:
    return by_silhouette(lambda k: AgglomerativeClustering(k).fit_predict(X), X, count)


def consensus_cluster_plus(X: np.ndarray, count: int, seed: int) -> Found:
    script = Path(__file__).with_name("clustering_consensus.R")
    with tempfile.NamedTemporaryFile(suffix=".csv") as file:
        np.savetxt(file.name, X, "%.6g", ",")
        command = ["Rscript", script, file.name, str(counts_for(X)[-1]), str(seed + 1)]
        lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    found = np.loadtxt(lines.splitlines())
    return found[count - 2, 1:], found[found[:, 0].argmin(), 1:]


def r_has_it() -> bool:
    check = ["Rscript", "-e", "library(ConsensusClusterPlus)"]
    return (
        bool(shutil.which("Rscript")) and not subprocess.run(check, capture_output=True).returncode
    )


def compare(studies: Iterator[Study], seeds: int, sequenced: bool) -> None:
    peers = {"k-means": k_means, "Ward": ward}
    if sequenced and r_has_it():
        peers["ConsensusClusterPlus"] = consensus_cluster_plus
    scores, chosen = {}, {}
    for name, X, classes in studies:
        count, usual, runs = classes.nunique(), usual_steps(X, sequenced), []
        for seed in range(seeds):
            ours = [somics.cluster_table(X, k, samples="rows", seed=seed) for k in (count, "auto")]
            found = {OURS: [result.assignments["cluster"].to_numpy() for result in ours]}
            found["k-means, our steps"] = k_means(ours[0].shown.to_numpy(), count, seed)
            found |= {peer: fit(usual, count, seed) for peer, fit in peers.items()}
            runs.append(
                {peer: [adjusted_rand(classes, c) for c in two] for peer, two in found.items()}
            )
            chosen.setdefault(name, []).append(found[OURS][1].max() + 1)
        scores[name] = np.mean([list(run.values()) for run in runs], axis=0)

    def line(title: str, names: list[str], counts: str) -> list[str]:
        means = np.mean([scores[name] for name in names], axis=0)
        digits = 2 if len(names) == 1 else 3
        return [title, *(f"{given:.{digits}f} / {own:.{digits}f}" for given, own in means), counts]

    pooled = [name for name in scores if name != "multi_a"]
    aside = [name for name in pooled if any(part in name for part in SET_ASIDE)]
    groups = {"Tuned on": [n for n in pooled if n not in aside], "Set aside": aside, "All": pooled}
    lines = [
        line(name + "*" * (name in aside), [name], ", ".join(map(str, chosen[name])))
        for name in scores
    ]
    for title, names in groups.items():
        steady = sum(len(set(chosen[name])) == 1 for name in names)
        lines.append(line(f"**{title} ({len(names)})**", names, f"{steady} alike"))
    print_table(["True k / chosen k", *runs[0], "Our k, by seed"], lines)


def rnaseq(seeds: int) -> None:
    compare(rnaseq_studies(), seeds, sequenced=True)


def arrays(seeds: int) -> None:
    paths = [*sorted(DATA.glob("tables/desouto_*")), DATA / "tables/multi_a.tsv.gz"]
    compare(map(with_classes, paths), seeds, sequenced=False)


def noise(seeds: int) -> None:
    """How many of 20 tables with no groups are found to be one cluster."""
    random = np.random.default_rng(0)

    def logged(rows: int, gradients: int = 0) -> np.ndarray:
        trend = random.normal(size=(rows, gradients)) @ random.normal(0, 0.5, (gradients, 2000))
        return random.normal(8, 2, 2000) + trend + random.normal(size=(rows, 2000))

    def counts(rows: int) -> np.ndarray:
        means = random.lognormal(4, 2, 2000) * random.lognormal(0, 0.5, (rows, 1))
        return random.negative_binomial(10, 10 / (10 + means))

    tables = {
        "30 samples, logged": lambda: logged(30),
        "30 samples, along two gradients": lambda: logged(30, 2),
        "30 samples, counts at unequal depths": lambda: counts(30),
        "8 samples, counts at unequal depths": lambda: counts(8),
        "150 rows, uniform in 2 features": lambda: random.random((150, 2)),
    }
    fit = partial(somics.cluster_table, samples="rows", resamples=20)
    lines = (
        [name, sum(fit(make()).assignments["cluster"].max() == 0 for _ in range(20))]
        for name, make in tables.items()
    )
    print_table(["No groups", "One cluster, of 20"], lines)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (rnaseq, arrays, noise)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["rnaseq"])
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    for part in arguments.parts:
        parts[part](arguments.seeds)
