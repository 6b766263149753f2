"""What the values are."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn import datasets

import somics
from somics.assays.registry import recognised
from somics.data import as_table
from somics.preprocessing import choose_preprocessing, select_features

RNG = np.random.default_rng(0)
LEVELS = RNG.lognormal(4, 1.6, (1020, 1))
COUNTS = RNG.poisson(LEVELS * RNG.lognormal(0, 0.3, (1020, 9)) * RNG.uniform(0.4, 2, 9)) * 1.0
ARRAYS = 3 * LEVELS * RNG.lognormal(0, 0.4, (1020, 12))
SHARED = RNG.random(COUNTS.shape) < 0.5
PEAKS = np.where(RNG.random(ARRAYS.shape) < 0.2, 0, (1e5 * ARRAYS).round())
NOISY = ARRAYS + RNG.normal(0, 60, ARRAYS.shape)
UNITS = RNG.normal(size=(205, 200)) * 10 ** RNG.uniform(-2, 4, 200)
WINE = datasets.load_wine().data

TABLES = {
    "counts": (COUNTS, "counts", "columns"),
    "counts, across": (COUNTS.T, "counts", "rows"),
    "a panel of counts": (COUNTS[:102], "counts", "columns"),
    "estimated counts": (COUNTS + SHARED * RNG.random(COUNTS.shape), "counts", "columns"),
    "taxa": (COUNTS * (RNG.random(COUNTS.shape) < 0.15), "counts", "columns"),
    "arrays": (ARRAYS, "intensities", "columns"),
    "arrays, across": (ARRAYS.T, "intensities", "rows"),
    "whole arrays with a floor": (ARRAYS.round().clip(20, 16000).T, "intensities", "rows"),
    "whole arrays with noise": (NOISY.round(), "intensities", "columns"),
    "peaks": (PEAKS, "proteomics", "columns"),
    "logs": (np.log2(ARRAYS).T, "log_values", "rows"),
    "an embedding": (RNG.normal(size=(1020, 110)), "values", None),
    "wine": (WINE, "descriptors", None),
    "many descriptors": (UNITS, "descriptors", None),
    "bits": (1.0 * (RNG.random((200, 150)) < np.geomspace(0.005, 0.5, 150)), "values", None),
    "pixels": (datasets.load_digits().data, "values", None),
    "noise": (RNG.normal(0, 1000, (102, 20)), "values", None),
}


def steps(X):
    return [name for name, _ in choose_preprocessing(X).steps]


@pytest.mark.parametrize(("X", "kind", "samples"), TABLES.values(), ids=TABLES)
def test_kind_and_axis_of_a_bare_array(X, kind, samples):
    table = recognised(as_table(X))
    assert (table.kind, table.samples) == (kind, samples)


@pytest.mark.parametrize("name", TABLES)
@given(
    place=st.integers(0, 10**6),
    value=st.sampled_from([0, 0.5, 1e6, 3.4e38, np.nan]),
    fewer=st.integers(0, 4),
)
def test_one_cell_or_a_few_rows_change_no_choice(name, place, value, fewer):
    X, kind, samples = TABLES[name]
    changed = X[: len(X) - fewer].copy()
    changed.flat[place % changed.size] = value
    table = recognised(as_table(changed))
    assert (table.kind, table.samples) == (kind, samples)


@pytest.mark.parametrize("value", [1e6, -3, -9999])
@pytest.mark.parametrize("name", ["counts", "arrays", "wine", "bits", "noise"])
def test_one_cell_changes_no_step(name, value):
    X = TABLES[name][0].copy()
    X[5, 2] = value
    if name == "counts" and value < 0:
        pytest.skip("a negative count is refused")
    assert steps(X) == steps(TABLES[name][0])


def test_mixed_units_are_z_scored_along_their_axis():
    assert (steps(WINE), steps(WINE.T)) == (["zscore_features"], ["zscore_rows"])


def test_a_logarithm_survives_one_bright_cell():
    X = RNG.lognormal(5.5, 1.2, (400, 10))
    bright = X.copy()
    bright[3, 3] = 1e6
    assert steps(X) == steps(bright) == ["log2"]


def test_hours_are_no_metals():
    names = [f"{hours}Hr_{replicate}" for hours in (12, 24, 48) for replicate in "ab"]
    assert steps(pd.DataFrame(RNG.normal(size=(150, 6)), columns=names)) == []


def test_zeros_among_peaks_are_missing():
    choice = choose_preprocessing(PEAKS, purpose="train")
    assert (np.isnan(choice.fit_transform(PEAKS).to_numpy()) == (PEAKS == 0)).all()


def test_counts_of_cells_stay_sparse():
    cells = sparse.csr_array(RNG.poisson(LEVELS.T / 800, (400, 1020)) * 1.0)
    table, _ = select_features(as_table(cells))
    assert (table.kind, table.samples, sparse.issparse(table.values)) == ("counts", "rows", True)


def test_counts_stop_where_the_samples_are_in_doubt():
    square = RNG.poisson(RNG.lognormal(3, 1.5, (120, 1)) * RNG.lognormal(0, 1.5, 110)) * 1.0
    with pytest.raises(ValueError, match="samples=rows"):
        steps(square)
    assert recognised(as_table(pd.DataFrame(square).rename_axis("gene"))).samples == "columns"


def test_depth_does_not_cluster_plain_counts():
    groups, depths = np.arange(12) % 2, np.repeat([0.2, 1, 5], 4)
    effects = RNG.lognormal(0, 0.5, (1020, 2))[:, groups]
    counts = pd.DataFrame(RNG.poisson(LEVELS * effects * depths)).add_prefix("s")
    found = somics.cluster_table(counts, 2, transpose=True, labels=groups)
    assert found.quality["adjusted_rand"] == 1
    declined = somics.cluster_table(counts, 2, transpose=True, counts=False)
    assert "read counts" in str(found.summary["choices"])
    assert "read counts" not in str(declined.summary["choices"])


@pytest.mark.parametrize(
    ("name", "kind", "samples"),
    [
        ("tables/golub_train.tsv.gz", "intensities", "rows"),
        ("tables/desouto_golub-1999-v1.tsv.gz", "intensities", "rows"),
        ("tables/metab_st001047.tsv.gz", "intensities", "rows"),
        ("tables/liver_toxicity_rat.tsv.gz", "log_values", "rows"),
        ("tables/dili_mold2.tsv.gz", "descriptors", None),
        ("compounds/freesolv_rdkit.tsv.gz", "descriptors", None),
        ("expression/cervical_mirna.counts.tsv.gz", "counts", "columns"),
        ("expression/rice.tpm.tsv.gz", "intensities", "columns"),
        ("expression/ubilength_proteinGroups.txt.gz", "proteomics", "columns"),
    ],
)
def test_public_tables(data, name, kind, samples):
    read = somics.read_table(data / name)
    table, _ = select_features(read)
    assert (table.kind, table.samples, table.shape) == (kind, samples, read.shape)
