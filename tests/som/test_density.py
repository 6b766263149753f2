"""Populations of very unlike size: their grouping, their nodes and their number."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

from reference import density as reference
from somics import BatchSOM
from somics.data import as_table
from somics.som.density import merge_by_density
from somics.som.rare import _clumps, fit_with_rare_rows
from somics.som.valleys import judge_splits


@given(st.integers(0, 99), st.integers(2, 14), st.integers(1, 4))
def test_merges_are_those_of_the_plain_rule(seed, count, features):
    rng = np.random.default_rng(seed)
    points, sizes = rng.normal(size=(count, features)), rng.lognormal(3, 2, count)
    groups = list(merge_by_density(points, sizes))[count // 2]
    found = {frozenset(np.flatnonzero(groups == group).tolist()) for group in groups}
    assert found == reference.merge(points, sizes, count - count // 2)


@pytest.mark.parametrize("shape", [(12, 12), (40, 40)])
def test_a_small_population_is_spared_and_a_large_one_stays_whole(shape):
    X, kinds = make_blobs(
        [9000, 900, 60], centers=[[0, 0, 0], [9, 0, 0], [9, 7, 0]], random_state=0
    )
    som = BatchSOM(shape, n_clusters=3, grouping="density", final_radius=0.35).fit(X)
    assert adjusted_rand_score(kinds, som.labels_) > 0.99
    ward = som.set_params(grouping="connected").regroup(3)
    assert adjusted_rand_score(kinds, ward.labels_) < 0.6


@pytest.mark.parametrize("count", [1, 3, 6])
def test_equal_nodes_still_make_every_cluster(count):
    som = BatchSOM.from_weights(np.ones((2, 3, 2)), n_clusters=count, grouping="density")
    assert len(np.unique(som.node_clusters_)) == count


def test_forty_distinct_rows_among_a_million_get_a_cluster():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((1_000_000, 12), np.float32)
    X[:, :3] += 8 * rng.integers(2, size=(len(X), 3))
    X[:40, 5] += 10
    X[:40, :3] = rng.normal(size=(40, 3))
    som = BatchSOM((12, 12), n_clusters=9, grouping="density", final_radius=0.35)
    options = som.get_params()
    assert fit_with_rare_rows(som, as_table(X)) == 72_000
    assert np.flatnonzero(som.labels_ == som.labels_[0]).tolist() == list(range(40))
    assert (som.get_params(), som.hits_.sum(), len(som.convergence_)) == (options, len(X), 30)


def test_the_order_of_the_rows_changes_no_node():
    rng = np.random.default_rng(0)
    X = rng.standard_t(3, (30_000, 4))
    first, second = BatchSOM((6, 7)), BatchSOM((6, 7))
    fit_with_rare_rows(first, as_table(X))
    fit_with_rare_rows(second, as_table(rng.permutation(X)))
    assert_array_equal(first.weights_, second.weights_)


def clear_splits(X, grouping):
    som = BatchSOM(grouping=grouping).fit(X)
    splits = judge_splits(som, X, som.winners_, range(1, 41))
    return splits.index[splits["clear"]].tolist()


@pytest.mark.parametrize("grouping", ["connected", "density"])
@pytest.mark.parametrize("size", [(60, 500), (300, 2), (3000, 10)])
def test_noise_has_no_clear_split_and_blobs_have_their_number(grouping, size):
    rng = np.random.default_rng(0)
    assert clear_splits(rng.normal(size=size) * np.linspace(1, 3, size[1]), grouping) == []
    assert clear_splits(rng.uniform(size=size), grouping) == []
    blobs = make_blobs(size[0], size[1], centers=3, random_state=1)[0]
    assert clear_splits(blobs, grouping)[-1] == 3


def test_a_clump_is_the_ten_nearest_rows_and_ties_go_to_the_first():
    rows = np.random.default_rng(0).integers(4, size=(60, 3)).astype(float)
    distances = np.square(rows[20:50, None] - rows).sum(axis=2)
    expected = distances.argsort(kind="stable")[:, :10]
    np.testing.assert_array_equal(_clumps(rows, slice(20, 50)), expected)
