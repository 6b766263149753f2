import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_wine, make_classification
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import somics
from reference import neighborly as reference
from somics import NeighborlySOM, _core
from somics.neighborly.scale import to_quartiles

PLAIN = {"n_networks": 1, "max_attributes": None, "scaling": None, "balance": False}


@pytest.fixture(scope="module")
def wine():
    X, y = load_wine(return_X_y=True, as_frame=True)
    X = X.mask(np.random.default_rng(0).random(X.shape) < 0.1)
    return X, np.array(["barolo", "grignolino", "barbera"])[y]


@pytest.fixture(scope="module")
def model(wine):
    X, y = wine
    return NeighborlySOM().fit(X[::2], y[::2])


@parametrize_with_checks([NeighborlySOM()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_it_learns_three_classes_with_missing_values(model, wine):
    X, y = wine
    assert model.score(X[1::2], y[1::2]) > 0.9


def test_the_answers_agree_with_each_other(model, wine):
    X = wine[0].sample(frac=1, random_state=0)
    X = X.assign(proline=wine[0]["proline"].to_numpy(), hue=wine[0]["hue"].to_numpy())
    predicted, answers = model.predict(X), model.predict_or_abstain(X)
    assert_array_equal(predicted, model.classes_[model.predict_proba(X).argmax(axis=1)])
    assert_array_equal(predicted, model.regions_["class"][model.predict_region(X)])
    answered = ~pd.isna(answers)
    assert 0.5 < answered.mean() < 1
    assert_array_equal(answers[answered], predicted[answered])


def test_it_abstains_on_far_and_on_empty_rows(model, wine):
    X = pd.DataFrame([[1e6] * 13, [-1e308] * 13, [np.nan] * 13], columns=wine[0].columns)
    assert model.predict_or_abstain(X).tolist() == [None] * 3
    assert_allclose(model.predict_proba(X).sum(axis=1), [1, 1, np.nan])
    assert (model.predict_region(X) >= 0).tolist() == [True, True, False]


def test_one_network_matching_by_degree_is_the_papers_predictor():
    X, y = make_classification(300, 5, n_informative=4, n_redundant=0, n_classes=3, random_state=0)
    model = NeighborlySOM(0.5, n_networks=1, firing="differing", matching="degree")
    (network,) = model.fit(X[:200], y[:200]).networks_
    scaled = to_quartiles(X[200:, model.attributes_], model.quantiles_)[:, network["attributes"]]
    expected = [reference.verdict(network["weights"], network["classes"], x, 0.55) for x in scaled]
    assert -1 in expected
    assert model.predict_or_abstain(X[200:]).tolist() == [c if c >= 0 else None for c in expected]


def test_rules_describe_their_members_in_the_users_units(model, wine):
    X, y = wine[0][::2], wine[1][::2]
    for _, rule in model.rules().iterrows():
        members = X.iloc[rule["members"]]
        assert rule["size"] == len(members)
        assert rule["dilution"] == np.mean(y[rule["members"]] == rule["class"]) >= 0.7
        assert rule["ranges"]
        for name, (low, high) in rule["ranges"].items():
            assert (low, high) == (members[name].min(), members[name].max())
            assert f"{low:g}" in rule["rule"]


def test_rules_read_as_text():
    X = pd.DataFrame({"dose": [1, 2.5, 90, 91], "male": [1, 1, 0, np.nan]})
    rules = NeighborlySOM(5, **PLAIN).fit(X, list("aabb")).rules().set_index("class")["rule"]
    assert rules.to_dict() == {"a": "dose 1 to 2.5; male = 1", "b": "dose 90 to 91; male = 0"}


def test_rules_can_be_restated_after_a_pipeline(wine):
    X, y = wine
    steps = make_pipeline(StandardScaler(), NeighborlySOM()).set_output(transform="pandas")
    model = steps.fit(X, y)[-1]
    rule = model.restate_rules(X[X.columns[::-1]]).rules().iloc[0]
    for name, (low, _) in rule["ranges"].items():
        assert low == X[name].iloc[rule["members"]].min()
    for wrong in (X[:5], X.to_numpy(), X.iloc[:, 1:]):
        with pytest.raises(ValueError, match="X must"):
            model.restate_rules(wrong)


def test_units_do_not_matter(model, wine):
    X, y = wine
    other = NeighborlySOM().fit(X[::2] * 2.0 ** np.arange(-30, 35, 5), y[::2])
    assert other.regions_.equals(model.regions_)


def test_unscaled_values_keep_their_precision():
    X = 1e9 + np.array([[0], [0.1], [1], [1.1]])
    model = NeighborlySOM(0.2, **PLAIN).fit(X, [0, 0, 1, 1])
    assert model.predict([[1e9 + 0.75], [1e9 + 0.25]]).tolist() == [1, 0]


def test_only_the_per_attribute_rule_parts_gaps_of_a_tenth_and_nearly_two():
    X = [[0, 0], [0.1, 1.9]]
    fits = [NeighborlySOM(1, firing=rule, min_size=1, **PLAIN) for rule in ("differing", "every")]
    assert [len(model.fit(X, [0, 0]).regions_) for model in fits] == [1, 2]


def test_one_network_reduces_to_a_planted_attribute():
    X = np.random.default_rng(0).normal(size=(90, 300))
    model = NeighborlySOM(n_networks=1).fit(X, X[:, 123].argsort().argsort() // 30)
    assert model.attributes_.tolist() == [123]


def test_on_a_wide_table_networks_go_on_past_a_perfect_split():
    X = np.random.default_rng(0).normal(size=(20, 300))
    model = NeighborlySOM().fit(X, np.arange(20) % 2)
    assert min(len(set(network["attributes"])) for network in model.networks_) >= 8


def test_attributes_that_one_class_lacks_do_not_crowd_out_the_rest():
    y = np.arange(120) % 2
    X = np.random.default_rng(0).normal(size=(120, 20))
    X[:, :10] += 1.5 * y[:, None]
    X[y == 1, 10:] = np.nan
    assert NeighborlySOM().fit(X[:80], y[:80]).score(X[80:], y[80:]) > 0.8


def test_duplicates_count_once_and_contradictions_not_at_all():
    X, y = [[0], [0], [5], [5], [9], [7], [7]], list("aaabbac")
    model = NeighborlySOM(0.1, deduplicate=True, min_size=1, **PLAIN).fit(X, y)
    assert sorted(model.regions_["members"]) == [[0], [4], [6]]  # 6 is all that class c has


def test_balance_draws_equally_many_of_each_class():
    y = np.repeat([0, 1], [200, 30])
    regions = NeighborlySOM().fit(y[:, None], y).regions_
    assert set(regions["size"]) == {30}
    assert len(set(regions["members"].explode())) > 150


def test_the_radius_adapts_to_fine_structure():
    X = np.random.default_rng(0).random((3000, 2))
    board = NeighborlySOM().fit(X[:2000], (X[:2000] * 8).astype(int).sum(axis=1) % 2)
    assert board.score(X[2000:], (X[2000:] * 8).astype(int).sum(axis=1) % 2) > 0.85


def test_it_learns_binary_fingerprints():
    random = np.random.default_rng(0)
    y = np.arange(400) % 2
    X = random.random((400, 60)) < np.where(np.arange(60) < 15, 0.15 + 0.5 * y[:, None], 0.1)
    assert NeighborlySOM().fit(X[:300], y[:300]).score(X[300:], y[300:]) > 0.9


@pytest.mark.parametrize(
    "X",
    [
        np.ones((6, 3)),
        np.c_[np.arange(6), np.full(6, np.nan)],
        np.r_[np.eye(5), np.full((1, 5), np.nan)],
        np.array([[1.0], *[[np.nan]] * 5]),
    ],
)
@pytest.mark.parametrize("y", [[0, 0, 0, 0, 0, 1], [0, 1, 2, 0, 1, 2]])
@pytest.mark.filterwarnings("error")
def test_degenerate_tables_fit(X, y):
    model = NeighborlySOM().fit(X, y)
    assert_allclose(
        model.predict_proba(X).sum(axis=1), np.where(np.isnan(X).all(axis=1), np.nan, 1)
    )
    assert len(model.rules()) >= 15


def test_same_bytes_on_any_threads_and_instruction_set(instruction_set, wine):
    def fitted(n_jobs):
        model = NeighborlySOM(n_jobs=n_jobs).fit(*wine)
        return pickle.dumps([model.networks_, model.predict_proba(wine[0])])

    found = {fitted(n_jobs) for n_jobs in (1, 2, 7)}
    _core.use_instruction_set("baseline")
    assert found == {fitted(1)}


def test_it_survives_saving(wine, tmp_path):
    model = NeighborlySOM(cardinality="past").fit(*wine)
    somics.save(model, tmp_path / "model.somics")
    loaded = somics.load(tmp_path / "model.somics")
    assert loaded.get_params() == model.get_params()
    assert loaded.rules().equals(model.rules())
    assert_array_equal(loaded.predict_proba(wine[0]), model.predict_proba(wine[0]))


@pytest.mark.parametrize("name", sorted(NeighborlySOM().get_params().keys() - {"random_state"}))
def test_a_bad_parameter_is_named(name, wine):
    with pytest.raises(ValueError, match=name):
        NeighborlySOM(**{name: "wrong"}).fit(*wine)


def test_a_sample_of_a_large_sorted_table_chooses_attributes_and_radius(monkeypatch):
    monkeypatch.setattr("somics.neighborly.attributes._ROWS", 90)
    monkeypatch.setattr("somics.neighborly.radius._ROWS", 90)
    X, y = load_wine(return_X_y=True)
    seen = np.arange(len(y)) % 4 > 0
    model = NeighborlySOM().fit(X[seen], y[seen])
    assert len(model.networks_[0]["region_of_row"]) == seen.sum()
    assert model.score(X[~seen], y[~seen]) > 0.9
