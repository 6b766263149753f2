"""A default MLMVN fit beside scikit-learn's MLPClassifier, which also stops early.

Name tables as arguments to run only those.
"""

import sys
import warnings
from functools import partial

import numpy as np
from sklearn import datasets
from sklearn.exceptions import ConvergenceWarning
from sklearn.impute import SimpleImputer
from sklearn.metrics import log_loss
from sklearn.model_selection import StratifiedKFold
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from somics import MLMVNClassifier
from timing import best_of, labelled, print_table


def simulated(rows, features):
    return datasets.make_classification(
        rows, features, n_informative=10, n_redundant=features // 3, n_classes=4, random_state=0
    )


TABLES = {
    "breast_cancer": partial(datasets.load_breast_cancer, return_X_y=True),
    "digits": partial(datasets.load_digits, return_X_y=True),
    **{name: partial(labelled, name) for name in ("ilpd", "dili_mold2", "pbmc68k_reduced")},
    "flowsom_68983": partial(labelled, "flowsom_68983"),
    "simulated_tall": partial(simulated, 100_000, 20),
    "simulated_square": partial(simulated, 6000, 300),
    "simulated_wide": partial(simulated, 110, 54_675),
}


def compare(name):
    """Means over five folds. A table of over a million values, or 10,000 rows, runs one fold."""
    X, y = TABLES[name]()
    folds = list(StratifiedKFold(shuffle=True, random_state=0).split(X, y))
    if X.size > 1e6 or len(X) > 10_000:
        folds = folds[:1]
    mlp = make_pipeline(
        SimpleImputer(), StandardScaler(), MLPClassifier(early_stopping=True, random_state=0)
    )
    figures = []
    for train, test in folds:
        for model in (MLMVNClassifier(), mlp):
            fit = partial(model.fit, X[train], y[train])
            seconds, _ = best_of(fit, 3 if len(folds) > 1 else 1)
            loss = log_loss(y[test], model.predict_proba(X[test]))
            figures.append([seconds, model.score(X[test], y[test]), loss])
    ours, theirs = np.mean(figures[::2], axis=0), np.mean(figures[1::2], axis=0)
    pairs = [f"{a:.3f} / {b:.3f}" for a, b in zip(ours, theirs, strict=True)]
    return [name, f"{len(X):,} x {X.shape[1]:,}", f"{theirs[0] / ours[0]:.1f}x", *pairs]


if __name__ == "__main__":
    warnings.simplefilter("ignore", ConvergenceWarning)
    header = ["Table", "Shape", "Speed", "Seconds", "Accuracy", "Log loss"]
    print_table(header, map(compare, sys.argv[1:] or TABLES))
