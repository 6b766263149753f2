import re

import numpy as np
import pandas as pd
import pytest

import somics


def compounds(rows, seed):
    """Toxic if heavy and basic, with a few wrong labels, some gaps and useless descriptors."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.normal(130, 30, (rows, 6))).add_prefix("d")
    X["basic"] = random.integers(2, size=rows)
    toxic = ((X["d0"] > 120) & (X["basic"] == 1)) ^ (random.random(rows) < 0.05)
    X.loc[::13, "d0"] = np.nan
    return X, np.where(toxic, "toxic", "safe")


def holds(rule, X):
    """Read a rule as a person would."""
    query = re.sub(r"(\w+) (\S+) to ([^;]+)", r"\2 <= \1 <= \3", rule)
    return X.eval(query.replace(" = ", " == ").replace("; ", " and ")).to_numpy()


@pytest.mark.parametrize(
    "options", [{}, {"transform": "arcsinh", "scale": "features", "select": 5}]
)
def test_the_rules_are_short_and_the_first_that_holds_is_cited(options, tmp_path):
    X, y = compounds(500, 0)
    result = somics.train(
        X, labels=y, keep="basic", networks=10, folds=3, output=tmp_path / "out", **options
    )
    rules = result.tables["short_rules"]
    assert 2 <= len(rules) <= 30
    assert rules["rule"].str.count(";").max() < 4

    new, truth = compounds(2000, 1)
    table = np.column_stack([holds(rule, new) for rule in rules["rule"]])
    first = np.where(table.any(axis=1), table.argmax(axis=1), -1)
    cited = somics.predict(tmp_path / "out", new).assignments
    assert cited["short_rule"].tolist() == first.tolist()
    assert np.mean(cited["short_rule_class"] == truth) > 0.85
    precision = (table & (truth[:, None] == rules["class"].to_numpy())).sum(axis=0) / table.sum(0)
    assert (
        abs(rules["coverage"] - table.mean(axis=0)).mean() < 0.05
    )  # 500 rows: two standard errors
    assert abs(rules["precision"] - precision).mean() < 0.08


def test_rules_drawn_from_noise_promise_nothing():
    X = np.random.default_rng(0).normal(size=(200, 30))
    rules = somics.train(X, labels=np.arange(200) % 2, networks=10).tables["short_rules"]
    assert rules["precision"].mean() < 0.6


def test_rules_on_rescaled_rows_hold_for_the_rescaled_values():
    X, y = compounds(200, 0)
    result = somics.train(X, labels=y, keep="basic", scale="rows", networks=5, folds=2)
    scaled, cited = result.model[:-1].transform(X), result.assignments["short_rule"].to_numpy()
    for number, rule in result.tables["short_rules"]["rule"].items():
        assert holds(rule, scaled)[cited == number].all()
    assert (cited >= 0).mean() > 0.8
