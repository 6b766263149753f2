from pathlib import Path

import numpy as np
import pandas as pd
import pytest


def test_labels_judge_the_clusters_and_never_influence_them(run, blobs, summary, assignments):
    run("cluster blobs.tsv -k 3 --labels kind -o with")
    run("cluster blobs.tsv -k 3 --ignore kind -o without --threads 1")
    assert assignments("with").equals(assignments("without"))
    assert summary("with")["quality"]["adjusted_rand"] == 1
    assert "adjusted_rand" not in summary("without")["quality"]
    confusion = pd.read_csv("with/confusion.tsv", sep="\t", index_col=0)
    assert confusion.to_numpy().diagonal().tolist() == [20, 20, 20]
    assert Path("with/report.html").exists()


def test_the_saved_model_repeats_the_clusters(run, blobs, assignments):
    run("cluster blobs.tsv -k 3 --ignore kind -o out")
    run("predict out/model.somics blobs.tsv -o again")
    assert assignments("again").equals(assignments("out"))


def test_a_range_compares_counts_and_keeps_the_most_stable(run, blobs, summary):
    run("cluster blobs.tsv -k 2-5 --labels kind --ignore d -o out")
    counts = pd.read_csv("out/counts.tsv", sep="\t", index_col="k")
    assert counts.index.tolist() == [2, 3, 4, 5]
    assert counts.loc[3, ["stability", "adjusted_rand"]].tolist() == [1, 1]
    assert summary("out")["clusters"]["count"] == 3


def test_a_range_is_cut_to_what_the_rows_allow(run, blobs, summary):
    run("cluster blobs.tsv -k 2-55 --ignore kind --resamples 5 --starts 1 -o out")
    assert pd.read_csv("out/counts.tsv", sep="\t")["k"].max() == 30
    assert "the most that 60 rows allow" in summary("out")["choices"][-1]


def test_noise_is_one_cluster(run, summary, assignments):
    noise = pd.DataFrame(np.random.default_rng(0).normal(8, 1, (500, 30))).add_prefix("s")
    noise.add_prefix("g", axis=0).to_csv("noise.csv")
    for count in ("auto", "2-6"):
        run(f"cluster noise.csv --transpose -k {count} -o out")
        assert set(assignments("out")["cluster"]) == {0}
        assert summary("out")["choices"][-1].startswith("No evidence of clusters")


@pytest.mark.parametrize(
    ("count", "cause"),
    [
        ("1", "at least 2"),
        ("5-3", "rising"),
        ("x", "not a number"),
        ("61", "only 60"),
        ("40-55", "too few"),
    ],
)
def test_an_impossible_count_is_one_line(fail, blobs, count, cause):
    assert cause in fail(f"cluster blobs.tsv -k {count} -o out")
    assert not Path("out").exists()


def test_four_tissues_are_recovered(run, data, summary):
    run("cluster -k 4 --labels class -o out", data / "tables/multi_a.tsv.gz")
    assert summary("out")["quality"]["adjusted_rand"] >= 0.92
