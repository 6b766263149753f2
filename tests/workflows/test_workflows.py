"""A workflow does what its command does, with whatever holds the table."""

import tracemalloc

import anndata
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

import somics
from somics.data import blocks
from somics.results import examine
from somics.steps import pipeline
from written import contents


@pytest.fixture
def counts():
    """90 cells of three kinds, each of which has its own ten genes raised."""
    kind = np.arange(90) % 3
    rates = 0.3 + 9 * (np.arange(60) // 10 == kind[:, None])
    values = np.random.default_rng(0).poisson(rates).astype(float)
    return pd.DataFrame(values).add_prefix("cell", axis=0).add_prefix("gene", axis=1)


@pytest.mark.parametrize(
    ("line", "call"),
    [
        ("map -k 3 --shape 4x5", lambda **both: somics.map_table(k=3, shape=(4, 5), **both)),
        ("cluster -k 2-4", lambda **both: somics.cluster_table(k=range(2, 5), **both)),
        ("train --networks 2", lambda **both: somics.train(networks=2, **both)),
    ],
)
def test_a_workflow_writes_its_commands_folder_and_loads_it(run, blobs, line, call):
    run(f"{line} blobs.tsv --labels kind -o command")
    result = call(data="blobs.tsv", labels="kind")
    result.save("workflow")
    assert contents("workflow") == contents("command")

    loaded = somics.Result.load("command")
    pd.testing.assert_frame_equal(loaded.assignments, result.assignments)
    assert loaded.quality == result.quality
    assert loaded._repr_html_() == result._repr_html_()
    assert loaded._repr_html_().startswith("<iframe")
    loaded.save("again")
    assert contents("again") == contents("command")

    run("predict command blobs.tsv -o predicted")
    predicted = somics.predict(result, blobs).assignments
    assert predicted.equals(somics.Result.load("predicted").assignments)
    shared = predicted.columns.drop("outside")
    assert predicted[shared].equals(result.assignments[shared])


CONTAINERS = {
    "array": lambda X: X.to_numpy(),
    "sparse": lambda X: sparse.csr_matrix(X.to_numpy()),
    "AnnData": anndata.AnnData,
    "sparse AnnData": lambda X: anndata.AnnData(sparse.csc_matrix(X.to_numpy())),
    "Dask array": lambda X: da.from_array(X.to_numpy(), chunks=(40, 25)),
    "Dask frame": lambda X: dd.from_pandas(X, npartitions=3, sort=False),
    "Table": lambda X: somics.Table(X, X[[]], X.T[[]]),
}


@pytest.mark.filterwarnings("error:X has feature names")
@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("workflow", ["map_table", "cluster_table", "train"])
def test_every_container_gives_the_same_assignments(counts, container, workflow):
    options = {"counts": True, "samples": "rows", "top": 30, "labels": np.arange(90) % 3}
    options |= {"networks": 2} if workflow == "train" else {"k": 3}
    expected = getattr(somics, workflow)(counts, **options)
    X = CONTAINERS[container](counts)
    result = getattr(somics, workflow)(X, **options)
    assert_array_equal(result.assignments, expected.assignments)
    assert min(result.quality.get(name, 1) for name in ("purity", "accuracy")) > 0.8
    answers = somics.predict(result, X).assignments.drop(columns="outside")
    assert_array_equal(answers, expected.assignments[answers.columns])
    assert_array_equal(result.model.predict(X), answers.iloc[:, 0])


def test_labels_are_joined_by_index_and_rows_keep_their_names(blobs):
    X = blobs.drop(columns="kind").reset_index(drop=True).sample(frac=1, random_state=0)
    result = somics.cluster_table(X, 3, labels=blobs["kind"].reset_index(drop=True))
    assert result.quality["adjusted_rand"] == 1
    assert result.assignments.index.tolist() == X.index.tolist()


def test_annotate_joins_cells_or_genes_by_name(counts, tmp_path):
    cells = somics.map_table(counts[:80], k=3)
    genes = somics.map_table(counts, k=2, transpose=True)
    adata = anndata.AnnData(counts[::-1])
    cells.annotate(adata)
    genes.annotate(adata)
    assert_array_equal(adata.obs["somics_cluster"][:9:-1], cells.assignments["cluster"])
    assert adata.obs["somics_cluster"][:10].isna().all()
    assert_array_equal(adata.var["somics_distance"], genes.assignments["distance"])
    adata.write_h5ad(tmp_path / "cells.h5ad")
    with pytest.raises(ValueError, match="not among"):
        cells.annotate(anndata.AnnData(counts.add_suffix("x", axis=0).add_suffix("x", axis=1)))


def test_errors_name_pythons_arguments(blobs):
    with pytest.raises(ValueError, match="`labels=tissue` is no file"):
        somics.map_table(blobs, labels="tissue")
    with pytest.raises(TypeError, match="lables"):
        somics.map_table(blobs, lables="kind")


def test_the_rows_are_searched_once_after_training(blobs, monkeypatch):
    monkeypatch.setattr("somics.workflows.fitting.keep_domain", lambda *_: None)  # of a sample
    calls, search = [], somics._core.som.find_winners
    monkeypatch.setattr(
        somics._core.som, "find_winners", lambda *a, **k: calls.append(a) or search(*a, **k)
    )
    result = somics.map_table(blobs, k=3, labels="kind")
    searches = len(calls)
    assert 0 < searches <= 3  # the fit's last, then the winner and the runner-up
    assert result.report.html
    somics.plot.feature_map(result, feature="a")
    assert len(calls) == searches


def test_a_page_of_a_sample_has_exact_counts_and_a_row_of_each_node(monkeypatch):
    monkeypatch.setattr(examine, "SHOWN_ROWS", (50, 50))
    X = np.random.default_rng(0).normal(size=(2000, 3))
    X[7] = 90
    result = somics.map_table(X, shape=(4, 4))
    shown = result.assignments.iloc[result.shown.index]
    assert len(shown) < 70
    assert set(shown["cluster"]) == set(result.assignments["cluster"])
    assert "counts are those of all 2,000 rows" in result.report.html


@pytest.mark.parametrize("on_disk", [True, False])
def test_a_table_on_disk_or_sparse_is_never_held_dense(tmp_path, monkeypatch, on_disk):
    monkeypatch.setattr(pipeline, "HELD_VALUES", 100_000)
    monkeypatch.setattr(blocks, "BLOCK_VALUES", 100_000)
    monkeypatch.setattr(examine, "SHOWN_ROWS", (100, 100))
    monkeypatch.setattr("somics.assays.choose._SAMPLE_VALUES", 100_000)
    monkeypatch.setattr("somics.steps.components._FITTED_VALUES", 100_000)
    X = sparse.random_array((40_000, 1500), density=0.007, dtype=np.float32, random_state=0).tocsr()
    np.save(tmp_path / "X.npy", X.toarray())
    data = tmp_path / "X.npy" if on_disk else X
    options = {"counts": True, "samples": "rows", "top": 400, "scale": "features"}
    map_table, predict = somics.map_table, somics.predict
    tracemalloc.start()
    predict(map_table(data, shape=(3, 3), epochs=1, **options), data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * 40_000 * 1500 / 2


def test_a_start_from_another_kind_of_lattice_is_said_to_be():
    X = np.random.default_rng(0).normal(size=(40, 3))
    with pytest.warns(UserWarning, match="`topology`, which was hexagonal"):
        somics.map_table(X, init=somics.map_table(X, topology="hexagonal"))
