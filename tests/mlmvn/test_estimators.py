import multiprocessing
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine, make_friedman1
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_selection import SelectKBest
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import somics
from somics import MLMVNClassifier, MLMVNRegressor, _core

X, Y = load_wine(return_X_y=True)
SOLVERS = pytest.mark.parametrize("solver", ["backprop", "least_squares"])
TO_THE_END = {"phase_range": np.pi, "n_networks": 1, "tol": None, "init_scale": 1}


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@parametrize_with_checks(
    [
        MLMVNClassifier(),
        MLMVNRegressor(),
        MLMVNClassifier(8, solver="least_squares", n_networks=2),
        MLMVNRegressor(8, solver="least_squares", n_networks=2),
    ]
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"solver": "least_squares"},
        {"hidden_layer_sizes": ()},
        {"hidden_layer_sizes": (16, 8, 8)},
        {"hidden_sectors": 64},
        {"output_coding": "sectors"},
        {"rule": "paper", "output_coding": "sectors", "phase_range": np.pi},
    ],
    ids=str,
)
def test_each_form_classifies_wine(options):
    assert MLMVNClassifier(**options).fit(X[::2], Y[::2]).score(X[1::2], Y[1::2]) > 0.92


@pytest.mark.parametrize("rule", ["least_change", "paper"])
def test_backpropagation_learns_parity(rule):
    bits = np.arange(512)[:, None] >> np.arange(9) & 1
    model = MLMVNClassifier(128, rule=rule, **TO_THE_END).fit(bits, bits.sum(axis=1) % 2)
    assert model.converged_
    assert model.score(bits, bits.sum(axis=1) % 2) == 1


@pytest.mark.parametrize(
    ("rows", "networks", "width"), [(50, 8, 32), (3000, 4, 64), (10_000, 2, 128)]
)
def test_more_rows_get_fewer_and_wider_networks(rows, networks, width):
    line = np.arange(rows)[:, None]
    model = MLMVNClassifier().fit(line, line[:, 0] < rows / 2)
    assert [layers[0].shape for layers in model.weights_] == [(2, width)] * networks


@pytest.mark.parametrize("seed", range(5))
def test_resting_rows_are_within_the_margin_too_when_training_ends(seed):
    values = np.random.default_rng(seed).normal(size=(4000, 6))
    values = values[abs(values[:, 0]) > 0.2]
    model = MLMVNClassifier(8, n_networks=1, tol=None, margin=np.pi / 6).fit(
        values, values[:, 0] > 0
    )
    depths = model._output_sums(values)[:, 0, 0].imag * np.where(values[:, 0] > 0, -1, 1)
    assert len(values) > 3000
    assert model.converged_
    assert depths.min() > np.sin(np.pi / 3) - 1e-9


def test_khans_test_set(data):
    train, test = (
        pd.read_csv(data / f"tables/khan_{part}.tsv.gz", sep="\t", index_col="id")
        for part in ("train", "test")
    )
    model = make_pipeline(SelectKBest(k=200), MLMVNClassifier())
    model.fit(train.drop(columns="class"), train["class"])
    assert model.score(test.drop(columns="class"), test["class"]) >= 19 / 20


@SOLVERS
def test_regression_beats_a_plane_on_several_targets(solver):
    values, y = make_friedman1(800, n_features=5, random_state=0)
    targets = np.column_stack([y, 1e6 - 1e3 * y])
    model = MLMVNRegressor(solver=solver).fit(values[:600], targets[:600])
    assert model.score(values[600:], targets[600:]) > 0.88  # a plane gets 0.75


@SOLVERS
@pytest.mark.parametrize("shape", [(90, 13), (20, 600)])
def test_a_seed_gives_the_same_bytes_everywhere(instruction_set, solver, shape):
    values, y = np.random.default_rng(0).normal(size=shape), np.arange(shape[0]) % 3

    def fitted(**options):
        model = MLMVNClassifier(13, solver=solver, n_networks=3, **options).fit(values, y)
        return pickle.dumps((model.weights_, model.predict_proba(values)))

    results = {fitted(n_jobs=threads) for threads in (1, 2, 7)}
    _core.use_instruction_set("baseline")
    assert results == {fitted()}
    assert fitted(random_state=1) not in results


@pytest.mark.parametrize("phase_range", [None, 4.5])
def test_values_beyond_the_training_range_never_wrap(phase_range):
    line, far = np.linspace(0, 1, 60)[:, None], np.array([1.5, 2, 3, 7, 1e3, 1e300])[:, None]
    classifier = MLMVNClassifier(phase_range=phase_range).fit(line, line[:, 0] > 0.5)
    assert classifier.predict(far).all()
    assert not classifier.predict(1 - far).any()
    regressor = MLMVNRegressor(phase_range=phase_range).fit(line, line[:, 0])
    assert (regressor.predict(far) > 0.9).all()
    assert (regressor.predict(1 - far) < 0.1).all()


@pytest.mark.parametrize("factor", [2.0**-200, 2.0**200])
def test_units_do_not_matter(factor):
    expected = MLMVNClassifier().fit(X, Y).predict_proba(X)
    scaled = MLMVNClassifier().fit(X * factor, Y).predict_proba(X * factor)
    np.testing.assert_array_equal(scaled, expected)
    plain = MLMVNRegressor().fit(X, Y).predict(X)
    np.testing.assert_allclose(MLMVNRegressor().fit(X, Y * factor).predict(X), plain * factor)


@SOLVERS
@pytest.mark.filterwarnings("error")
def test_gaps_and_constant_features(solver):
    values = np.where(np.random.default_rng(0).random(X.shape) < 0.1, np.nan, X)
    values = np.column_stack([values, np.full(len(X), 0.1), np.full(len(X), np.nan)])
    model = MLMVNClassifier(solver=solver).fit(values[::2], Y[::2])
    assert model.score(values[1::2], Y[1::2]) > 0.9
    changed = np.column_stack([values[:, :-2], X[:, :2]])
    np.testing.assert_array_equal(model.predict_proba(changed), model.predict_proba(values))


@SOLVERS
@pytest.mark.parametrize("shape", [(2, 1), (2, 9), (12, 3)])
def test_identical_rows_and_a_constant_target(solver, shape):
    values = np.ones(shape)
    classifier = MLMVNClassifier(solver=solver).fit(values, np.arange(len(values)) % 2)
    np.testing.assert_allclose(classifier.predict_proba(values), 0.5, atol=0.1)
    assert (MLMVNRegressor(solver=solver).fit(values, values[:, 0]).predict(values) == 1).all()


def test_memorised_noise_gives_no_confidence():
    rng = np.random.default_rng(0)
    noise, y = rng.normal(size=(400, 300)), np.arange(200) % 2
    model = MLMVNClassifier().fit(noise[:200], y)
    assert model.score(noise[:200], y) == 1
    assert model.predict_proba(noise[200:]).max(axis=1).mean() < 0.6


def test_left_out_rows_cut_the_learning_of_noise_short():
    noise, y = np.random.default_rng(0).normal(size=(800, 200)), np.arange(800) % 2
    alone, watched = (MLMVNClassifier(n_networks=n, tol=0.01).fit(noise, y) for n in (1, 2))
    assert watched.n_iter_ < alone.n_iter_ / 2


def test_clear_classes_give_confidence():
    model = MLMVNClassifier().fit(X[::2], Y[::2])
    assert model.predict_proba(X[1::2]).max(axis=1).mean() > 0.9


@SOLVERS
def test_contradictory_rows_end_with_a_warning(solver):
    model = MLMVNClassifier(solver=solver, n_networks=1, tol=None, max_iter=20)
    with pytest.warns(ConvergenceWarning, match="max_iter=20"):
        model.fit([[0], [0], [1]], [0, 1, 1])
    assert (model.n_iter_, model.converged_) == (20, False)


@pytest.mark.parametrize(
    "options",
    [
        {"hidden_layer_sizes": (8, 0)},
        {"hidden_layer_sizes": "8"},
        {"hidden_layer_sizes": (10**6, 10**6)},
        {"solver": "least_squares", "hidden_layer_sizes": 20_000},
        {"solver": "adam"},
        {"rule": None},
        {"output_coding": "binary"},
        {"hidden_sectors": 1},
        {"phase_range": 2 * np.pi},
        {"margin": 1.1, "output_coding": "sectors"},
        {"n_networks": 0},
        {"init_scale": 0},
        {"learning_rate": 5},
        {"alpha": 0},
        {"max_iter": 0},
        {"tol": -1},
        {"n_jobs": 0},
    ],
    ids=str,
)
def test_a_bad_option_is_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        MLMVNClassifier(**options).fit(X, Y)


@pytest.mark.parametrize("kind", [MLMVNClassifier, MLMVNRegressor])
def test_a_saved_model_predicts_the_same_from_several_threads(kind, tmp_path):
    model = kind().fit(X, Y)
    somics.save(model, tmp_path / "model.somics")
    loaded = somics.load(tmp_path / "model.somics")
    with ThreadPoolExecutor(4) as pool:
        predictions = list(pool.map(loaded.predict, np.array_split(X, 8)))
    np.testing.assert_array_equal(np.concatenate(predictions), model.predict(X))


def test_a_forked_child_can_train():
    model = MLMVNClassifier(n_jobs=2).fit(X, Y)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        again = pool.apply_async(model.fit, (X, Y)).get(timeout=60)
    assert again.sharpness_ == model.sharpness_


@pytest.mark.parametrize(("shape", "scale"), [((20, 100), 0.1), ((80, 40), 0.5), ((3000, 2), 0.3)])
def test_the_start_goes_by_the_rows_per_feature(shape, scale):
    X, y = np.random.default_rng(0).normal(size=shape), np.arange(shape[0]) % 2
    default, given = (MLMVNClassifier(4, init_scale=s, n_networks=1) for s in (None, scale))
    assert np.array_equal(default.fit(X, y).predict_proba(X), given.fit(X, y).predict_proba(X))


def test_a_regressor_learns_nothing_from_rows_within_its_margin():
    values, y = make_friedman1(200, n_features=5, random_state=0)
    close, loose = (MLMVNRegressor(margin=m).fit(values, y).score(values, y) for m in (0, 1))
    assert loose < 0.5 < close
