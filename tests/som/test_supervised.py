"""The maps that predict."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_wine
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.utils.estimator_checks import parametrize_with_checks

import somics
from somics import SupervisedSOM, SupervisedSOMRegressor

X, y = load_wine(return_X_y=True)


@parametrize_with_checks([SupervisedSOM(epochs=10), SupervisedSOMRegressor(epochs=10)])
def test_estimator_checks(estimator, check):
    check(estimator)


def test_units_and_row_order_do_not_matter():
    model, units = SupervisedSOM().fit(X, y), 2.0 ** np.arange(-30, 35, 5)
    other = SupervisedSOM().fit(X[::-1] * units, y[::-1])
    assert_allclose(other.predict_proba(X * units), model.predict_proba(X), atol=1e-12)
    assert_allclose(other.map_.weights_, model.map_.weights_ * units)


def test_a_row_gets_the_shares_of_its_nearest_node():
    model = SupervisedSOM((3, 4)).fit(X, y)
    nodes = model.map_.weights_.reshape(12, -1)
    winners = np.square((X[:, None] - nodes) / X.std(axis=0)).sum(axis=2).argmin(axis=1)
    assert_array_equal(model.map_.winners_, winners)
    shares = model.predict_proba(X)
    assert_array_equal(shares, model.node_targets_.reshape(12, 3)[winners])
    seen = pd.crosstab(winners, y, normalize="index").loc[winners]
    assert (np.abs(shares - seen).max(axis=1) <= 1 / (1 + np.bincount(winners)[winners])).all()


def test_the_class_shapes_the_map():
    random = np.random.default_rng(0)
    noise = random.normal(size=(2000, 20))
    classes = noise[:, 0] > 0
    weak, strong = (
        SupervisedSOM((4, 4), target_weight=weight).fit(noise[:1000], classes[:1000])
        for weight in (1e-6, 0.5)
    )
    assert strong.score(noise[1000:], classes[1000:]) > 0.1 + weak.score(
        noise[1000:], classes[1000:]
    )


def test_rows_with_no_value_and_an_extreme_cell():
    damaged = X.copy()
    damaged[0], damaged[1, 0] = np.nan, 3.4e38
    with pytest.warns(UserWarning, match=r"X\[1, 0\]"):
        model = SupervisedSOM().fit(damaged, y)
    assert model.predict(damaged)[0] is None
    assert model.score(X, y) > 0.95
    assert np.isnan(SupervisedSOMRegressor().fit(X[:, 1:], X[:, 0]).predict(damaged[:1, 1:]))


def test_an_extreme_target_reaches_no_node():
    with pytest.warns(UserWarning, match="no part in the fit"):
        model = SupervisedSOMRegressor().fit(X[:, 1:], np.r_[3.4e38, X[1:, 0]])
    assert model.node_targets_.max() <= X[:, 0].max()


def test_a_saved_model_answers_alike(tmp_path):
    tables = {"first": X[:, :4], "second": X[:, 4:]}
    model = SupervisedSOM().fit(tables, y)
    somics.save(model, tmp_path / "model")
    assert_array_equal(
        somics.load(tmp_path / "model").predict_proba(tables), model.predict_proba(tables)
    )


def test_the_three_layers_of_breast_tumours(data):
    frames = {
        layer: pd.read_csv(data / f"expression/tcga_brca_{layer}.tsv.gz", sep="\t", index_col="id")
        for layer in ("mirna", "protein", "mrna")
    }
    classes = frames["mrna"]["class"]
    tables = {layer: frame.drop(columns="class") for layer, frame in frames.items()}
    known, new = tables["mirna"].index, classes.index.difference(tables["mirna"].index)

    joined = pd.concat(tables, axis=1).loc[known]
    layers = [joined.columns.get_level_values(0) == layer for layer in tables]
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    found = cross_val_predict(
        SupervisedSOM(layers=layers), joined.to_numpy(), classes[known], cv=folds
    )
    assert (found == classes[known]).sum() >= 135

    model = SupervisedSOM().fit({name: table.loc[known] for name, table in tables.items()}, classes)
    assert model.score({"mrna": tables["mrna"].loc[new]}, classes) > 0.8
