import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import somics


def saved(estimator, blobs):
    model = make_pipeline(StandardScaler(), estimator).fit(
        blobs.drop(columns="kind"), blobs["kind"]
    )
    somics.save(model, "model.somics")
    return model.predict(blobs.drop(columns="kind"))


def test_columns_are_matched_by_name_and_steps_repeated_as_stored(run, fail, blobs, assignments):
    run("map blobs.tsv -o out --labels kind")
    blobs.iloc[:5, ::-1].assign(extra=1.5).to_csv("new.csv")
    run("predict out/model.somics new.csv -o new")
    assert assignments("new").equals(assignments("out")[:5])
    blobs.drop(columns="c").to_csv("short.csv")
    assert "short.csv: it lacks 1 of the model's 4 features: 'c'" in fail(
        "predict out short.csv -o x"
    )


def test_a_feature_that_is_empty_in_the_new_table_is_missing(run, blobs, summary):
    run("map blobs.tsv -o out --labels kind -k 3")
    blobs.assign(d=np.nan).to_csv("new.csv")
    run("predict out new.csv -o new --labels kind")
    assert summary("new")["quality"]["adjusted_rand"] == 1


def test_labels_in_a_row_and_an_ignored_column(run, blobs, summary):
    run("map blobs.tsv -o out --labels kind -k 3")
    blobs.T.assign(remark=[1, 2, 3, "n.d.", 5]).to_csv("new.csv")
    run("predict out new.csv -o new --labels kind --ignore remark")
    assert summary("new")["quality"] == pytest.approx(summary("out")["quality"] | {"outside": 0})


def test_repeated_feature_names_are_matched_in_their_order(run, blobs, assignments):
    blobs.set_axis([*"aabb", "kind"], axis=1).to_csv("t.csv")
    assert "suffix" in run("map t.csv -o out")
    run("predict out t.csv -o new")
    assert assignments("new").equals(assignments("out"))


@pytest.fixture
def counts(tmp_path):
    rng = np.random.default_rng(0)
    values = rng.poisson(rng.lognormal(3, 1, (50, 6)) * [1, 2, 4, 1, 2, 4])
    table = pd.DataFrame(values).add_prefix("g", axis=0).add_prefix("s", axis=1)
    table.to_csv(tmp_path / "counts.csv")
    return table


@pytest.mark.parametrize("flag", ["", "--transpose"])
def test_a_deeper_sample_lands_in_the_same_place(run, counts, assignments, flag):
    run("map counts.csv -o out --transpose --counts --samples columns --shape 1x2")
    (counts.iloc[::-1, :2] * 10).to_csv("deeper.csv")
    run(f"predict out deeper.csv -o new {flag}")
    assert_allclose(assignments("new"), assignments("out")[:2])


def test_a_few_genes_are_scaled_by_the_whole_libraries(run, counts, assignments):
    run("map counts.csv -o out --counts --samples columns")
    counts.iloc[:7, ::-1].to_csv("few.csv")
    run("predict out few.csv -o new")
    assert assignments("new").equals(assignments("out")[:7])


@pytest.mark.parametrize(
    ("estimator", "columns"),
    [
        (somics.OnlineSOM((3, 3)), "cluster distance row column"),
        (somics.GranularSOM(3), "cluster distance certainty"),
        (somics.NeighborlySOM(), "prediction probability abstained region probability_0"),
        (somics.MLMVNClassifier(), "prediction probability probability_0"),
        (somics.MLMVNRegressor(), "prediction"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_any_model(run, blobs, assignments, estimator, columns):
    expected = saved(estimator, blobs)
    run("predict model.somics blobs.tsv -o out")
    assert " ".join(assignments("out").columns).startswith(columns)
    assert_allclose(assignments("out").iloc[:, 0], expected)


def test_accuracy_counts_the_rows_of_known_class(run, blobs, summary):
    assert_array_equal(saved(somics.NeighborlySOM(), blobs), blobs["kind"])
    blobs[:5].assign(kind=["0", "1", "2", "1", None]).to_csv("new.csv")
    run("predict model.somics new.csv -o out --labels kind")
    assert summary("out")["quality"]["accuracy"] == 0.75


def test_a_model_without_names_takes_columns_in_order(run, blobs, assignments):
    som = somics.BatchSOM().fit(blobs.drop(columns="kind").to_numpy())
    somics.save(som, "model.somics")
    assert "no feature names" in run("predict model.somics blobs.tsv -o out --labels kind")
    assert_array_equal(assignments("out")["cluster"], som.labels_)


def test_a_prediction_never_replaces_a_trained_model(run, fail, blobs):
    run("map blobs.tsv -o a")
    run("map blobs.tsv -o b -k 2")
    assert "model" in fail("predict a blobs.tsv -o b")
    assert somics.load("b/model.somics")[-1].n_clusters == 2


def test_features_that_the_steps_leave_out_may_be_absent(run, fail, blobs, assignments):
    run("train blobs.tsv --labels kind --select 2 --transform arcsinh -o out")
    kept = somics.load("out/model.somics")[-1].feature_names_in_
    blobs[kept].to_csv("few.csv")
    run("predict out few.csv -o new")
    assert assignments("new")["probability"].equals(assignments("out")["probability"])

    run("train blobs.tsv --labels kind --select 2 --scale rows -o out")
    assert "it lacks 2 of the model's 4 features" in fail("predict out few.csv -o new")


def test_a_labelled_map_predicts_and_a_row_with_no_value_is_unassigned(run, blobs, assignments):
    expected = saved(somics.evaluation.LabelledSOM(somics.BatchSOM((3, 3))), blobs)
    blobs.iloc[0, :4] = np.nan
    blobs.to_csv("new.csv")
    run("predict model.somics new.csv -o out")
    assert_array_equal(assignments("out")["prediction"], [np.nan, *expected[1:]])
