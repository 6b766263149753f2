"""A study of cells: its tables, other clusters, names, and comparisons."""

import json

import flowio
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal
from scipy import stats

import somics
from fcs_files import write_fcs
from somics.results import events
from studies import CHANNELS, LINEAGE, b_cells, write_study

MARKERS = [*LINEAGE, "pS6", "pErk"]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return write_study(tmp_path_factory.mktemp("study"))


@pytest.fixture(scope="module")
def result(study):
    return somics.map_table(study[0], metadata=study[1], features=LINEAGE, k=3)


def read_events(path):
    file = flowio.FlowData(str(path))
    return np.reshape(file.events, (file.event_count, -1))


def true_medians(result, paths):
    values = pd.DataFrame(np.arcsinh(np.vstack(list(map(read_events, paths))) / 5), columns=MARKERS)
    groups = [result.assignments[name].to_numpy() for name in ("cluster", "file")]
    return values, groups, values.groupby(groups).median()


def test_the_tables_are_those_of_the_events(result, study):
    _, groups, expected = true_medians(result, study[0])
    assert_allclose(result.tables["medians"].loc[expected.index, MARKERS], expected, atol=1e-5)
    counts = pd.crosstab(groups[1], groups[0])
    assert_array_equal(result.tables["event_counts"].loc[counts.index], counts)
    assert_allclose(
        result.tables["abundance"].loc[counts.index], counts.div(counts.sum(axis=1), axis=0)
    )
    assert result.summary["study"]["state_markers"] == ["pS6", "pErk"]
    assert result.summary["study"]["median_error"] == 0
    assert result.model[-1].grouping == "density"


def test_a_huge_study_keeps_a_sample_and_states_its_error(study, monkeypatch):
    monkeypatch.setattr(events, "KEPT_VALUES", 5 * 1500)
    result = somics.map_table(study[0], features=LINEAGE, k=3, shape=(3, 4))
    assert len(result.kept["events"]) <= 1500
    assert result.kept["event_weights"].sum() == pytest.approx(len(result.assignments))
    values, groups, _ = true_medians(result, study[0])
    found = result.tables["medians"].loc[list(zip(*groups, strict=True)), MARKERS].to_numpy()
    ranks = (values <= found).groupby(groups).mean().to_numpy()
    assert 0 < np.sqrt(np.mean((ranks - 0.5) ** 2)) < result.summary["study"]["median_error"] < 0.2


def test_clusters_that_follow_files_are_said_to(tmp_path):
    rng, paths = np.random.default_rng(0), [tmp_path / f"{n}.fcs" for n in range(4)]
    for number, path in enumerate(paths):  # two batches
        write_fcs(path, 5 * np.sinh(rng.normal(2 + 3 * (number % 2), 0.3, (500, 5))), CHANNELS)
    with pytest.warns(UserWarning, match="clusters follow the files"):
        assert "follow the files" in somics.map_table(paths, k=4).report.html


def test_regrouping_gives_what_a_new_map_would(result, study):
    fresh = somics.map_table(study[0], metadata=study[1], features=LINEAGE, k=5)
    other = result.regroup(5)
    assert_frame_equal(other.assignments, fresh.assignments)
    for name, table in fresh.tables.items():
        assert_frame_equal(other.tables[name], table)
    assert result.model[-1].n_clusters == 3
    assert other.regroup("auto").model[-1].n_clusters == 3
    assert other.regroup(range(4, 8)).model[-1].n_clusters == 4
    assert (
        other.regroup(5, grouping="connected")
        .assignments["cluster"]
        .ne(fresh.assignments["cluster"])
        .any()
    )


def test_names_reach_the_tables_the_copies_and_predict(run, study, assignments, tmp_path):
    paths, sheet = write_study(tmp_path)
    sheet.to_csv("sheet.csv", index=False)
    run("map -o out -k 3 --features CD* --metadata sheet.csv --write-fcs", *paths)
    for path in paths:
        path.unlink()
    run("compare out --by condition --paired patient")
    table = pd.read_csv("out/populations.tsv", sep="\t")
    table.assign(name=np.where(table["CD19"] > 2, "B", "T")).to_csv("names.csv", index=False)
    run("regroup out --names names.csv")

    found = assignments("out")
    assert found.groupby("name")["cluster"].nunique().to_dict() == {"B": 1, "T": 1}
    assert set(pd.read_csv("out/abundance.tsv", sep="\t", index_col=0)) == {"B", "T"}
    assert pd.read_csv("out/comparison.tsv", sep="\t").iloc[0, :2].tolist() == ["B", "pS6"]
    copies = np.vstack([read_events(f"out/fcs/{path.name}") for path in paths])
    assert_array_equal(copies[:, :5], np.vstack(list(map(read_events, study[0]))))
    assert_array_equal(copies[:, 5], found["cluster"])
    run("predict out -o new", *study[0])
    assert_array_equal(assignments("new")["name"], found["name"])
    assert (tmp_path / "new/medians.tsv").read_text() == (tmp_path / "out/medians.tsv").read_text()

    run("regroup out -k 4")
    assert "name" not in assignments("out")
    assert json.loads((tmp_path / "out/summary.json").read_text())["clusters"]["count"] == 4


@pytest.mark.parametrize(
    "text",
    [
        "0\tT cells\n1\tB\n2\tT cells\n",
        "\ufeffCluster;Name\r\n2;t cells \r\n1;B\r\n0;T cells\r\n;\r\n",
        '"","original_cluster","new_cluster"\n"1",0,"T cells"\n"2",1,"B"\n"3",2,"T cells"\n',
        'population,clusters\nT cells,"0, 2"\nB,1\n',
        "Cluster 0,T cells\nCluster 1,B\nCluster 2,T cells\n",
        "cluster,events,cell type,note\n0,5,T cells,\n1,5,B,sure\n2,5,T cells,\n",
    ],
)
def test_names_are_read_as_people_save_them(result, text, tmp_path):
    (tmp_path / "names.txt").write_text(text, newline="")
    renamed = result.regroup(names=tmp_path / "names.txt")
    expected = np.array(["T cells", "B", "T cells"])[result.assignments["cluster"]]
    assert_array_equal(renamed.assignments["name"], expected)


def test_a_table_of_names_can_be_corrected_after_a_merge(result):
    merged = result.regroup(names={0: "a", 1: "a"})
    assert merged.model[-1].cluster_names_ == ["a", "Cluster 2"]
    assert merged.regroup(names={"a": "b"}).model[-1].cluster_names_ == ["b", "Cluster 2"]
    assert merged.regroup(names={0: "x", 1: "y"}).model[-1].cluster_names_ == ["x", "y"]
    parted = merged.regroup(names={0: "a", 1: "b", 2: "c"})
    assert_array_equal(parted.assignments["cluster"], result.assignments["cluster"])
    with pytest.raises(ValueError, match="fit both"):
        merged.regroup(names={1: "b"})


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "either"),
        ({"k": 2, "names": {0: "a"}}, "either"),
        ({"k": 2.5}, "`k` must be"),
        ({"k": 5000}, "nodes hold rows"),
        ({"names": {1: "a", 2: "b", 3: "c"}}, "from 0 to 2"),
        ({"names": {0: ""}}, "no cluster a name"),
        ({"names": pd.DataFrame({"cluster": [0, 0], "name": ["a", "b"]})}, "both"),
        ({"names": {0: "a"}, "grouping": "density"}, "goes with"),
    ],
)
def test_a_mistake_in_regrouping_is_named(result, options, cause):
    with pytest.raises(ValueError, match=cause):
        result.regroup(**options)


def test_any_map_regroups_and_drops_what_is_outdated(blobs):
    first = somics.map_table(blobs, labels="kind", k=2).enrich(
        {f"t{n}": blobs.index[n::12] for n in range(12)}
    )
    with pytest.warns(UserWarning, match="dropped.*enrichment.tsv"):
        second = first.regroup(3)
    assert first.quality["adjusted_rand"] < second.quality["adjusted_rand"] == 1
    assert "enrichment" in first.regroup(names={0: "a", 1: "b"}).tables


@pytest.mark.parametrize(
    ("paired", "test"),
    [("patient", stats.ttest_rel), (None, lambda a, b: stats.ttest_ind(a, b, equal_var=False))],
)
def test_only_the_planted_difference_is_found(result, paired, test):
    table = result.compare("condition", paired=paired).tables["comparison"]
    assert table.loc[table["fdr"] < 0.05, ["cluster", "feature"]].to_numpy().tolist() == [
        [b_cells(result), "pS6"]
    ]
    assert table["effect"][0] == pytest.approx(2, abs=0.1)
    assert set(table["feature"]) == {"abundance", "pS6", "pErk"}
    assert_allclose(table["fdr"], stats.false_discovery_control(table["p"]))
    medians = result.tables["medians"].loc[b_cells(result), "pS6"].to_numpy(float)
    plain = test(medians[1::2], medians[::2]).pvalue
    assert 0.9 * plain < table["p"][0] < 100 * plain  # the variance has a floor


def test_abundance_is_compared_in_a_table_that_names_its_samples():
    rng, samples = np.random.default_rng(0), np.repeat(np.arange(8), 400)
    second = rng.random(len(samples)) < np.where(samples < 4, 0.1, 0.4)
    cells = pd.DataFrame(rng.normal(size=(len(samples), 3)) + 9 * second[:, None], columns=[*"abc"])
    cells = cells.assign(
        mouse=[f"m{n}" for n in samples], diet=np.where(samples < 4, "lean", "fat")
    )
    result = somics.map_table(cells, k=2)
    table = result.compare("diet", sample="mouse", reference="lean").tables["comparison"]
    rose = table.set_index("cluster").loc[result.assignments["cluster"][second].iloc[0]]
    assert (rose["effect"], rose["fdr"] < 0.01) == (pytest.approx(2, abs=0.3), True)
    with pytest.raises(ValueError, match="`sample`"):
        result.compare("diet")
    with pytest.raises(ValueError, match="differs among the cells"):
        result.compare("mouse", sample="diet")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"by": "dose"}, "no annotation"),
        ({"by": "file"}, "1 and 1 samples"),
        ({"by": "condition", "reference": "x"}, "no value of"),
        ({"by": "condition", "paired": "condition"}, "several samples"),
    ],
)
def test_a_design_that_cannot_be_tested_is_named(result, options, cause):
    with pytest.raises(ValueError, match=cause):
        result.compare(**options)


def test_bcr_xl_raises_ps6_in_b_cells_and_shuffled_conditions_raise_nothing(data):
    folder = data / "cytometry" / "bcrxl"
    lineage = ["CD3", "CD45", "CD4", "CD20", "CD33", "CD123", "CD14", "IgM", "HLA-DR", "CD7"]
    result = somics.map_table(sorted(folder.glob("*.fcs")), features=lineage, k=12)
    sheet, rng = pd.read_csv(next(folder.glob("*.csv"))), np.random.default_rng(0)
    table = result.compare("condition", paired="patient", metadata=sheet).tables["comparison"]
    found = table.set_index(["cluster", "feature"]).loc[
        result.tables["populations"]["CD20"].idxmax(), "pS6"
    ]
    assert found["effect"] > 2
    assert found["fdr"] < 1e-3
    shuffled = (sheet.assign(condition=rng.permutation(sheet["condition"])) for _ in range(20))
    tables = (result.compare("condition", metadata=s).tables["comparison"] for s in shuffled)
    assert sum(table["fdr"].min() <= 0.05 for table in tables) <= 1


def test_many_unnamed_intensities_are_grouped_as_cells_are():
    values = np.random.default_rng(0).lognormal(4, 1.5, (12_000, 6))
    assert somics.map_table(values, k=3).model[-1].grouping == "density"
    assert somics.map_table(np.log(values), k=3).model[-1].grouping == "connected"
