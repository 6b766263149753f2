import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import f_oneway
from sklearn.base import clone
from sklearn.datasets import load_diabetes, load_wine
from sklearn.feature_selection import f_regression
from sklearn.metrics import r2_score
from sklearn.model_selection import GroupKFold, KFold, RepeatedKFold, cross_val_predict
from sklearn.pipeline import Pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from somics import BatchSOM, NeighborlySOM
from somics.evaluation import (
    AnovaSelector,
    BalancedSubsampling,
    CorrelationSelector,
    LabelledSOM,
    compare,
    forest_and_linear,
    nearest_neighbors,
    tree_and_som,
)
from somics.evaluation.baselines import neighbor_votes
from somics.evaluation.importance import permutation_losses


@parametrize_with_checks(
    [AnovaSelector(2), CorrelationSelector(2), LabelledSOM(BatchSOM((4, 5), epochs=5))]
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("error")
def test_anova_leaves_missing_values_out():
    X, y = load_wine(return_X_y=True)
    X[np.random.default_rng(0).random(X.shape) < 0.2] = np.nan
    expected = f_oneway(*(X[y == c] for c in range(3)), nan_policy="omit").statistic
    useless = np.c_[np.full(len(y), 0.1), np.full(len(y), np.nan), np.where(y, np.nan, X[:, 0])]
    selector = AnovaSelector(3).fit(np.c_[X, useless], y)
    assert_allclose(selector.scores_, [*expected, 0, 0, 0])
    assert set(selector.get_support(indices=True)) == set(expected.argsort()[-3:])


def test_it_equals_cross_validating_a_pipeline():
    X, y = load_wine(return_X_y=True, as_frame=True)
    steps, cv = [("select", AnovaSelector(2))], BalancedSubsampling(4)
    found = compare({"ours": NeighborlySOM()}, X, y, steps=steps, cv=cv)
    expected = cross_val_predict(Pipeline([*steps, ("model", NeighborlySOM())]), X, y, cv=cv)
    assert_array_equal(found.predictions["ours"], expected)
    assert found.table().index.tolist() == ["ours", "ours, abstaining"]
    assert np.trace(found.confusion("ours")) == np.sum(expected == y)
    assert not hasattr(steps[0][1], "scores_")


def test_selection_inside_the_folds_finds_nothing_in_noise():
    X, y = np.random.default_rng(0).normal(size=(80, 3000)), np.arange(80) % 2
    selector = AnovaSelector(50)
    leaky = compare(nearest_neighbors(), clone(selector).fit_transform(X, y), y)
    honest = compare(nearest_neighbors(), X, y, steps=[("select", selector)])
    assert leaky.table()["correct"].min() > 0.8
    assert honest.table()["correct"].max() < 0.65


def test_groups_keep_replicates_together():
    X = np.repeat(np.random.default_rng(0).normal(size=(50, 5)), 2, axis=0)
    patients = np.arange(100) // 2
    found = compare(nearest_neighbors(1), X, patients % 2, cv=GroupKFold(), groups=patients)
    assert found.table()["correct"].item() < 0.7
    found = compare(nearest_neighbors(1), X, patients % 2, groups=patients)
    assert (found.folds.groupby(patients).nunique() == 1).all()


def test_the_baselines_learn_despite_missing_values():
    X, y = load_wine(return_X_y=True)
    X[np.random.default_rng(0).random(X.shape) < 0.05] = np.nan
    cv = RepeatedKFold(n_splits=3, n_repeats=2, random_state=0)
    table = compare(tree_and_som() | nearest_neighbors(), X, y, cv=cv).table()
    assert table.index.tolist() == ["entropy tree", "20-node SOM", "1-NN", "3-NN", "5-NN"]
    assert table["correct"].min() > 0.8


@pytest.mark.filterwarnings("error")
def test_correlation_leaves_missing_values_out():
    X, y = load_diabetes(return_X_y=True)
    X[np.random.default_rng(0).random(X.shape) < 0.2] = np.nan
    expected = [f_regression(x[x == x, None], y[x == x])[0][0] for x in X.T]
    useless = np.full((len(y), 2), [0.1, np.nan])
    assert_allclose(CorrelationSelector(3).fit(np.c_[X, useless], y).scores_, [*expected, 0, 0])


def test_one_search_gives_what_each_k_nn_says():
    X, y = load_wine(return_X_y=True)
    X[::7, 0] = np.nan
    found = neighbor_votes(X[::2], y[::2], X[1::2])
    for name, model in nearest_neighbors().items():
        assert_allclose(found[name].probabilities, model.fit(X[::2], y[::2]).predict_proba(X[1::2]))
        assert_array_equal(found[name].predictions, model.predict(X[1::2]))


def test_importance_is_the_rise_of_the_loss_with_a_whole_column_replaced(monkeypatch):
    monkeypatch.setattr("somics.evaluation.importance._BATCH_VALUES", 40)
    X, donors = np.random.default_rng(0).integers(2, size=(2, 30, 4)).astype(float)
    donors[:, 3], features = X[:, 3], np.array([2, 0, 3])

    def losses(values, rows=slice(None)):
        return ((values - X[rows]) @ [1, 2, 3, 4] + 1) ** 2

    expected = [losses(np.where(np.arange(4) == f, donors, X)).mean() - 1 for f in features]
    assert_allclose(permutation_losses(losses, X, donors, features), expected)


def test_other_commands_do_not_import_the_baselines():
    script = "import sys, somics; somics.map_table; sys.exit('sklearn.ensemble' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_regressors_are_compared_too():
    X, y = load_diabetes(return_X_y=True)
    models = forest_and_linear(regression=True, trees=5)
    found = compare(models, X, y, cv=KFold(3)).table().loc["ridge regression"]
    assert found["r2"] == pytest.approx(
        r2_score(y, cross_val_predict(models["ridge regression"], X, y, cv=KFold(3)))
    )
    with pytest.raises(ValueError, match="or else all regressors"):
        compare(models | nearest_neighbors(1), X, y > 100)
