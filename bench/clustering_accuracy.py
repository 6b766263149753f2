"""The SOMGCL paper's comparison, on public expression tables.

    python bench/clustering_accuracy.py [--seeds N] [samples] [genes] [features]

Every method gets the table after the preprocessing that `somics cluster` chooses, and the known
number of classes.
"""

import argparse
from collections.abc import Callable
from functools import cache, partial

import numpy as np
import pandas as pd
from sklearn.feature_selection import SelectKBest
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

import somics
from clustering_baselines import BASELINES, k_means
from somics import GranularSOM, metrics
from somics.data.metric import normalized
from somics.enrich import enrich
from somics.fuzzy_rough import DependencySelector, approximations, granules
from somics.io.gene_sets import read_gene_sets
from somics.preprocessing import choose_preprocessing, select_features
from timing import DATA, print_table

GROUPS = {
    "de Souto": sorted(path.name.split(".")[0] for path in DATA.glob("tables/desouto_*")),
    "multi_a": ["multi_a"],
    "breast_a": ["breast_a"],
    "others": [
        "monti_stjude",
        "golub_train",
        "khan_train",
        "liver_toxicity_rat",
        "pbmc68k_reduced",
    ],
}
SETS = [(group, name) for group, names in GROUPS.items() for name in names]
ORDINARY = {"fuzzy_init": False, "node_distance": "lattice"}
MAPS = {"SOMGCL": {}, "GSOM": {"node_distance": "lower"}, "SOM": ORDINARY}
ABLATIONS = {
    "No fuzzy initial weights": {"fuzzy_init": False},
    "No granular neighbourhood": {"node_distance": "lattice"},
    "SOMGCL, one start": {"n_init": 1},
    "SOM, one start": {"n_init": 1, **ORDINARY},
}
Method = Callable[[np.ndarray, int, int], np.ndarray]


def granular(X: np.ndarray, count: int, seed: int, **options: object) -> np.ndarray:
    return GranularSOM(count, random_state=seed, **options).fit_predict(X)


def maps(variants: dict[str, dict], metric: str) -> dict[str, Method]:
    return {name: partial(granular, metric=metric, **options) for name, options in variants.items()}


@cache
def coded(name: str) -> tuple[pd.DataFrame, np.ndarray]:
    table = pd.read_csv(DATA / "tables" / f"{name}.tsv.gz", sep="\t", index_col="id")
    return table.drop(columns="class"), pd.factorize(table["class"])[0]


def prepare(X: pd.DataFrame, **options: str) -> tuple[np.ndarray, str]:
    choice = choose_preprocessing(X, **{"purpose": "cluster", **options})
    return normalized(choice.metric, np.asarray(choice.fit_transform(X))), choice.metric


def rotated(X: np.ndarray) -> np.ndarray:
    """The same distances in fewer columns, which saves the baselines time."""
    return np.linalg.qr((X - X.mean(axis=0)).T, mode="r").T


def show(table: pd.DataFrame, corner: str, digits: int = 3) -> None:
    rows = ([name, *(f"{value:.{digits}f}" for value in row)] for name, row in table.iterrows())
    print_table([corner, *table.columns], rows)


def samples(seeds: int) -> None:
    records = []
    for group, name in SETS:
        table, y = coded(name)
        X, metric = prepare(table)
        points = rotated(X)
        for method, cluster in (maps(MAPS, metric) | BASELINES | maps(ABLATIONS, metric)).items():
            for seed in range(seeds):
                found = cluster(points if method in BASELINES else X, y.max() + 1, seed)
                indices = metrics.external_indices(y, found) | metrics.internal_indices(
                    points, found
                )
                records.append({"group": group, "set": name, "method": method, **indices})
    results = pd.DataFrame(records).groupby(["group", "set", "method"], sort=False).mean()
    means = results.groupby(["group", "method"], sort=False).mean()
    show(means.loc["de Souto"], "de Souto")
    show(
        pd.DataFrame({group: means.loc[group, "adjusted_rand"] for group in GROUPS}),
        "Adjusted Rand",
    )
    by_set = results["adjusted_rand"].droplevel("group").unstack(sort=False)
    gains = by_set.rsub(by_set["SOMGCL"], axis=0).drop(columns="SOMGCL")
    show(gains.agg(["mean", "sem"]).T, f"SOMGCL's gain in adjusted Rand, {len(gains)} sets")


def genes(seeds: int) -> None:
    """Clusters, of 10, with a term at a false discovery rate below 0.01."""
    hallmarks = read_gene_sets(DATA / "formats/gmt/h.all.v7.0.symbols.gmt")
    spellman = select_features(somics.read_table(DATA / "yeast/spellman-combined.txt.gz"))[0].data
    tables = {name: (coded(name)[0].T, hallmarks) for name in ("breast_a", "multi_a")}
    tables["Spellman"] = spellman, read_gene_sets(DATA / "yeast/go_slim_mapping.tab.gz")
    counts: dict[str, dict[str, float]] = {}
    for name, (table, gene_sets) in tables.items():
        X, metric = prepare(table, samples="columns")
        kept = ~np.isnan(X).all(axis=1)
        X, ids = X[kept], table.index.str.replace(r"__\d+$", "", regex=True)[kept]
        filled = np.where(np.isnan(X), np.nanmean(X, axis=0), X)
        fits = {method: partial(fit, X) for method, fit in maps(MAPS, metric).items()}
        fits["k-means"] = partial(k_means, filled)
        found = {method: [fit(10, seed) for seed in range(seeds)] for method, fit in fits.items()}
        found["shuffled"] = list(map(np.random.default_rng(0).permutation, found["SOMGCL"]))
        for method, runs in found.items():
            terms = [
                enrich(ids, clusters, gene_sets).table.query("fdr < 0.01") for clusters in runs
            ]
            counts.setdefault(name, {})[method] = np.mean([t["cluster"].nunique() for t in terms])
    show(pd.DataFrame(counts).T, "Genes of", digits=1)


def features(seeds: int) -> None:
    """The selector beside ANOVA, and two measures of how certainly a row belongs."""
    accuracy, warning = [], []
    for _, name in SETS:
        table, y = coded(name)
        X, metric = prepare(table)
        folds = StratifiedKFold(5, shuffle=True, random_state=0)
        selectors = {"Dependency": DependencySelector(50), "ANOVA": SelectKBest(k=50)}
        models = {key: make_pipeline(s, KNeighborsClassifier(3)) for key, s in selectors.items()}
        accuracy.append(
            {key: cross_val_score(m, X, y, cv=folds).mean() for key, m in models.items()}
        )

        som = GranularSOM(y.max() + 1, metric=metric).fit(X)
        clusters, membership = som.labels_, granules(X, som.labels_).membership
        lower = np.zeros(len(X))
        for k in range(som.n_clusters):
            own = clusters == k
            lower[own] = approximations(X, membership * own, "triangular")[0][own].mean(axis=1)
        right = y == pd.crosstab(clusters, y).idxmax(axis=1).to_numpy()[clusters]
        if not right.all():
            measures = {"certainty_": som.certainty_, "Mean lower approximation": lower}
            warning.append({key: roc_auc_score(right, value) for key, value in measures.items()})
    show(pd.DataFrame(accuracy).agg(["mean"]), "3-NN accuracy on 50 genes")
    show(pd.DataFrame(warning).agg(["mean"]), "AUC for being of the cluster's main class")


if __name__ == "__main__":
    studies = {study.__name__: study for study in (samples, genes, features)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", default=list(studies))
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    for study in arguments.studies:
        studies[study](arguments.seeds)
