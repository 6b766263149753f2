import errno
import os
from pathlib import Path

import flowio
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import somics
from written import contents


def test_a_result(run, blobs, summary, assignments):
    said = run("map blobs.tsv -o out --labels kind --shape 4x6 -k 3")
    assert "60 objects x 4 features, 3 classes" in said
    assert "z-score each feature" in said
    assert sorted(contents("out")) == summary("out")["files"]
    assert summary("out")["quality"]["adjusted_rand"] == 1
    assert summary("out")["preprocessing"] == [{"step": "zscore_features"}]

    table, model = assignments("out"), somics.load("out/model.somics")
    assert table.columns.tolist() == ["cluster", "distance", "row", "column"]
    assert table.index.equals(blobs.index)
    assert_array_equal(table["cluster"], model.predict(blobs.drop(columns="kind")))
    assert_array_equal(table["cluster"], model[-1].node_clusters_[table["row"], table["column"]])


def test_every_option_of_the_estimator_is_offered(run, blobs):
    run(
        "map blobs.tsv -o out --shape 4x5 -k 2 --epochs 3 --topology hexagonal --toroidal "
        "--metric cosine --init random --radius 2 --final-radius 1 "
        "--learning-rate 0.5 --grouping density --no-subsample --seed 7 --threads 1"
    )
    given, default = (
        somics.load("out/model.somics")[-1].get_params(),
        somics.BatchSOM().get_params(),
    )
    assert [name for name in default if given[name] == default[name]] == [
        "layer_weights",
        "layers",
        "n_jobs",
        "neighborhood",
    ]


def test_a_saved_map_can_be_the_start(run, blobs):
    run("map blobs.tsv -o a --shape 3x4")
    run("map blobs.tsv -o b --init a/model.somics --epochs 0")
    assert_array_equal(*(somics.load(f"{name}/model.somics")[-1].weights_ for name in "ab"))


def test_a_start_is_matched_to_the_columns_by_name(run, fail, blobs):
    run("map blobs.tsv -o a --shape 3x4")
    blobs.iloc[:, ::-1].to_csv("reversed.csv")
    run("map reversed.csv -o b --init a --epochs 0")
    first, second = (somics.load(f"{name}/model.somics")[-1].weights_ for name in "ab")
    assert_array_equal(first, second[:, :, ::-1])
    blobs.rename(columns={"a": "z"}).to_csv("other.csv")
    assert "no weights for 'z'" in fail("map other.csv -o c --init a")


def test_threads_change_no_byte_and_row_order_no_weight(run, blobs):
    blobs.sample(frac=1, random_state=0).to_csv("shuffled.tsv", sep="\t")
    line = "--simplesom --scale features --top 3 --threads"
    run(f"map blobs.tsv -o one {line} 1")
    run(f"map blobs.tsv -o seven {line} 7")
    run(f"map shuffled.tsv -o shuffled {line} 2")
    assert contents("one") == contents("seven")
    for name in ("WTSPCA", "WTSSOM", "CLSOM", "Convergence.txt", "assignments.tsv"):
        assert set(contents("one")[name].split(b"\n")) == set(
            contents("shuffled")[name].split(b"\n")
        )


def test_empty_columns_are_set_aside_and_empty_rows_unassigned(run, blobs, summary, assignments):
    blobs.iloc[1, :4] = np.nan
    blobs.assign(gap=np.nan).to_csv("t.csv")
    assert "Set aside (empty): gap" in run("map t.csv -o out --ignore kind")
    assert summary("out")["input"]["features"] == 4
    assert summary("out")["quality"]["unassigned"] == 1
    assert assignments("out").loc["s1", ["cluster", "row", "column"]].tolist() == [-1] * 3


def test_a_numeric_row_can_label_the_columns(run, blobs, summary):
    blobs.T.to_csv("t.tsv", sep="\t")
    run("map t.tsv -o out --transpose --labels kind --ignore d --ignore s0 -k 3")
    assert somics.load("out/model.somics").feature_names_in_.tolist() == ["a", "b", "c"]
    assert summary("out")["input"]["objects"] == 59
    assert summary("out")["quality"]["purity"] == 1


def test_labels_from_a_file(run, blobs, summary):
    blobs["kind"][::-1].to_csv("labels.csv")
    run("map blobs.tsv -o out --labels labels.csv --ignore kind -k 3")
    assert summary("out")["quality"]["adjusted_rand"] == 1


def test_names_stay_text(run):
    Path("t.tsv").write_text("id\ta\tb\n=1+1\t1.5\t2\n007\t3\t4.5\nNA\t5\t1.5\n-1\t0\t1\n")
    run("map t.tsv -o out")
    lines = Path("out/assignments.tsv").read_text().splitlines()
    assert [line.split("\t")[0] for line in lines] == ["id", "'=1+1", "007", "NA", "-1"]


def test_a_failed_run_leaves_the_earlier_result(run, fail, blobs, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    run("map blobs.tsv -o out --simplesom")
    before = contents("out")
    assert "part of the result" in fail("map out/assignments.tsv -o out")
    assert "holds a trained model" in fail("predict out blobs.tsv -o out")
    monkeypatch.setattr(os, "fsync", full)
    assert "out: cannot write here (No space left" in fail("map blobs.tsv -o out")
    assert contents("out") == before


def test_a_read_only_folder_is_refused_before_the_input_is_read(fail, monkeypatch):
    def read_only(*_):
        raise OSError(errno.EROFS, "Read-only file system")

    Path("empty.tsv").touch()
    monkeypatch.setattr(os, "mkdir", read_only)
    assert "Read-only file system" in fail("map empty.tsv -o out")


def test_simplesom_files(run, blobs, assignments):
    X = blobs.drop(columns="kind")
    run(
        "map blobs.tsv -o out --simplesom --ignore kind --shape 2x5 --epochs 4 --missing-above 5000"
    )
    X = X.mask(X > 5000)
    som = somics.BatchSOM((2, 5), epochs=4, neighborhood="square")

    def read(name):
        assert Path("out", name).read_text().startswith("XSIZE=5\nYSIZE=2\n")
        return pd.read_csv(f"out/{name}", sep="\t", header=None, skiprows=2)

    assert_array_equal(np.loadtxt("out/Convergence.txt").T, [[1, 2, 3, 4], som.fit(X).convergence_])
    for name, epochs in ("WTSSOM", 4), ("WTSPCA", 0):
        table = read(name)
        weights = som.set_params(epochs=epochs).fit(X).weights_
        assert_allclose(table.iloc[:, 2:], weights[table[1], table[0]], rtol=1e-12)
        assert len(table) == 10
    objects = read("CLSOM").set_index(0)
    assert_array_equal(objects[[1, 2]], assignments("out")[["column", "row"]])
    assert_array_equal(objects.iloc[:, 3:], X)
    assert objects[3].between(0, 1, inclusive="neither").all()

    run("predict out blobs.tsv -o again")
    assert assignments("again").equals(assignments("out"))
    repeated = somics.load("out/model.somics").predict(blobs.drop(columns="kind"))
    assert_array_equal(repeated, assignments("out")["cluster"])
    run("map blobs.tsv -o out")
    assert "CLSOM" not in contents("out")


def test_fasta_files_are_binned_and_predict_cuts_the_same_windows(run, fail, summary, assignments):
    rng = np.random.default_rng(0)
    for name, shares in ("at", [0.4, 0.1, 0.1, 0.4]), ("gc", [0.1, 0.4, 0.4, 0.1]):
        contigs = ["".join(rng.choice(list("ACGT"), 3000, p=shares)) for _ in range(2)]
        Path(f"{name}.fa").write_text("".join(f">{name}{i}\n{s}\n" for i, s in enumerate(contigs)))
    run("map at.fa gc.fa -o out --kmer 3 --window 500 --step 250 -k 2 --bins")
    assert summary("out")["input"]["features"] == 32
    assert summary("out")["quality"]["node_purity"] == 1
    binned = {text.count(b">at") for text in contents("out/bins").values()}
    assert binned == {0, 2}

    run("predict out at.fa gc.fa -o again")
    assert assignments("again").equals(assignments("out"))
    run("predict out gc.fa -o whole --window 0")
    assert assignments("whole").index.tolist() == ["gc0", "gc1"]
    run("kmers gc.fa -k 3 --window 500 --plain -o plain.tsv")
    assert "plain k-mers" in fail("predict out plain.tsv -o wrong")


def test_several_fcs_files_give_an_abundance_table(run, summary):
    rng = np.random.default_rng(0)
    for name, bright in ("a", 10), ("b", 30):
        events = rng.normal(0, 20, (40, 3)) + 20_000 * (np.arange(40) < bright)[:, None]
        with Path(f"{name}.fcs").open("wb") as file:
            flowio.create_fcs(file, events.ravel().tolist(), ["FSC-A", "CD3", "CD4"])
    run("map a.fcs b.fcs -o out -k 2 --keep FSC-A")
    assert summary("out")["input"]["features"] == 3
    shares = pd.read_csv("out/abundance.tsv", sep="\t", index_col="file")
    assert sorted(shares.to_numpy().T.tolist()) == [[0.25, 0.75], [0.75, 0.25]]

    with Path("dim.fcs").open("wb") as file:
        flowio.create_fcs(file, [0.0] * 30, ["FSC-A", "CD3", "CD4"])
    run("predict out dim.fcs -o dim")
    assert sorted(pd.read_csv("dim/abundance.tsv", sep="\t", index_col="file").iloc[0]) == [0, 1]


@pytest.mark.parametrize(
    ("name", "features", "steps"),
    [
        ("yeast/spellman-combined.txt.gz", 77, ["variable_rows", "zscore_rows"]),
        ("tables/flowsom_68983.tsv.gz", 10, ["arcsinh"]),
        (
            "formats/counts/featurecounts_airway_subset.txt",
            8,
            ["size_factors", "log2", "variable_rows", "zscore_rows"],
        ),
    ],
)
def test_public_tables(run, data, summary, name, features, steps):
    run("map -o out --epochs 3", data / name)
    assert summary("out")["input"]["features"] == features
    assert [step["step"] for step in summary("out")["preprocessing"]] == steps


def test_genomes_sort_by_species(run, data, summary):
    run("map -o out --shape 17x44", *sorted(data.glob("genomes/*.fna.gz")))
    assert summary("out")["quality"]["node_purity"] >= 0.94
