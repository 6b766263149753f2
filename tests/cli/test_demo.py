"""Each demo finds what its simulation planted."""

from pathlib import Path

import flowio
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import somics


@pytest.fixture
def demo(run):
    def result_of(job):
        assert "simulated" in run(f"demo {job} -o demo")
        assert Path("demo/result/report.html").exists()
        return somics.Result.load("demo/result")

    return result_of


def simulated(name):
    return pd.read_csv(f"demo/input/{name}.tsv", sep="\t", index_col=0)


def test_without_a_job_it_gives_the_map_of_the_command_that_it_prints(run, summary):
    *_, command = run("demo").splitlines()
    run(command.removeprefix("  somics "))
    assert summary("somics-demo")["quality"] == pytest.approx(summary("my-map")["quality"])
    assert summary("somics-demo")["quality"]["node_purity"] > 0.9


def test_samples(demo):
    clusters = demo("samples").assignments["cluster"]
    assert adjusted_rand_score(simulated("samples")["subtype"], clusters) == 1


def test_genes(demo):
    terms = demo("genes").tables["enrichment"].query("fdr < 0.001")
    assert sorted(terms["term"]) == ["dipping", "early", "late", "middle", "repressed"]
    assert terms["cluster"].is_unique


def test_cells(demo):
    tables = demo("cells").tables
    (found,) = tables["comparison"].query("fdr < 0.01").itertuples()
    assert (found.feature, found.cluster) == ("pS6", tables["populations"]["CD20"].idxmax())
    assert len(tables["populations"]) == 6
    file = flowio.FlowData("demo/input/donor1_control.fcs")
    assert (file.event_count, file.pns_labels[0]) == (4000, "CD3")


def test_genomes(demo):
    bins = demo("genomes").tables["bins"].set_index("record")["bin"]
    assert adjusted_rand_score(simulated("truth")["genome"][bins.index], bins) > 0.99


def test_compounds(demo):
    assert demo("compounds").quality["roc_auc"] > 0.85
    assert len(somics.Result.load("demo/predicted").assignments) == len(simulated("new"))


def test_a_simulation_replaces_its_own_files_and_no_others(run, fail):
    somics.simulate("samples", "demo/input", seed=1)
    before = simulated("counts")
    somics.simulate("samples", "demo/input")
    assert not before.equals(simulated("counts"))
    Path("demo/input/new.tsv").write_text("mine")
    assert "new.tsv" in fail("demo compounds -o demo")
    assert Path("demo/input/new.tsv").read_text() == "mine"


def test_what_cannot_follow_a_job_is_refused(run, fail):
    run("demo genomes -o demo")
    assert "no other contigs" in fail("predict demo/result demo/input/contigs.fa -o out")
    assert "no groups of nodes" in fail("regroup demo/result -k 3")
    somics.simulate("cells", "cells")
    assert "--transpose" in fail("map cells/donor1_control.fcs --transpose -o out")
