"""One extreme value leaves the others' sums and map alone, and nothing real is taken for one."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.datasets import make_blobs

from somics import BatchSOM, OnlineSOM
from somics.data import Blocks, column_moments, extreme_cells
from somics.data.extent import measure_extent


def blobs(rows=2000, features=5):
    return make_blobs(rows, features, centers=4, random_state=0)[0]


def in_pieces(X, pieces=7):
    return Blocks(np.array_split(X, pieces), X.shape)


@given(
    seed=st.integers(0, 1000), features=st.sampled_from([1, 7, 19, 300]), pieces=st.integers(1, 5)
)
def test_the_largest_magnitudes(instruction_set, seed, features, pieces):
    random = np.random.default_rng(seed)
    X = np.round(random.normal(size=(400, features)) * random.uniform(0, 9, features))
    X[random.random(X.shape) < 0.1] = np.nan
    found = measure_extent(in_pieces(X, pieces)).largest
    for column, largest in zip(np.abs(np.nan_to_num(X)).T, found.T, strict=True):
        assert_array_equal(largest, np.r_[np.unique(column)[::-1], np.zeros(9)][:9])


@pytest.mark.parametrize("value", [3.4e38, -1e9, 1e5])
@pytest.mark.parametrize("size", [(2000, 5), (2000, 1), (6, 300)])
@pytest.mark.parametrize(
    "hold", [np.asarray, np.float32, sparse.csr_array, lambda X: in_pieces(X, 3)]
)
def test_the_cell_is_found_and_counts_as_missing(value, size, hold):
    X, gapped = blobs(*size), blobs(*size)
    X[3, 0], gapped[3, 0] = value, np.nan
    assert_allclose(extreme_cells(hold(X)), [[3], [0], [value]])
    assert_array_equal(column_moments(hold(X)), column_moments(hold(gapped)))


def test_a_whole_row_a_repeated_code_and_a_cell_of_an_empty_feature_are_found():
    X = blobs()
    X[:, 4] = 0
    X[5, :3], X[100:160, 3], X[9, 4], X[11, 0] = 1e30, -3.4e38, 1e12, 1e9
    assert set(extreme_cells(X).rows) == {5, 9, 11, *range(100, 160)}


def real_tables():
    random = np.random.default_rng(0)
    yield np.vstack([blobs(), random.normal(500, 1, (3, 5))])  # a few far rows
    yield np.vstack([blobs(), random.normal(1e7, 1e3, (40, 5))])  # a far population
    yield random.lognormal(0, 3, (2000, 20))
    yield blobs() * [1e-6, 1, 1, 1, 1e9]
    yield np.column_stack([blobs(), 1e9 * (random.random(2000) < 0.3)])
    yield (random.random((500, 200)) < 0.002).astype(float)
    yield np.zeros((50, 3))
    yield np.array([[0.001], [0.002], [70.0]])


@pytest.mark.parametrize("X", list(real_tables()))
def test_real_values_are_left_alone(X):
    assert not len(extreme_cells(X).rows)


@pytest.mark.parametrize("estimator", [BatchSOM, OnlineSOM])
@pytest.mark.parametrize("value", [3.4e38, 1e9])
@pytest.mark.parametrize("size", [(2000, 5), (40, 600), (300, 400)])
def test_the_other_rows_are_mapped_as_without_it(estimator, value, size):
    X = blobs(*size).astype(np.float32)
    clean = estimator(n_clusters=4).fit(X[1:])
    X[0, 2] = value
    with pytest.warns(UserWarning, match=r"X\[0, 2\] is"):
        som = estimator(n_clusters=4).fit(X)
    assert_allclose(som.weights_, clean.weights_, atol=1e-6)
    assert_array_equal(som.labels_[1:], clean.labels_)
    assert_array_equal(som.hits_, clean.hits_)
    assert_array_equal(som.labels_, som.predict(X))


@pytest.mark.filterwarnings("ignore:X.* take no part")
def test_the_bytes_do_not_depend_on_order_threads_or_chunks():
    X, weights = blobs(), np.arange(2000) % 3
    X[[4, 1000], [0, 3]] = 1e20, -1e9
    som = BatchSOM(n_jobs=1).fit(X, sample_weight=weights)
    again = BatchSOM(n_jobs=3).fit(in_pieces(X[::-1]), sample_weight=weights[::-1])
    assert som.weights_.tobytes() == again.weights_.tobytes()
    assert np.abs(som.weights_).max() < 20
