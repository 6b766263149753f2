import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit
from sklearn import metrics

import somics
from somics.workflows import baselines, examples, learning


def noise(rows, features=4, seed=0):
    random = np.random.default_rng(seed)
    return pd.DataFrame(random.normal(size=(rows, features))).add_prefix("f"), random


@pytest.fixture(scope="module")
def rare():
    """A tenth are toxic, by f0 alone, with a known probability."""
    X, random = noise(900)
    truth = expit(2 * X["f0"] - 3.4)
    return X.assign(kind=np.where(random.random(900) < truth, "toxic", "non-toxic")), truth


@pytest.fixture(scope="module")
def trained(rare):
    return somics.train(rare[0][:600], labels="kind")


def test_the_figures_are_those_of_the_written_probabilities(trained):
    rows, line = trained.assignments, trained.tables["cross_validation"].iloc[0]
    for figure, score in {
        "roc_auc": metrics.roc_auc_score,
        "average_precision": metrics.average_precision_score,
        "brier": metrics.brier_score_loss,
    }.items():
        parts = [rows, *(fold for _, fold in rows.groupby("fold"))]
        whole, *folds = (score(p["label"] == "toxic", p["cross_validated_toxic"]) for p in parts)
        assert trained.quality[figure] == pytest.approx(whole)
        assert line[f"{figure}_sd"] == pytest.approx(np.std(folds, ddof=1))


def test_probabilities_have_the_real_frequencies_wherever_they_are_asked_for(
    rare, trained, tmp_path
):
    new, truth = rare[0][600:].drop(columns="kind"), rare[1][600:]
    trained.save(tmp_path / "out")
    model = somics.load(tmp_path / "out" / "model.somics")
    predicted = somics.predict(tmp_path / "out", new).assignments
    assert_array_equal(model.predict_proba(new)[:, 1], predicted["probability_toxic"])
    assert_array_equal(model.predict(new), predicted["prediction"])
    assert abs(predicted["probability_toxic"] - truth).mean() < 0.09
    assert trained.assignments["cross_validated_toxic"].mean() == pytest.approx(0.1, abs=0.03)
    regions = model[-1].rules().loc[predicted["region"]]
    assert_array_equal(regions["class"], predicted["prediction"])

    refitted = model.fit(new, rare[0]["kind"][600:])
    assert refitted[-1].calibration_ is None


def test_the_class_follows_from_the_probabilities_as_stated(rare, trained):
    rows = trained.assignments
    frequency = np.mean(rows["label"] == "toxic")
    assert_array_equal(rows["prediction"] == "toxic", rows["probability_toxic"] > frequency)
    assert trained.tables["cross_validation"].loc["logistic regression", "sensitivity"] > 0.7
    rows = somics.train(rare[0][:300], labels="kind", decision="probable").assignments
    assert_array_equal(rows["prediction"] == "toxic", rows["probability_toxic"] > 0.5)


def test_importance_finds_the_feature_that_matters(trained):
    importance = trained.tables["importance"]["importance"]
    assert importance.index[0] == "f0"
    assert importance.iloc[0] > 5 * importance.iloc[1:].abs().max()


@pytest.mark.parametrize("ample", [5000, 50])
def test_nothing_of_a_fold_reaches_its_model(monkeypatch, ample):
    monkeypatch.setattr(learning, "_AMPLE_ROWS", ample)
    X, _ = noise(90, 30)
    options = {"model": "mlmvn", "select": 5, "scale": "features", "folds": 2}
    y, sites = np.arange(90) % 2, np.arange(90) // 45
    before = somics.train(X, labels=y, groups=sites, **options).assignments
    X[1:45] *= 50
    after = somics.train(X, labels=np.r_[1 - y[:45], y[45:]], groups=sites, **options).assignments
    assert before["cross_validated_1"][0] == after["cross_validated_1"][0]
    assert before["cross_validated_1"][50] != after["cross_validated_1"][50]


def test_each_fold_chooses_its_own_preprocessing(monkeypatch):
    sizes, choose = [], learning.choose
    monkeypatch.setattr(
        learning, "choose", lambda t, *a, **k: sizes.append(len(t)) or choose(t, *a, **k)
    )
    somics.train(noise(40)[0], labels=np.arange(40) % 2, folds=2, networks=2)
    assert sorted(sizes) == [20, 20, 40]


def test_identical_rows_share_a_fold():
    X, random = noise(60, 20)
    table = X.assign(kind=random.choice(["a", "b"], 60)).loc[np.repeat(range(60), 3)]
    result = somics.train(table.reset_index(drop=True), labels="kind", model="mlmvn")
    assert (result.assignments["fold"].to_numpy().reshape(60, 3).std(axis=1) == 0).all()
    assert result.tables["cross_validation"]["correct"].max() < 0.7


@pytest.mark.parametrize("protocol", ["stratified", "subsampling"])
def test_groups_keep_a_patient_in_one_fold(protocol):
    X, random = noise(40, 10)
    visits = X.loc[np.repeat(range(40), 3)].reset_index(drop=True) + noise(120, 10, 1)[0] / 20
    visits["patient"] = patients = np.repeat(random.permutation(40), 3)
    options = {"labels": patients % 2, "model": "mlmvn", "protocol": protocol, "folds": 4}
    grouped = somics.train(visits, groups="patient", **options)
    assert "patient" not in grouped.model.feature_names_in_
    assert (grouped.assignments.groupby(patients)["fold"].nunique() == 1).all()
    leaky = somics.train(visits, ignore="patient", **options)
    assert grouped.quality["roc_auc"] < 0.75 < leaky.quality["roc_auc"]


def test_a_number_is_predicted(tmp_path):
    X, random = noise(200)
    table = X.assign(pIC50=6 + X["f0"] - X["f1"] ** 2 / 2 + random.normal(size=200) / 5)
    table.loc[7, "pIC50"] = np.nan
    result = somics.train(table, target="pIC50", select=3, output=tmp_path / "out")
    rows, scores = result.assignments.drop(index=7), result.tables["cross_validation"]
    assert scores.index.tolist() == ["MLMVN", "random forest", "ridge regression"]
    assert result.quality["r2"] > scores["r2"].iloc[-1] > 0.4
    for figure, score in {"r2": metrics.r2_score, "rmse": metrics.root_mean_squared_error}.items():
        assert_allclose(result.quality[figure], score(rows["target"], rows["cross_validated"]))
    predicted = somics.predict(tmp_path / "out", X).assignments
    assert_array_equal(predicted["prediction"], result.assignments["prediction"])


@pytest.mark.parametrize("kind", ["labels", "target"])
def test_the_source_of_the_answer_is_named_and_left_out(kind):
    X, random = noise(120)
    X["pIC50"] = np.round(random.normal(6, 1, 120), 2)
    answer = {kind: X["pIC50"] > 6.3 if kind == "labels" else X["pIC50"] - 3}
    with pytest.warns(UserWarning, match="single feature: 'pIC50'"):
        result = somics.train(X, model="mlmvn", **answer)
    scores = result.tables["cross_validation"]["roc_auc" if kind == "labels" else "r2"]
    assert scores["MLMVN without pIC50"] < 0.7 < 0.9 < scores["MLMVN"]


def test_a_column_that_numbers_the_rows_is_no_feature(tmp_path):
    table = noise(120)[0].round(3).assign(kind=np.repeat([1, 0], 60), uid=range(1, 121))
    table.rename("cpd{}".format).to_csv(tmp_path / "sorted.csv", index_label="name")
    assert somics.train(tmp_path / "sorted.csv", labels="kind").quality["accuracy"] < 0.65


def test_baselines_say_when_they_sample_and_take_huge_values(monkeypatch):
    monkeypatch.setattr(baselines, "_ROWS", (30, 30))
    X = noise(100)[0].assign(Ipc=np.logspace(0, 60, 100)[::-1], gap=np.nan)
    result = somics.train(X, labels=np.arange(100) % 2, keep=["Ipc", "gap"], folds=2, networks=2)
    assert result.summary["cross_validation"]["baseline_rows"] == 30


@pytest.mark.parametrize(
    ("options", "fits"), [({}, 2), ({"select": 3}, 5), ({"groups": np.arange(200) // 5}, 5)]
)
def test_sampled_baselines_serve_only_folds_that_they_know_nothing_of(monkeypatch, options, fits):
    monkeypatch.setattr(baselines, "_ROWS", (60, 60))
    learnt, answers = [], baselines.Baselines.answers
    monkeypatch.setattr(
        baselines.Baselines, "answers", lambda b, new: learnt.append(b.rows) or answers(b, new)
    )
    result = somics.train(noise(200)[0], labels=np.arange(200) % 2, model="map", **options)
    folds = result.assignments["fold"].to_numpy()
    assert [(len(rows), fold in folds[rows]) for fold, rows in enumerate(learnt)] == [
        (60, False)
    ] * 5
    assert len({rows.tobytes() for rows in learnt}) == fits


@pytest.mark.parametrize("model", ["neighborly", "mlmvn", "map"])
@pytest.mark.parametrize("options", [{}, {"scale": "features", "select": 3}])
@pytest.mark.filterwarnings("ignore:the class can be read")
def test_folds_that_are_read_in_blocks_give_the_same(monkeypatch, model, options):
    X = noise(80)[0]
    options = options | {"labels": X["f0"] > 0, "model": model, "folds": 2}
    held = somics.train(X, **options)
    monkeypatch.setattr(examples, "HELD_VALUES", 0)
    monkeypatch.setattr(examples, "BLOCK_VALUES", 50)
    pd.testing.assert_frame_equal(somics.train(X, **options).assignments, held.assignments)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("model", ["neighborly", "mlmvn", "map"])
def test_classes_with_fewer_rows_than_folds_raise_no_warning(model):
    X = noise(40)[0]
    y = np.repeat(["common", "other", "rare", "single"], [20, 16, 3, 1])
    assert somics.train(X, labels=y, model=model).tables["confusion"].to_numpy().sum() == 40


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "`labels`, or a number to predict with `target`"),
        ({"labels": "pIC50"}, "not classes; to predict a number, use `target`"),
        ({"target": "kind"}, "finite numbers, not 'a', 'b'; for classes, use `labels`"),
        ({"target": "absent"}, "`target=absent` is no column"),
        ({"target": "pIC50", "labels": "kind"}, "`labels` is about classes"),
        ({"target": "pIC50", "model": "neighborly"}, "classes only"),
        ({"target": [1.0] * 120}, "not all equal"),
        ({"labels": "kind", "groups": "kind"}, "only one class to learn from"),
        ({"labels": "kind", "groups": [0] * 120}, "two or more `groups`"),
        ({"labels": "kind", "groups": [0, 1]}, "2 entries, for 120 rows"),
    ],
)
def test_bad_options_get_a_message(options, message):
    X, random = noise(120)
    with pytest.raises(ValueError, match=message):
        somics.train(
            X.assign(pIC50=random.normal(6, 1, 120).round(1), kind=["a", "b"] * 60), **options
        )


@pytest.mark.parametrize(("answer", "figure"), [("labels", "roc_auc"), ("target", "r2")])
def test_the_supervised_map(answer, figure, tmp_path):
    X, _ = noise(300, 2)
    y = X["f0"] * X["f1"] + 2 * X["f1"]
    options = {answer: y > 0 if answer == "labels" else y, "output": tmp_path / "out"}
    result = somics.train(X, model="map", folds=3, **options)
    assert result.quality[figure] > 0.8
    predicted = somics.predict(tmp_path / "out", X).assignments
    assert_array_equal(predicted["prediction"], result.assignments["prediction"])


@pytest.mark.parametrize("missing", [["-999"], []])
def test_a_code_in_the_target_is_no_value_to_learn(missing, recwarn):
    X, _ = noise(100)
    table = X.assign(y=X["f0"].mask(X.index < 8, -999))
    result = somics.train(table, target="y", model="map", missing=missing)
    assert result.assignments["target"].isna().sum() == 8
    assert result.quality["rmse"] < 1
    assert any("-999" in str(warning.message) for warning in recwarn) == (not missing)


def test_a_missing_word_is_no_class_and_0_always_is():
    X, _ = noise(60)
    table = X.assign(kind=np.where(X.index < 6, "N.D.", (X["f0"] > 0).astype(int).astype(str)))
    result = somics.train(table, labels="kind", model="map", missing=["n.d.", "0"])
    assert result.model.classes_.tolist() == ["0", "1"]


def test_one_row_that_all_groups_have_does_not_make_them_one():
    X, _ = noise(80)
    X[:4] = 0
    table = X.assign(kind=X["f0"] > 0, donor=list("abcd") * 20)
    with pytest.warns(UserWarning, match="several `groups`"):
        result = somics.train(table, labels="kind", groups="donor", model="map")
    assert (result.assignments["fold"].groupby(table["donor"]).nunique() == 1).all()


def test_the_windows_of_a_record_share_a_fold(tmp_path):
    random = np.random.default_rng(0)
    for name, letters in {"low": "AACGTT", "high": "ACCGGT"}.items():
        records = ("".join(random.choice(list(letters), 15_000)) for _ in range(6))
        text = "".join(f">{name}{n}\n{bases}\n" for n, bases in enumerate(records))
        (tmp_path / f"{name}.fa").write_text(text)
    result = somics.train(sorted(tmp_path.glob("*.fa")), labels="file", model="map")
    folds = result.assignments["fold"].groupby(result.annotations["record"].to_numpy())
    assert (folds.nunique() == 1).all()


def test_predict_scores_a_regressor_and_ignores_none_of_its_features():
    X, _ = noise(120)
    table = X.assign(y=X["f0"] * 2)
    trained = somics.train(table[:80], target="y", model="map")
    found = somics.predict(trained, table[80:], labels="y")
    expected = metrics.r2_score(table["y"][80:], found.assignments["prediction"])
    assert found.quality["r2"] == pytest.approx(expected)
    with pytest.raises(ValueError, match="features of the model: 'f1'"):
        somics.predict(trained, table, ignore="f1")


def test_the_folds_that_calibrate_keep_groups_together_too(monkeypatch):
    tried, try_out = [], learning.try_out
    monkeypatch.setattr(
        learning, "try_out", lambda model, rows: tried.append(rows.groups) or try_out(model, rows)
    )
    patients = np.arange(60) // 5
    somics.train(noise(60)[0], labels=np.arange(60) % 2, groups=patients, model="map", folds=2)
    assert set(np.concatenate([np.bincount(groups) for groups in tried])) == {0, 5}


@pytest.mark.parametrize(("answer", "shape"), [("labels", (500, 20)), ("target", (120, 150))])
def test_the_baselines_score_the_same_on_any_threads(answer, shape):
    random = np.random.default_rng(0)
    X = np.repeat(random.normal(size=shape), 3, axis=0)  # so that neighbours tie
    y = random.integers(2, size=len(X))
    options = {answer: y, "model": "mlmvn", "folds": 2}
    one, two = (somics.train(X, threads=threads, **options).tables for threads in (1, 2))
    assert one["cross_validation"].equals(two["cross_validation"])
