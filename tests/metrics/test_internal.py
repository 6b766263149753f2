import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.metrics import davies_bouldin_score

from somics import metrics


def plain_dunn(X, clusters):
    distances, same = cdist(X, X), clusters[:, None] == clusters
    return distances[~same].min() / distances[same].max()


def test_indices_of_a_case_worked_on_paper():
    X, clusters = [[0.0], [2.0], [10.0], [14.0]], ["a", "a", "b", "b"]
    expected = {"beta": 13.1, "davies_bouldin": 3 / 11, "dunn": 2, "quantization_error": 1.5}
    assert metrics.internal_indices(X, clusters) == pytest.approx(expected)
    for name, value in expected.items():
        assert getattr(metrics, name)(X, clusters) == pytest.approx(value)


@given(
    seed=st.integers(0, 1000),
    rows=st.sampled_from([80, 300, 1800]),
    features=st.sampled_from([1, 3, 40]),
    count=st.sampled_from([2, 3, 6, 11, 70]),
    layout=st.sampled_from(["random", "nearest", "apart", "whole numbers"]),
    scale=st.sampled_from([1e-30, 1, 1e30]),
    offset=st.sampled_from([0, 1e9]),
)
def test_dunn_equals_its_definition(seed, rows, features, count, layout, scale, offset):
    rng = np.random.default_rng(seed)
    X, clusters = rng.standard_t(4, (rows, features)), np.arange(rows) % count
    if layout == "nearest":
        clusters = cdist(X, X[:count]).argmin(axis=1)
    elif layout == "apart":
        X += 1e4 * rng.normal(size=(count, features))[clusters]
    elif layout == "whole numbers":
        X = np.round(3 * X)
    X = (X + offset) * scale
    assert metrics.dunn(X, clusters) == pytest.approx(plain_dunn(X, clusters), rel=1e-12)


def test_davies_bouldin_equals_scikit_learns():
    X, clusters = np.random.default_rng(0).normal(size=(90, 5)), np.arange(90) % 4
    assert metrics.davies_bouldin(X, clusters) == pytest.approx(davies_bouldin_score(X, clusters))


def test_gaps_and_unassigned_rows_are_left_out():
    X = np.array([[0, 0], [2, np.nan], [10, 0], [14, 0], [99, 99], [np.nan, np.nan]])
    before = X.copy()
    indices = metrics.internal_indices(X, [0, 0, 1, 1, -1, 0])
    assert indices["beta"] == pytest.approx(13.1)
    assert indices["dunn"] == 2
    assert indices["quantization_error"] == pytest.approx((1 + np.sqrt(2) + 2 + 2) / 4)
    np.testing.assert_array_equal(X, before)


def test_one_cluster_has_nothing_to_compare_with():
    indices = metrics.internal_indices([[0.0], [2.0]], [0, 0])
    assert indices["beta"] == indices["quantization_error"] == 1
    assert np.isnan([indices["dunn"], indices["davies_bouldin"]]).all()


def test_memory_does_not_grow_with_the_pairs():
    X = np.random.default_rng(0).normal(size=(12_000, 8))
    tracemalloc.start()
    metrics.internal_indices(X, np.arange(len(X)) % 2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6


@pytest.mark.parametrize(("clusters", "cause"), [([0], "each of 2 rows"), ([-1, -1], "assigned")])
def test_unusable_clusters_are_refused(clusters, cause):
    with pytest.raises(ValueError, match=cause):
        metrics.beta([[0.0], [1.0]], clusters)
