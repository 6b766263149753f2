"""The maps take other libraries' tables as they are, and give the bytes of the plain array."""

import tracemalloc

import anndata
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from somics import BatchSOM, GranularSOM, OnlineSOM
from somics._core.stats import Rows
from somics.data import Blocks, column_moments


def counts(rows, features, missing=0.0, dtype=np.float32):
    random = np.random.default_rng(0)
    X = random.poisson(random.gamma(0.3, size=(4, features))[np.arange(rows) % 4]).astype(dtype)
    X[random.random(X.shape) < missing] = np.nan
    X[3] = 0
    return X


@pytest.mark.parametrize("kind", [BatchSOM, OnlineSOM])
@pytest.mark.parametrize("metric", ["euclidean", "cosine", "correlation"])
@pytest.mark.parametrize(
    "table", [(900, 40, 0.05), (300, 3, 0, float), (40, 700), (200, 1100, 0.01)]
)
def test_csr_gives_the_bytes_of_the_dense_table(kind, metric, table):
    X = counts(*table)
    matrix = sparse.csr_array(X)
    som, expected = (kind(epochs=2, metric=metric).fit(same) for same in (matrix, X))
    for name in ("weights_", "labels_", "member_means_", "convergence_"):
        assert getattr(som, name).tobytes() == getattr(expected, name).tobytes()
    for method in (som.match, som.transform, som.impute):
        assert_array_equal(method(matrix), method(X))


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_the_granular_map_takes_csr(metric):
    X, som = counts(200, 30), GranularSOM(metric=metric, n_init=1)
    assert_array_equal(som.fit(sparse.csr_array(X)).certainty_, som.fit(X).certainty_)


def test_moments_of_csr_are_those_of_the_dense_table():
    X = counts(500, 300, 0.02)
    matrix = sparse.csr_array(X)
    matrix.indices, matrix.indptr = matrix.indices.astype(np.int64), matrix.indptr.astype(np.int64)
    assert_array_equal(column_moments(matrix), column_moments(X))


@pytest.mark.parametrize("kind", [BatchSOM, OnlineSOM])
def test_csr_is_never_expanded_whole(kind):
    matrix = sparse.random_array((50_000, 200), density=0.02, format="csr", random_state=0)
    tracemalloc.start()
    kind((2, 3), epochs=1).fit(matrix).assign(matrix)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50_000 * 200


def test_sparse_blocks_may_be_unsorted_but_the_kernels_refuse_them():
    matrix = sparse.csr_array(([1.0, 2.0], [2, 0], [0, 2]), shape=(1, 3))
    assert_array_equal(Blocks([matrix], (1, 3), sizes=[1]), [[2, 0, 1]])
    with pytest.raises(ValueError, match="out of order"):
        Rows(matrix)


def test_infinity_in_csr_is_refused():
    with pytest.raises(ValueError, match="infinity"):
        BatchSOM().fit(sparse.csr_array([[0, np.inf], [1, 0]]))


def test_a_dask_frame_is_never_gathered(monkeypatch):
    frame = pd.DataFrame(counts(600, 5, 0.05), columns=list("abcde"))
    for whole in ("dask.dataframe.DataFrame", "somics.data.Blocks"):
        monkeypatch.setattr(f"{whole}.__array__", lambda *_, **__: pytest.fail("gathered"))
    lazy = dd.from_pandas(frame, npartitions=4)
    som = BatchSOM(epochs=2).fit(lazy)
    assert_array_equal(som.weights_, BatchSOM(epochs=2).fit(frame).weights_)
    assert_array_equal(som.assign(lazy).clusters, som.labels_)
    assert som.feature_names_in_.tolist() == list("abcde")


@pytest.mark.parametrize("kind", [BatchSOM, OnlineSOM])
def test_masked_chunks_on_dask_are_missing_values(kind):
    X = counts(600, 5, 0.1)
    masked = da.ma.masked_equal(da.from_array(np.nan_to_num(X, nan=999), chunks=(200, 3)), 999)
    assert_array_equal(kind(epochs=2).fit(masked).weights_, kind(epochs=2).fit(X).weights_)


@pytest.mark.parametrize("kind", [BatchSOM, OnlineSOM])
@pytest.mark.parametrize("container", [np.asarray, sparse.csr_matrix, sparse.csc_matrix])
def test_anndata(kind, container):
    X = counts(200, 8)
    cells = anndata.AnnData(container(X))
    som = kind(epochs=2).fit(cells)
    assert_array_equal(som.weights_, kind(epochs=2).fit(X).weights_)
    assert_array_equal(som.predict(cells), som.labels_)
    assert som.feature_names_in_.tolist() == cells.var_names.tolist()
