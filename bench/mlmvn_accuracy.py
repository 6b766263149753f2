"""MLMVN beside a linear SVM and k-NN on microarrays, each with the same genes and folds."""

import warnings

import numpy as np
import pandas as pd
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from somics import MLMVNClassifier
from somics.evaluation import AnovaSelector, compare, nearest_neighbors
from timing import DATA, labelled, print_table

DE_SOUTO = sorted(path.name.split(".")[0] for path in DATA.glob("tables/desouto_*"))
# No setting was chosen on these studies.
STUDIES = ("bhattacharjee", "dyrskjot", "khan", "lapointe", "shipp", "su-", "yeoh")
SET_ASIDE = [name for name in DE_SOUTO if name.removeprefix("desouto_").startswith(STUDIES)]
SET_ASIDE += ["multi_a", "monti_stjude", "breast_a"]
MODELS = {
    "MLMVN": MLMVNClassifier(),
    "linear SVM": SVC(kernel="linear"),
    "linear SVM on z-scores": make_pipeline(StandardScaler(), SVC(kernel="linear")),
    **nearest_neighbors(),
}


def accuracies(name, genes):
    X, y = labelled(name)
    if np.percentile(X, 99) > 100:
        X = np.log2(np.maximum(X, 1))
    cv = RepeatedStratifiedKFold(n_splits=5, n_repeats=3, random_state=0)
    return compare(MODELS, X, y, steps=[("select", AnovaSelector(genes))], cv=cv).table()["correct"]


def lines():
    others = [name for name in DE_SOUTO if name not in SET_ASIDE]
    for title, names in {"set aside": SET_ASIDE, "used in development": others}.items():
        for genes in (1000, 200):
            means = pd.DataFrame([accuracies(name, genes) for name in names]).mean()
            yield [f"{len(names)} {title}", f"{genes:,}", *(f"{mean:.3f}" for mean in means)]


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "The least populated class")
    print_table(["Tables", "Genes", *MODELS], lines())
