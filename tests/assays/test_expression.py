"""What the default steps make of expression tables, through both workflows."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

import somics
from somics.data import Table

WORKFLOWS = pytest.mark.parametrize("workflow", [somics.cluster_table, somics.map_table])


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def genes_by_samples(values, kind="counts", **sheet):
    genes, samples = (
        [f"{axis}{n}" for n in range(size)] for axis, size in zip("gs", values.shape, strict=True)
    )
    info = pd.DataFrame(index=genes), pd.DataFrame(sheet, samples)
    return Table(values.astype(float), *info, kind=kind, samples="columns")


def agreement(result, truth):
    return adjusted_rand_score(truth, result.assignments["cluster"])


@WORKFLOWS
def test_shallow_libraries_are_no_cluster(rng, workflow):
    groups, depths = np.arange(12) % 2, np.repeat([1, 0.1], [8, 4])
    means = np.r_[rng.uniform(500, 5000, 2000), rng.uniform(0.5, 20, 6000)][:, None] * depths
    means[:200] *= 1 + groups
    result = workflow(genes_by_samples(rng.poisson(means)), k=2, transpose=True)
    assert agreement(result, groups) == 1


@WORKFLOWS
def test_a_few_abundant_genes_do_not_move_the_others(rng, workflow):
    means = np.full((800, 8), 600)
    means[:15, 4:] *= 80
    result = workflow(genes_by_samples(rng.poisson(means)), k=2)
    assert_array_equal(result.assignments["cluster"] >= 0, np.arange(800) < 15)
    assert "Left out as flat: 785 rows" in result.summary["choices"]


@WORKFLOWS
@pytest.mark.parametrize("kind", ["counts", "intensities", "log_values"])
def test_genes_are_grouped_by_shape_and_not_by_level_or_size_of_change(rng, workflow, kind):
    rising, folds = rng.random(600) < 0.5, rng.choice([2, 3], 600)
    changes = np.where(rising, folds, 1 / folds)[:, None] ** np.repeat([0, 1], 3)
    values = rng.poisson(rng.lognormal(8, 1, (600, 1)) * changes)
    table = genes_by_samples(np.log2(values) if kind == "log_values" else values, kind)
    assert agreement(workflow(table, k=2), rising) == 1


@WORKFLOWS
def test_silent_genes_are_counted_and_predict_leaves_out_the_same(rng, workflow, tmp_path):
    counts = rng.poisson(np.repeat([[200], [0]], [300, 400], axis=0), (700, 8))
    table = genes_by_samples(counts)
    result = workflow(table, k=3, output=tmp_path / "out")
    assert_array_equal(result.assignments["cluster"] < 0, np.arange(700) >= 300)
    assert "Left out as silent: 400 rows" in result.summary["choices"]
    again = somics.predict(tmp_path / "out", table.take(np.arange(290, 310)))
    assert_array_equal(again.assignments["cluster"], result.assignments["cluster"][290:310])


@WORKFLOWS
def test_silent_genes_make_no_random_set_enriched(rng, workflow):
    table = genes_by_samples(rng.poisson(np.repeat([[200], [0]], 500, axis=0), (1000, 8)))
    sets = {f"set{n}": rng.choice(table.row_info.index[:500], 80, replace=False) for n in range(20)}
    for background in "annotated", "all":
        found = workflow(table, k=4).enrich(sets, background=background).tables["enrichment"]
        assert (found["fdr"] <= 0.05).sum() <= 2  # of 80 pairs


@WORKFLOWS
def test_top_and_centring_act_on_genes(rng, workflow):
    values = rng.normal(8, 2, (300, 1)) + rng.normal(size=(300, 6)) * rng.uniform(0.2, 2, (300, 1))
    result = workflow(genes_by_samples(values, "log_values"), k=2, top=40, scale="center")
    kept = values.std(axis=1) >= np.sort(values.std(axis=1))[-40]
    assert_array_equal(result.assignments["cluster"] >= 0, kept)
    centered = values - values.mean(axis=1, keepdims=True)
    np.testing.assert_allclose(result.shown[kept], centered[kept])


@WORKFLOWS
@pytest.mark.parametrize("samples", [110, 130])
def test_dilution_is_no_cluster_whatever_the_shape(rng, workflow, samples):
    groups = np.arange(samples) % 2
    values = rng.lognormal(13, 2, (120, 1)) * rng.lognormal(0, 0.15, (120, samples))
    values[:12] *= 1 + 2 * groups
    table = genes_by_samples(values * rng.lognormal(0, 1, samples), "intensities")
    assert agreement(workflow(table.transposed(), k=2), groups) == 1


@WORKFLOWS
def test_a_sample_without_counts_is_unassigned(rng, workflow):
    counts = rng.poisson(rng.lognormal(5, 1, (300, 2))[:, np.arange(9) % 2])
    counts[:, 4] = 0
    clusters = workflow(genes_by_samples(counts), k=2, transpose=True).assignments["cluster"]
    assert_array_equal(clusters < 0, np.arange(9) == 4)


@WORKFLOWS
def test_a_known_batch_is_removed_and_predict_removes_it_too(rng, workflow):
    groups, runs = np.arange(16) % 2, np.repeat([0, 1], 8)
    effects = rng.normal(0, 0.5, (400, 2))[:, groups] + rng.normal(0, 1, (400, 2))[:, runs]
    counts = rng.poisson(500 * np.exp(effects))
    table = genes_by_samples(counts, run=np.array(["may", "june"])[runs]).transposed()
    assert agreement(workflow(table, k=2), runs) == 1
    result = workflow(table, k=2, batch="run")
    assert agreement(result, groups) == 1
    assert agreement(somics.predict(result, table.take(np.arange(6, 10))), groups[6:10]) == 1


@WORKFLOWS
def test_sparse_counts_go_to_principal_components(rng, workflow):
    types, depths = np.arange(300) % 3, rng.lognormal(0, 0.5, (300, 1))
    depths[7] = 0
    counts = rng.poisson(rng.lognormal(-3, 1.5, (3, 2500))[types] * depths)
    table = genes_by_samples(counts.T).transposed()
    table = Table(
        sparse.csr_array(table.values), table.row_info, table.column_info, "counts", "rows"
    )
    result = workflow(table, k=3)
    assert list(result.model.named_steps)[:-1] == [
        "library_size",
        "log2",
        "most_variable",
        "components",
    ]
    assert agreement(result, np.where(np.arange(300) == 7, -1, types)) == 1


def test_training_refits_the_steps_in_each_fold(rng, monkeypatch):
    fitted, fit = [], somics.steps.SizeFactors._fit
    monkeypatch.setattr(
        somics.steps.SizeFactors, "_fit", lambda step, X: (fitted.append(len(X)), fit(step, X))
    )
    table = genes_by_samples(rng.poisson(100, (150, 20))).transposed()
    somics.train(table, labels=np.arange(20) % 2, folds=4, networks=1)
    assert fitted.count(15) >= 4


def test_markers_are_the_genes_that_changed(rng):
    values = rng.normal(8, 2, (1000, 1)) + rng.normal(0, 0.05, (1000, 12))
    values[:100, 6:] += rng.normal(3, 1.5, (100, 6))
    result = somics.cluster_table(genes_by_samples(values, "log_values"), 2, transpose=True)
    markers = result.tables["markers"].loc[result.assignments["cluster"].iloc[-1]]
    genes = markers["feature"].str[1:].astype(int)
    assert len(genes) == 20
    assert genes.max() < 100
    changes = values[genes, 6:].mean(axis=1) - values[genes, :6].mean(axis=1)
    np.testing.assert_allclose(markers["log2_fold_change"], changes, atol=0.05)


@pytest.mark.parametrize("kind", ["counts", "intensities"])
def test_fold_changes_are_shrunk_by_no_offset_and_swayed_by_no_batch(rng, kind):
    groups, runs = np.arange(12) % 2, np.repeat([0, 1], 6)
    means = rng.lognormal(7, 1, (400, 1)) * rng.lognormal(0, 0.3, (400, 2))[:, runs]
    means[:20] = 100 * 8**groups
    table = genes_by_samples(rng.poisson(means), kind, run=runs).transposed()
    markers = somics.cluster_table(table, 2, batch="run").tables["markers"]
    assert markers["log2_fold_change"].abs().median() == pytest.approx(3, abs=0.06)


def test_what_goes_with_the_clusters_is_measured(rng):
    runs = np.repeat([0, 1], 10)
    counts = rng.poisson(rng.lognormal(5, 1, (300, 2))[:, runs] * (1 + 3 * runs))
    table = genes_by_samples(counts, run=runs, sex=list("fm" * 10))
    strengths = somics.cluster_table(table, 2, transpose=True).tables["associations"]["strength"]
    assert strengths.round(1).to_dict() == {"run": 1, "library size": 0.9, "sex": 0}


def test_dropouts_of_normalised_counts_are_no_shape(rng):
    means = np.repeat([[2], [500]], 300, axis=0) * np.ones(8)
    means[300:350, 4:] *= 3
    result = somics.cluster_table(genes_by_samples(1.01 * rng.poisson(means), "intensities"), 2)
    assert np.flatnonzero(result.assignments["cluster"] >= 0).tolist() == list(range(300, 350))


@pytest.mark.parametrize("kind", ["counts", "intensities", "log_values"])
@pytest.mark.parametrize("shape", [(200, 1), (2, 2), (5, 3)])
def test_a_table_too_small_for_shapes_loses_no_row(rng, kind, shape):
    result = somics.map_table(genes_by_samples(rng.poisson(8, shape) + 1, kind))
    assert result.quality["unassigned"] == 0
    assert "too few rows vary" in " ".join(result.summary["choices"])


def test_what_is_flat_follows_a_narrow_scale(rng):
    values = rng.uniform(0.3, 0.7, (1000, 1)) + rng.normal(0, 0.002, (1000, 6))
    values[:100, 3:] += rng.choice([-0.1, 0.1], (100, 1))
    clusters = somics.map_table(genes_by_samples(values, "log_values")).assignments["cluster"]
    assert_array_equal(clusters >= 0, np.arange(1000) < 100)
