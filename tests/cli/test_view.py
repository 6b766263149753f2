from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from written import array_of, contents, data_of


@pytest.fixture
def mapped(run):
    """The folder `out`, with SimpleSOM's files."""
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 4)), columns=list("abcd"))
    table.iloc[3], table.iloc[5, 1] = np.nan, np.nan
    table.rename(index="gene{}".format).to_csv("genes.csv", index_label="id")
    run("map genes.csv --simplesom --shape 2x5 -o out")


def page(name):
    return data_of(Path(name).read_text("utf-8"))


def test_clsom_gives_the_same_nodes_and_colours_as_the_model(run, mapped):
    run("view out/CLSOM -o new/view.html")
    viewed, reported = page("new/view.html"), page("out/report.html")
    assert viewed["lattice"] == reported["lattice"]
    assert viewed["rows"]["names"] == reported["rows"]["names"]
    assert viewed["rows"]["groups"] == reported["rows"]["groups"]
    assert viewed["features"]["states"] == reported["features"]["states"]


def test_large_values_are_missing_only_on_request(run):
    Path("CLSOM").write_text("XSIZE=1\nYSIZE=1\na\t0\t0\t1\t2\nb\t0\t0\t1\t20000\n")
    for options, mean in [([], 10_001), (["--missing-above", 10_000], 2)]:
        run("view CLSOM -o view.html", *options)
        assert array_of(page("view.html")["features"]["mean"]) == [mean]


@pytest.mark.parametrize(
    ("source", "target", "message"),
    [
        ("WTSSOM", "view.html", "WTSSOM: this file holds the nodes' weights"),
        ("assignments.tsv", "view.html", "no CLSOM file"),
        ("CLSOM", "CLSOM", "is the input"),
    ],
)
def test_a_mistake_gets_one_line_and_changes_nothing(fail, mapped, source, target, message):
    before = contents("out")
    assert message in fail(f"view out/{source} -o out/{target}")
    assert contents("out") == before
