from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import somics
from somics.data import Table
from somics.preprocessing import select_features
from somics.workflows.inputs import Reading, load_table


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"features": ["c", "a"]}, "ac"),
        ({"features": "[a-c]", "ignore": "b"}, "ac"),
        ({"features": "names.txt"}, "bd"),
        ({"ignore": Path("names.txt")}, "ac"),
        ({"features": "*"}, "abcd"),
    ],
)
def test_names_globs_and_files(blobs, tmp_path, monkeypatch, options, expected):
    monkeypatch.chdir(tmp_path)
    Path("names.txt").write_text("# chosen\nb\n\nd\n")
    assert load_table("blobs.tsv", Reading(labels="kind", **options)).features == list(expected)


def test_a_pattern_must_name_something(blobs, fail):
    assert "no column 'x*', 'y' for --features" in fail(
        "map blobs.tsv -o m --features x* --features y"
    )


def test_further_annotations_are_no_features(blobs):
    table = load_table(blobs, Reading(), annotations=["kind", "a", "absent"])
    assert (table.features, list(table.row_info)) == (list("bcd"), ["a", "kind"])


def test_a_channel_answers_to_its_channel_and_marker():
    about = pd.DataFrame({"channel": ["FL1", "FL2", "FL3"], "marker": ["CD3", "CD4", "CD8"]})
    about.index = about["channel"] + ":" + about["marker"]
    events = Table(np.ones((2, 3)), pd.DataFrame(index=range(2)), about, "fcs")
    table, _ = select_features(events, features=["FL1", "CD8"])
    assert (table.chosen, table.shape[1]) == (["FL1:CD3", "FL3:CD8"], 3)


def test_a_sheet_tells_the_samples_and_their_classes(blobs):
    genes, sheet = blobs.drop(columns="kind").T.assign(size=[5, 6, 7, 8]), blobs[["kind"]][::-1]
    options = {"transpose": True, "metadata": sheet, "labels": "kind"}
    result = somics.cluster_table(genes, 3, scale="features", **options)
    assert result.summary["input"]["set_aside"] == {"not in the sample sheet": ["size"]}
    assert result.quality["adjusted_rand"] > 0.8
    assert somics.predict(result, genes, **options).assignments.index.equals(blobs.index)
