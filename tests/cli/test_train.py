import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine

import somics

MODELS = ["neighborly", "mlmvn"]
OURS, BASELINES = "Neighborly SOM", ["random forest", "logistic regression"]


@pytest.fixture
def train(run):
    def invoke(table, options="", status=0):
        table.to_csv("table.csv", index_label="id")
        return run(f"train table.csv --labels kind -o out {options}", status=status)

    return invoke


def read(name):
    return pd.read_csv(f"out/{name}", sep="\t", index_col=0)


@pytest.fixture
def wine():
    X, y = load_wine(return_X_y=True, as_frame=True)
    return X.assign(kind=y).rename("wine{}".format)


@pytest.fixture
def intensities():
    """80 samples x 1,500 genes, of which 30 differ between the kinds."""
    logs = np.random.default_rng(0).normal(7, 2, size=(80, 1500))
    logs[::2, :30] += 3
    table = pd.DataFrame(np.round(2**logs, 1)).rename("s{}".format).add_prefix("gene")
    return table.assign(kind=["tumour", "normal"] * 40)


@pytest.mark.parametrize(
    ("model", "rows"),
    [
        (
            "neighborly",
            [
                OURS,
                f"{OURS}, abstaining",
                f"{OURS}, short rules",
                *BASELINES,
                "entropy tree",
                "20-node SOM",
            ],
        ),
        ("mlmvn", ["MLMVN", *BASELINES, "1-NN", "3-NN", "5-NN"]),
    ],
)
def test_train_and_then_predict(wine, train, run, summary, assignments, model, rows):
    wine.iloc[::7, 2] = np.nan
    wine.loc[["wine3", "wine100"], "kind"] = np.nan
    train(wine, f"--model {model}")
    assert read("cross_validation.tsv").index.tolist() == rows
    trained, quality = read("assignments.tsv"), summary("out")["quality"]
    labelled = trained.dropna(subset="label")
    assert quality["accuracy"] == np.mean(labelled["cross_validated"] == labelled["label"]) > 0.9
    assert read("confusion.tsv").to_numpy().sum() == len(labelled) == 176
    assert trained.loc[["wine3", "wine100"], "prediction"].tolist() == [0, 1]

    wine.iloc[:, -2::-1].to_csv("new.csv", index_label="id")
    run("predict out new.csv -o new")
    predicted = assignments("new")
    pd.testing.assert_frame_equal(predicted, trained[predicted.columns])


@pytest.mark.parametrize("model", MODELS)
def test_shuffled_labels_score_at_chance(intensities, train, summary, model):
    assert f"{200 if model == 'neighborly' else 1000:,} best features" in train(
        intensities, f"--model {model}"
    )
    assert summary("out")["quality"]["accuracy"] > 0.85

    intensities["kind"] = np.random.default_rng(1).permutation(intensities["kind"])
    train(intensities, f"--model {model}")
    assert 0.33 < summary("out")["quality"]["accuracy"] < 0.67  # 3 standard errors
    assert read("cross_validation.tsv")["correct"].max() < 0.67


def test_rules_are_in_the_files_units(intensities, train):
    intensities.loc["s0", "kind"] = np.nan
    assert "log2" in train(intensities, "--scale features --networks 3")
    written = read("rules.tsv")
    for region, rule in somics.load("out/model.somics")[-1].rules().iterrows():
        assert written["rule"][region] == rule["rule"]
        members = intensities.loc[written["members"][region].split(", ")]
        for gene, span in rule["ranges"].items():
            assert span == (members[gene].min(), members[gene].max())


@pytest.mark.parametrize(("protocol", "folds"), [("subsampling", 10), ("leave-one-out", 12)])
def test_the_papers_protocols(wine, train, summary, protocol, folds):
    train(wine[53:65], f"--protocol {protocol} --radius 0.5 --positive 0")
    validation = summary("out")["cross_validation"]
    assert (validation["folds"], validation["positive"]) == (folds, "0")


@pytest.mark.parametrize("model", MODELS)
def test_four_objects_are_enough(wine, train, model):
    train(wine[57:61], f"--model {model}")
    assert len(read("assignments.tsv")) == 4


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--labels proline", "to predict a number, use --target"),
        ("--positive 7", "--positive 7 is none of the classes"),
        ("--folds 100", "folds must be"),
        ("--hidden 8", "--hidden is not an option of --model neighborly"),
    ],
)
def test_bad_options_get_a_message(wine, train, tmp_path, options, message):
    assert message in train(wine, options, status=2)
    assert not (tmp_path / "out").exists()
