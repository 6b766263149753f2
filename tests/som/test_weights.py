"""A row's weight is the number of rows that it stands for."""

import dask.array as da
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.datasets import make_blobs

from somics import BatchSOM, OnlineSOM, _core
from somics.data import Blocks
from somics.data.sample import fingerprint
from somics.data.weights import RowWeights

# One for each way to the principal axes: covariance, row span, Gram matrix and a sample's.
SIZES = [(600, 6), (40, 600), (100, 300), (800, 1100)]


def weighted_table(size, missing=0.0):
    random = np.random.default_rng(0)
    X = make_blobs(*size, centers=5, cluster_std=3, random_state=0)[0]
    X[random.random(size) < missing] = np.nan
    return X, random.integers(0, 5, len(X))


@pytest.mark.parametrize("kind", [BatchSOM, OnlineSOM])
@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize(
    ("metric", "missing"), [("euclidean", 0), ("correlation", 0), ("euclidean", 0.1)]
)
def test_whole_weights_give_the_map_of_repeated_rows(kind, size, metric, missing):
    X, counts = weighted_table(size, missing)
    # A much shorter run leaves nodes that coincide, and rounding then picks between them.
    som = kind(epochs=10, n_clusters=4, metric=metric).fit(X, sample_weight=counts)
    repeated = kind(epochs=10, n_clusters=4, metric=metric).fit(X.repeat(counts, axis=0))
    for name in ("weights_", "member_means_", "convergence_"):
        assert_allclose(getattr(som, name), getattr(repeated, name), atol=1e-8)
    assert_array_equal(som.hits_, repeated.hits_)
    assert_array_equal(som.labels_, repeated.predict(X))


@pytest.mark.parametrize("kind", [BatchSOM, OnlineSOM])
@pytest.mark.parametrize("size", SIZES[:3])
@pytest.mark.parametrize("init", ["pca", "random"])
def test_a_row_of_weight_zero_leaves_no_trace(kind, size, init):
    X, counts = weighted_table(size)
    X[counts == 0] *= 1e100
    X[counts == 0, 0] = np.nan
    som = kind(epochs=3, init=init).fit(X, sample_weight=counts > 0)
    assert_allclose(som.weights_, kind(epochs=3, init=init).fit(X[counts > 0]).weights_, atol=1e-10)
    assert (som.labels_ >= 0).all()


@pytest.mark.parametrize("size", [(2500, 40), *SIZES[1:3]])
@pytest.mark.parametrize("missing", [0, 0.1])
def test_same_bytes_for_any_order_threads_and_container(instruction_set, size, missing):
    X, _ = weighted_table(size, missing)
    X[1] = X[0]  # equal rows of unequal weight
    random = np.random.default_rng(1)
    weights, order = random.lognormal(size=len(X)), random.permutation(len(X))
    first = BatchSOM(epochs=3, n_jobs=1).fit(X, sample_weight=weights)
    _core.use_instruction_set("baseline")
    for same in (
        X[order],
        da.from_array(X[order], chunks=(len(X) // 3, -1)),
        sparse.csr_array(X[order]),
    ):
        som = BatchSOM(epochs=3, n_jobs=3).fit(same, sample_weight=weights[order])
        for name in ("weights_", "hits_", "member_means_", "convergence_"):
            assert getattr(som, name).tobytes() == getattr(first, name).tobytes()


@pytest.mark.parametrize("scale", [1e-200, 1e-3, 1e9])
def test_one_node_is_the_weighted_mean(scale):
    X, _ = weighted_table((500, 3))
    weights = np.random.default_rng(0).random(500) * scale
    som = BatchSOM((1, 1), epochs=1).fit(X, sample_weight=weights)
    assert_allclose(som.weights_[0, 0], np.average(X, axis=0, weights=weights), atol=1e-12)
    assert som.hits_.sum() == pytest.approx(max(500, weights.sum()))


def test_fractions_of_a_row_are_presented_in_proportion():
    weights = RowWeights.of(np.array([0.25, 0, 2.5, 1.75]))
    shown = np.concatenate([weights.repeats(offset) for offset in np.arange(4) / 4])
    assert np.bincount(shown).tolist() == [1, 0, 10, 7]


def test_a_stream_takes_weights():
    X, counts = weighted_table((600, 6))
    som, repeated = OnlineSOM((4, 5)), OnlineSOM((4, 5))
    for piece, repeats in zip(np.split(X, 3), np.split(counts, 3), strict=True):
        som.partial_fit(piece, sample_weight=repeats)
        repeated.partial_fit(piece.repeat(repeats, axis=0))
    assert som.steps_ == som.hits_.sum() == counts.sum()
    assert_allclose(som.weights_, repeated.weights_, atol=1e-10)


def test_a_series_is_joined_by_its_index():
    X, counts = weighted_table((100, 3))
    frame = pd.DataFrame(X).rename("row{}".format)
    som = BatchSOM().fit(frame, sample_weight=pd.Series(counts, frame.index)[::-1])
    assert_array_equal(som.weights_, BatchSOM().fit(X, sample_weight=counts).weights_)


def test_a_checkpoint_tells_weights_apart():
    X, counts = weighted_table((100, 3))
    pairs = [(X, counts), (X[::-1], counts[::-1]), (X, counts[::-1]), (X, 2 * counts)]
    keys = [fingerprint(Blocks([rows], X.shape, weights=RowWeights.of(w))) for rows, w in pairs]
    assert keys[0] == keys[1]
    assert len(set(keys)) == 3


@pytest.mark.parametrize(
    "weights",
    [[1, 1], [1, -1, 1], [1, np.nan, 1], [1, np.inf, 1], [0, 0, 0], list("abc"), np.eye(3)],
)
def test_bad_weights_are_named(weights):
    with pytest.raises(ValueError, match="sample_weight"):
        BatchSOM().fit(np.eye(3), sample_weight=weights)


def test_an_online_map_refuses_more_repeats_than_it_can_list():
    with pytest.raises(ValueError, match="scale it down"):
        OnlineSOM((2, 2)).fit(np.eye(3), sample_weight=[1e10] * 3)
