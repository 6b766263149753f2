import base64
import json
import re

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from somics.cli import main


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def data_of(path):
    return json.loads(re.search('id="data">([^<]*)', path.read_text("utf-8"))[1])


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    folder = tmp_path_factory.mktemp("simplesom")
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 4)), columns=list("abcd"))
    table.iloc[3], table.iloc[5, 1] = np.nan, np.nan
    table.rename(index="gene{}".format).to_csv(folder / "genes.csv", index_label="id")
    mapping = run(
        "map", folder / "genes.csv", "--simplesom", "--shape", "2x5", "-o", folder / "out"
    )
    assert mapping.exit_code == 0, mapping.output
    return folder / "out"


def test_clsom_gives_the_same_nodes_and_colours_as_the_model(result, tmp_path):
    assert run("view", result / "CLSOM", "-o", tmp_path / "new" / "view.html").exit_code == 0
    viewed, reported = data_of(tmp_path / "new" / "view.html"), data_of(result / "report.html")
    assert viewed["lattice"] == reported["lattice"]
    assert viewed["rows"]["names"] == reported["rows"]["names"]
    assert viewed["rows"]["groups"] == reported["rows"]["groups"]
    assert viewed["features"]["states"] == reported["features"]["states"]


def test_large_values_are_missing_only_on_request(tmp_path):
    clsom, page = tmp_path / "CLSOM", tmp_path / "view.html"
    clsom.write_text("XSIZE=1\nYSIZE=1\na\t0\t0\t1\t2\nb\t0\t0\t1\t20000\n")
    for options, mean in [([], 10_001), (["--missing-above", 10_000], 2)]:
        run("view", clsom, "-o", page, *options)
        stored = base64.b64decode(data_of(page)["features"]["mean"]["base64"])
        assert np.frombuffer(stored, np.float32) == [mean]


@pytest.mark.parametrize(
    ("source", "target", "message"),
    [
        ("WTSSOM", "view.html", "WTSSOM: this file holds the nodes' weights"),
        ("assignments.tsv", "view.html", "no CLSOM file"),
        ("CLSOM", "CLSOM", "is the input"),
    ],
)
def test_a_mistake_gets_one_line_and_changes_nothing(result, source, target, message):
    before = {path: path.read_bytes() for path in result.iterdir()}
    outcome = run("view", result / source, "-o", result / target)
    assert outcome.exit_code == 2
    assert message in outcome.stderr
    assert outcome.stderr.count("\n") == 1
    assert {path: path.read_bytes() for path in result.iterdir()} == before
