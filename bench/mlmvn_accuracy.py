"""MLMVN beside its baselines: cross-validated on microarrays, and on Khan's fixed split."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from somics import MLMVNClassifier
from timing import DATA, labelled, print_table

GENES = 200
PAPER = {"rule": "paper", "phase_range": np.pi, "n_networks": 1, "tol": None}


def models(seed):
    return {
        "MLMVN": MLMVNClassifier(random_state=seed),
        "least squares": MLMVNClassifier(solver="least_squares", random_state=seed),
        "paper's form": MLMVNClassifier(**PAPER, output_coding="sectors", random_state=seed),
        **{f"{k}-NN": KNeighborsClassifier(k) for k in (1, 3, 5)},
        "linear SVM": SVC(kernel="linear"),
        "MLP": make_pipeline(StandardScaler(), MLPClassifier(random_state=seed)),
    }


def right_answers(X, y, X_test, y_test, seed):
    """Choose the genes on the training rows, then count each model's right answers."""
    genes = SelectKBest(k=GENES).fit(X, y).get_support()
    return [
        np.sum(model.fit(X[:, genes], y).predict(X_test[:, genes]) == y_test)
        for model in models(seed).values()
    ]


def cross_validation():
    desouto = sorted(path.name.split(".")[0] for path in DATA.glob("tables/desouto_*"))
    accuracies = []
    for name in ["multi_a", *desouto]:
        X, y = labelled(name)
        if (classes := len(set(y))) < 3:
            continue
        if np.percentile(X, 99) > 100:
            X = np.log2(np.maximum(X, 1))
        folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=3, random_state=0).split(X, y)
        right = [right_answers(X[a], y[a], X[b], y[b], i) for i, (a, b) in enumerate(folds)]
        accuracies.append(np.sum(right, axis=0) / (3 * len(y)))
        yield [name.removeprefix("desouto_"), classes, *(f"{a:.3f}" for a in accuracies[-1])]
    yield ["**mean**", "", *(f"**{a:.3f}**" for a in np.mean(accuracies, axis=0))]


def khan():
    split = (*labelled("khan_train"), *labelled("khan_test"))
    right = [right_answers(*split, seed) for seed in range(10)]
    yield ["mean of 10 seeds", *(f"{count:.1f}" for count in np.mean(right, axis=0))]
    yield ["worst seed", *np.min(right, axis=0)]


if __name__ == "__main__":
    warnings.simplefilter("ignore", ConvergenceWarning)
    print_table(["Set", "Classes", *models(0)], cross_validation())
    print_table(["Right, of Khan's 20", *models(0)], khan())
