"""Prediction on tables of compounds: accuracy, the short rules and `outside`.

Usage: python bench/compounds.py [classes] [numbers] [rules] [outside]
"""

import sys

import numpy as np
import pandas as pd
from sklearn.model_selection import GroupKFold

import somics
from somics import evaluation
from somics.evaluation import compare, forest_and_linear, related_rows
from somics.neighborly.short_rules import holding
from somics.workflows.domain import keep_domain
from timing import DATA, print_table

DEVELOPMENT = ["bace_rdkit", "bace_ecfp4", "clintox_rdkit", "caco2_qikprop"]
# No setting was chosen on these.
SET_ASIDE = ["bbbp_rdkit", "bbbp_ecfp4", "phospholipidosis_volsurf"]
NUMBERS = ["aquatictox_moe2d", "esol_rdkit", "freesolv_rdkit"]


def load(name):
    table = pd.read_csv(next(DATA.glob(f"*/{name}.tsv.gz")), sep="\t", index_col="id")
    return table.iloc[:, 1:], table.iloc[:, 0]


def figures(values):
    return [f"{value:.3f}" for value in values]


def cross_validated(models, names, figure):
    tables = [compare(models, X, y, groups=related_rows(X)).table() for X, y in map(load, names)]
    return pd.DataFrame([table[figure][list(models)] for table in tables], names)


def classes():
    models = {"Neighborly SOM": somics.NeighborlySOM(), "MLMVN": somics.MLMVNClassifier()}
    table = cross_validated(
        models | forest_and_linear(trees=300), DEVELOPMENT + SET_ASIDE, "roc_auc"
    )
    table.loc["mean of all"], table.loc["mean of the set aside"] = table.mean(), table[4:].mean()
    print_table(["ROC AUC", *table], ([name, *figures(row)] for name, row in table.iterrows()))


def numbers():
    models = {"MLMVN": somics.MLMVNRegressor(), **forest_and_linear(regression=True)}
    table = cross_validated(models, NUMBERS, "r2")
    print_table(["R²", *table], ([name, *figures(row)] for name, row in table.iterrows()))


def rules_line(name):
    """Train on two thirds, and hold what the result says against the other third."""
    X, y = load(name)
    seen, new = next(evaluation.GroupedFolds(3).split(X, y, related_rows(X)))
    result = somics.train(X.iloc[seen], labels=y.iloc[seen], select=0, keep="*")
    X, y = X.iloc[new], y.iloc[new].to_numpy(str)
    found, rules = somics.predict(result, X).assignments, result.tables["short_rules"]
    holds = holding(result.model[-1].short_rules_, somics.data.as_table(X))
    right = holds & (y[:, None] == rules["class"].to_numpy(str))
    stated = np.average(rules["precision"], weights=holds.sum(axis=0))
    answers = found["prediction"], found["short_rule_class"]
    recalls = [pd.Series(a.to_numpy(str) == y).groupby(y).mean().mean() for a in answers]
    shares = [np.mean(found["short_rule"] >= 0), *recalls, stated, right.sum() / holds.sum()]
    return [name, len(rules), *figures(shares)]


def rules():
    header = ["", "Rules", "Covered", "Model", "Rules alone", "Precision stated", "Precision found"]
    print_table(header, map(rules_line, DEVELOPMENT + SET_ASIDE))


def outside_line(name):
    """Predict each third of the scaffolds from the others."""
    X, y = load(name)
    scaffolds = load(f"{name.split('_')[0]}.structures")[0]["scaffold"].fillna("")[X.index]
    found = []
    for seen, new in GroupKFold(3).split(X, y, scaffolds):
        # The model of `train --model mlmvn` with its domain, but with no time spent on baselines.
        model = somics.MLMVNRegressor() if name in NUMBERS else somics.MLMVNClassifier()
        table = somics.data.as_table(X.iloc[seen])
        keep_domain(model, table, table, model.fit(table, y.iloc[seen]).assign(table), None)
        found.append(somics.predict(model, X.iloc[new]).assignments)
    rows = pd.concat(found).loc[X.index]
    errors = abs(rows["prediction"] - y) if name in NUMBERS else rows["prediction"] != y
    marked = rows["outside"]
    kind = "mean error" if name in NUMBERS else "share wrong"
    return [
        name,
        f"{marked.sum()} of {len(X):,}",
        kind,
        *figures([errors[~marked].mean(), errors[marked].mean()]),
    ]


def outside():
    names = ["bace_rdkit", "bace_ecfp4", "bbbp_rdkit", "bbbp_ecfp4", "clintox_rdkit", *NUMBERS[1:]]
    print_table(["", "Marked", "Error", "Inside", "Outside"], map(outside_line, names))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (classes, numbers, rules, outside)}
    for name in sys.argv[1:] or parts:
        parts[name]()
