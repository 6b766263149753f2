import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster.hierarchy import cut_tree
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

from somics import GranularSOM
from somics.granular import choose_count, consensus, consensus_matrix, trees

POINTS = np.random.default_rng(0).normal(size=(40, 3))


@pytest.fixture(autouse=True)
def fewest_trials(monkeypatch):
    monkeypatch.setattr(consensus, "_TRIALS", (100, 100))


def test_a_tree_is_cut_and_measured_as_by_the_definitions():
    tree = trees.tree_of(trees.distances_of(POINTS))
    found = trees.cuts(tree, 7), trees.log_spread(tree, 7), trees.smaller_halves(tree, 7)
    for count, clusters, spread, smaller in zip(range(2, 8), *found, strict=True):
        assert adjusted_rand_score(cut_tree(tree, count).ravel(), clusters) == 1
        within = sum(
            POINTS[clusters == c].var(axis=0).sum() * np.mean(clusters == c) for c in set(clusters)
        )
        assert np.exp(spread) == pytest.approx(within / POINTS.var(axis=0).sum())
        assert smaller in np.bincount(clusters)


def test_agreement_is_the_adjusted_rand_index_of_two_resamples():
    distances, order = trees.distances_of(POINTS), np.random.default_rng(1).permutation(40)
    first, second = (
        cut_tree(trees.tree_of(trees.distances_of(POINTS[rows])), range(2, 6)).T
        for rows in (order[:32], order[8:])
    )
    expected = list(map(adjusted_rand_score, first[:, 8:], second[:, :24]))
    assert_allclose(trees.agreement(distances, 5, np.random.default_rng(1)), expected)


@pytest.mark.parametrize("metric", ["euclidean", "correlation"])
@pytest.mark.parametrize(("rows", "count"), [(6, 2), (12, 4), (60, 5)])
def test_planted_groups_are_counted(metric, rows, count):
    random = np.random.default_rng(0)
    X = random.normal(size=(rows, 300)) + random.normal(size=(count, 300))[np.arange(rows) % count]
    found = choose_count(X, metric=metric)
    assert found.best == count
    assert found.table.index[-1] == min(10, rows // 2)


@pytest.mark.parametrize(("rows", "factors"), [(8, 0), (30, 0), (30, 1), (30, 3)])
def test_noise_and_gradients_are_one_cluster(rows, factors):
    random, found = np.random.default_rng(0), []
    for _ in range(10):
        gradients = random.normal(size=(rows, factors)) @ random.normal(size=(factors, 200))
        X = gradients + random.normal(size=(rows, 200))
        found.append(choose_count(X, metric="correlation", resamples=5).best)
    assert found.count(1) >= 9


def test_an_outlier_is_no_cluster():
    X = np.random.default_rng(0).normal(size=(30, 200))
    X[0] += 5
    assert choose_count(X, [2]).best == 1


def test_a_large_table_is_sampled_whatever_its_order_and_gaps():
    X, _ = make_blobs(3000, 5, centers=3, random_state=1)
    X[::50, 0] = X[7] = np.nan
    found, turned = (choose_count(same, range(2, 5), resamples=5) for same in (X, X[::-1]))
    assert found.best == 3
    assert len(found.rows) <= 400
    assert found.table.equals(turned.table)
    assert_array_equal(found.rows, 2999 - turned.rows)


def test_the_consensus_shows_which_split_is_arbitrary():
    X, groups = make_blobs(40, 30, centers=2, random_state=0)
    same = groups[:, None] == groups
    assert_array_equal(consensus_matrix(GranularSOM(2), X), same)
    shares = consensus_matrix(GranularSOM(4), X).to_numpy()
    assert shares[~same].max() == 0
    assert np.mean((shares[same] > 0.1) & (shares[same] < 0.9)) > 0.5
