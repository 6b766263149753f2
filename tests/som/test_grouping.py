"""Other clusters from what a map stores."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_blobs

from reference import som as reference
from somics import BatchSOM, OnlineSOM

X = make_blobs(400, 5, centers=6, random_state=0)[0]
X[:, 2:][np.random.default_rng(0).random((400, 3)) < 0.4] = np.nan


@pytest.mark.parametrize("kind", [BatchSOM, OnlineSOM])
@pytest.mark.parametrize("count", [None, 2, 7])
def test_regrouping_gives_what_a_new_fit_would(kind, count):
    rows = np.vstack([X, np.full(5, np.nan)])
    som = kind((6, 8), n_clusters=4, metric="cosine").fit(rows)
    found, expected = som.regroup(count), kind((6, 8), n_clusters=count, metric="cosine").fit(rows)
    assert found.get_params() == expected.get_params()
    assert_array_equal(found.labels_, expected.labels_)
    assert_array_equal(found.predict(rows), expected.labels_)
    assert som.n_clusters == som.labels_.max() + 1 == 4


def test_a_map_from_weights_regroups():
    weights = np.random.default_rng(0).normal(size=(4, 5, 3))
    expected = BatchSOM.from_weights(weights, n_clusters=3).node_clusters_
    assert_array_equal(BatchSOM.from_weights(weights).regroup(3).node_clusters_, expected)


def test_labels_that_cannot_follow_are_dropped():
    som = BatchSOM(n_clusters=4).fit(X)
    del som.winners_  # as in a file of format 1
    assert not hasattr(som.regroup(2), "labels_")


@pytest.mark.parametrize("count", [0, 2.5, 5])
def test_an_impossible_count_is_named(count):
    with pytest.raises(ValueError, match="n_clusters"):
        BatchSOM((2, 2)).fit(X).regroup(count)


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_member_means_are_those_of_each_nodes_rows(metric):
    som = BatchSOM((10, 14), metric=metric).fit(X)
    means = pd.DataFrame(reference.normalize(X, metric)).groupby(som.winners_).mean().to_numpy()
    assert np.isnan(means).any()
    expected = np.where(np.isnan(means), som.weights_[som.hits_ > 0], means)
    assert_allclose(som.member_means_, expected, atol=1e-12)


def test_a_stream_pools_the_member_means_of_its_pieces():
    rows, som = np.nan_to_num(X), OnlineSOM((6, 8))
    winners = np.concatenate([som.partial_fit(piece).winners_ for piece in np.split(rows, 8)])
    assert_allclose(som.member_means_, pd.DataFrame(rows).groupby(winners).mean(), atol=1e-12)
