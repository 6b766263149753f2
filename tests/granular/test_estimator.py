import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from reference import online as reference
from somics import GranularSOM, _core
from somics._options import draw_seed
from somics.data import Table
from somics.data.metric import normalized
from somics.granular import compare_counts, internal_indices

X, y = make_blobs(200, 10, centers=4, random_state=0)


def test_each_variant_is_the_method_as_stated():
    # Noise has many local optima, so any other step would end in other clusters.
    table, results = np.random.default_rng(0).normal(size=(70, 8)), set()
    for parts in [(True, "fuzzy"), (False, "fuzzy"), (True, "lower"), (False, "lattice")]:
        nodes = reference.somgcl(table, 6, 3, draw_seed(0), *parts)
        som = GranularSOM(6, n_init=1, fuzzy_init=parts[0], node_distance=parts[1]).fit(table)
        assert_array_equal(
            som.labels_, reference.exchange_rows(table, reference.nearest(table, nodes))
        )
        assert_allclose(som.cluster_centers_, pd.DataFrame(table).groupby(som.labels_).mean())
        results.add(som.labels_.tobytes())
    assert len(results) > 2


def test_faint_clusters_in_many_features_do_not_lose_out_to_single_rows():
    random, truth = np.random.default_rng(0), np.arange(100) % 4
    table = random.normal(size=(100, 20_000)) + random.normal(0, 0.17, (4, 20_000))[truth]
    assert adjusted_rand_score(truth, GranularSOM(4).fit_predict(table)) == 1


@pytest.mark.parametrize("shape", [(120, 20), (5000, 3), (40, 4500)])  # whole, sampled and folded
@pytest.mark.parametrize("metric", ["euclidean", "correlation"])
def test_the_same_bytes_on_any_threads_and_instruction_set(instruction_set, shape, metric):
    table = np.random.default_rng(0).normal(size=shape)
    table[::9, 1] = np.nan
    som = GranularSOM(3, metric=metric, n_init=3, epochs=3)
    found = dict(vars(som.set_params(n_jobs=7).fit(table)))
    _core.use_instruction_set("baseline")
    som.set_params(n_jobs=1).fit(table)
    for name in ("cluster_centers_", "labels_", "certainty_", "dependency_"):
        assert_array_equal(found[name], getattr(som, name))


@pytest.mark.parametrize("shape", [(200, 10), (9000, 10), (60, 5000)])
@pytest.mark.parametrize("metric", ["euclidean", "cosine", "correlation"])
def test_blobs_are_found_through_missing_values(shape, metric):
    table, truth = make_blobs(*shape, centers=5, cluster_std=0.5, random_state=1)
    table[:, :5][np.random.default_rng(0).random((shape[0], 5)) < 0.1] = np.nan
    table[0] = np.nan
    som = GranularSOM(5, metric=metric).fit(table)
    assert som.labels_[0] == -1
    assert np.isnan(som.certainty_[0])
    assert adjusted_rand_score(truth[1:], som.labels_[1:]) > 0.99
    assert_array_equal(som.labels_, som.predict(table))


def test_folding_keeps_what_the_least_variable_features_show():
    random, truth = np.random.default_rng(0), np.arange(40) % 2
    table = np.hstack([random.normal(0, 1.5, (40, 2000)), truth[:, None] + np.zeros(3000)])
    assert adjusted_rand_score(truth, GranularSOM(2).fit_predict(table)) == 1


@given(distinct=st.integers(1, 12), seed=st.integers(0, 999), data=st.data())
def test_no_cluster_is_empty(distinct, seed, data):
    random = np.random.default_rng(seed)
    points = np.exp(3 * random.normal(size=(distinct, 2)))
    table = points.repeat(random.choice([1, 1, 50], distinct), axis=0)
    count = data.draw(st.integers(1, distinct))
    assert set(GranularSOM(count, random_state=seed).fit_predict(table)) == set(range(count))


def test_rows_that_the_sample_missed_still_fill_a_cluster():
    table = np.zeros((100_000, 1))
    table[-1] = 1
    assert sorted(np.bincount(GranularSOM(2).fit_predict(table))) == [1, 99_999]


@pytest.mark.parametrize(
    "table", [X[:2], np.ones((9, 2)), np.tile([[0.1, 0.7], [0.3, 0.9]], (7, 1))]
)
def test_fewer_distinct_rows_than_clusters_are_refused(table):
    with pytest.raises(ValueError, match="n_clusters is 3"):
        GranularSOM(3).fit(table)


def test_units_do_not_matter():
    plain, scaled = GranularSOM().fit(X), GranularSOM().fit(1000 * X + 1e9)
    assert adjusted_rand_score(plain.labels_, scaled.labels_) == 1
    assert_allclose(plain.certainty_, scaled.certainty_, atol=1e-6)
    assert_allclose(plain.dependency_[plain.labels_], scaled.dependency_[scaled.labels_], atol=1e-6)


def test_certainty_falls_from_a_center_to_a_border():
    som = GranularSOM(2).fit([[-1.0], [1], [9], [11]])
    assert_allclose(som.certainty([[0], [2], [5]]), [1, 0.75, 0])
    assert_array_equal(GranularSOM(1).fit(X).certainty_, 0)


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "correlation"])
def test_a_row_of_the_fit_is_left_out_of_its_own_center(metric):
    table = X[:30]
    som = GranularSOM(metric=metric).fit(table)
    rows = normalized(metric, table)
    for row, cluster in enumerate(som.labels_):
        centers = som.cluster_centers_.copy()
        centers[cluster] = rows[(som.labels_ == cluster) & (np.arange(30) != row)].mean(axis=0)
        distances = cdist(rows[[row]], centers, metric)[0]
        expected = 1 - distances[cluster] / np.delete(distances, cluster).min()
        assert som.certainty_[row] == pytest.approx(expected)
    assert_array_equal(som.certainty(table[5:9]), som.certainty_[5:9])


def test_clusters_of_noise_are_not_certain():
    noise = np.random.default_rng(0).normal(size=(30, 2000))
    assert GranularSOM(6).fit(noise).certainty_.mean() < 0.02


def test_an_extreme_value_takes_no_cluster():
    table = X.copy()
    table[3, 2] = 3.4e38
    with pytest.warns(UserWarning, match=r"X\[3, 2\]"):
        labels = GranularSOM(4).fit_predict(table)
    assert adjusted_rand_score(y[4:], labels[4:]) == 1


@pytest.mark.parametrize("metric", ["euclidean", "correlation"])
def test_an_assignment_holds_the_two_nearest_centers(metric):
    som = GranularSOM(metric=metric).fit(X)
    found, distances = (
        som.assign(X * 1.01 + 0.1),
        cdist(X * 1.01 + 0.1, som.cluster_centers_, metric),
    )
    assert_array_equal([found.clusters, found.runners_up], distances.argsort().T[:2])
    own, other = np.sort(distances).T[:2]
    assert_allclose([found.distances, found.certainty], [own, 1 - own / other], atol=1e-12)


def test_counts_are_compared_alike_in_any_container():
    features = pd.DataFrame(index=list("abcdefghij"))
    table = Table(sparse.csr_array(X), pd.DataFrame(index=range(len(X))), features)
    expected, found = (compare_counts(GranularSOM(), same, [3], resamples=2) for same in (X, table))
    pd.testing.assert_frame_equal(found.table, expected.table)
    assert found.models[3].feature_names_in_.tolist() == table.features
    assert internal_indices(found.models[3], table) == internal_indices(expected.models[3], X)


def test_markers_are_found_raised_or_lowered():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(90, 200))).add_prefix("g")
    table.loc[:29, "g7"] += 20
    table.loc[60:, "g9"] -= 20
    som = GranularSOM(3).fit(table)
    markers = som.markers(1).loc[som.labels_[[0, -1]]]
    assert markers["feature"].tolist() == ["g7", "g9"]
    assert_allclose(markers["shift"], [20, -20], atol=1)


def test_the_true_count_is_found():
    comparison = compare_counts(GranularSOM(), X, range(2, 7), resamples=5)
    assert comparison.best == 4
    assert comparison.table.loc[4, "stability"] == 1 > comparison.table.loc[6, "stability"]
    assert comparison.table["beta"].is_monotonic_increasing


@pytest.mark.parametrize("name", sorted(set(GranularSOM().get_params()) - {"random_state"}))
def test_a_bad_option_is_named(name):
    with pytest.raises(ValueError, match=name):
        GranularSOM(**{name: "many"}).fit(X)


@parametrize_with_checks([GranularSOM()])
def test_scikit_learn_protocol(estimator, check):
    check(estimator)
