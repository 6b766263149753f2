"""What a fitted map offers."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist
from sklearn.cluster import AgglomerativeClustering
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

from reference import som as reference
from somics import BatchSOM
from somics.data import Blocks

lattices = st.tuples(
    st.tuples(st.integers(1, 7), st.integers(1, 7)), st.booleans(), st.booleans()
).filter(lambda lattice: not (lattice[0][0] % 2 and lattice[1] and lattice[2]))


def options_for(lattice):
    _, hexagonal, toroidal = lattice
    return {"topology": "hexagonal" if hexagonal else "rectangular", "toroidal": toroidal}


def share_an_edge(lattice):
    return np.isclose(reference.plane_distances(*lattice), 1)


@given(lattices, st.sampled_from(["euclidean", "cosine", "correlation"]), st.integers(0, 1000))
def test_the_measures_follow_their_definitions(lattice, metric, seed):
    random = np.random.default_rng(seed)
    weights, X = random.normal(size=(*lattice[0], 5)), random.normal(size=(80, 5))
    som = BatchSOM.from_weights(weights, metric=metric, **options_for(lattice))
    nodes = weights.reshape(-1, 5)

    distances = cdist(X, nodes, metric)
    np.testing.assert_array_equal(som.winners(X), distances.argmin(axis=1))
    assert som.quantization_error(X) == pytest.approx(distances.min(axis=1).mean(), rel=1e-12)
    assert som.score(X) == -som.quantization_error(X)

    best = distances.argsort(axis=1)[:, :2]
    torn = reference.steps(*lattice)[best[:, 0], best[:, -1]] > 1
    assert som.topographic_error(X) == torn.mean()

    found = som.assign(X)
    np.testing.assert_array_equal(found.winners, best[:, 0])
    np.testing.assert_array_equal(found.runners_up, best[:, 1] if len(nodes) > 1 else -1)
    np.testing.assert_array_equal(found.torn, torn)
    np.testing.assert_allclose(found.distances, distances.min(axis=1), atol=1e-12)

    adjacent = share_an_edge(lattice)
    expected = (cdist(nodes, nodes, metric) * adjacent).sum(1) / np.maximum(adjacent.sum(1), 1)
    np.testing.assert_allclose(som.u_matrix(), expected.reshape(lattice[0]), atol=1e-12)


def test_every_measure_uses_the_maps_metric():
    som = BatchSOM.from_weights([[[10, 0], [0.6, 0.8]]], metric="cosine")
    assert som.winners([[1, 0]]) == [0]
    assert som.quantization_error([[1, 0]]) == 0


def test_the_winner_is_row_times_columns_plus_column():
    weights = np.random.default_rng(0).normal(size=(2, 5, 3))
    assert BatchSOM.from_weights(weights).winners([weights[1, 2]]) == [7]


@pytest.mark.parametrize(
    ("metric", "row"),
    [("euclidean", np.nan), ("cosine", np.nan), ("cosine", 0.0), ("correlation", 0.1)],
)
def test_an_empty_or_directionless_row_is_unassigned_and_changes_nothing(metric, row):
    X, _ = make_blobs(600, 7, random_state=0)
    more = np.vstack([np.full((40, 7), row), X])
    plain, padded = (BatchSOM(metric=metric, n_clusters=3).fit(rows) for rows in (X, more))
    np.testing.assert_array_equal(padded.weights_, plain.weights_)
    np.testing.assert_array_equal(padded.labels_, [-1] * 40 + list(plain.labels_))
    assert padded.hits_.sum() == 600
    assert padded.quantization_error(more) == plain.quantization_error(X)
    assert padded.topographic_error(more) == plain.topographic_error(X)


@pytest.mark.parametrize(
    ("metric", "row", "expected"),
    [
        ("euclidean", [1.1, np.nan, 4, 8], [1.1, 2, 4, 8]),
        ("cosine", [10, np.nan, 40, 80], [10, 20, 40, 80]),
        ("correlation", [15, np.nan, 45, 85], [15, 25, 45, 85]),
    ],
)
def test_imputation_is_in_the_rows_own_units(metric, row, expected):
    som = BatchSOM.from_weights([[[9, 7, 3, 0], [1, 2, 4, 8]]], metric=metric)
    X = np.array([row, [np.nan] * 4, [1, 2, 3, 4]])
    np.testing.assert_allclose(som.impute(X), [expected, [np.nan] * 4, [1, 2, 3, 4]])
    assert np.isnan(X[0, 1])


@given(lattices, st.integers(1, 6), st.integers(0, 1000))
def test_clusters_are_connected_and_hold_rows(lattice, wanted, seed):
    X, _ = make_blobs(30, 3, random_state=seed)
    som = BatchSOM(lattice[0], epochs=3, **options_for(lattice)).fit(X)
    count = min(wanted, np.count_nonzero(som.hits_))
    som.set_params(n_clusters=count).fit(X)
    clusters = som.node_clusters_.ravel()
    assert sorted(set(som.labels_)) == list(range(count))
    assert (
        connected_components(share_an_edge(lattice) & (clusters[:, None] == clusters))[0] == count
    )


def test_clusters_of_equal_nodes_are_wards():
    weights = np.random.default_rng(0).normal(size=(6, 7, 3))
    ward = AgglomerativeClustering(5, connectivity=share_an_edge(((6, 7), False, False)))
    clusters = BatchSOM.from_weights(weights, n_clusters=5).node_clusters_.ravel()
    assert adjusted_rand_score(ward.fit_predict(weights.reshape(-1, 3)), clusters) == 1


def test_clusters_are_weighted_by_hits():
    nodes = np.array([[[0.0], [1.0], [2.5]]])
    som = BatchSOM(init=nodes, epochs=0, n_clusters=2)
    assert som.fit(nodes[0]).node_clusters_.tolist() == [[0, 0, 1]]
    assert som.fit(nodes[0].repeat([50, 50, 1], axis=0)).node_clusters_.tolist() == [[0, 1, 1]]


def test_three_blobs_as_three_and_as_five_clusters():
    X, blobs = make_blobs(600, 4, centers=3, random_state=1)
    assert adjusted_rand_score(blobs, BatchSOM(n_clusters=3).fit_predict(X)) == 1
    assert set(BatchSOM(n_clusters=5).fit_predict(X)) == set(range(5))


def test_assigning_reads_each_block_once_and_is_not_misled_by_the_training_winners():
    X, _ = make_blobs(2000, 40, random_state=0)
    som = BatchSOM(epochs=2, n_clusters=3).fit(X)
    other, reads = X[::-1].copy(), []
    parts = [lambda part=part: reads.append(1) or part for part in np.split(other, 2)]
    found = som.assign(Blocks(parts, X.shape, sizes=[1000, 1000]))
    assert len(reads) == 2
    np.testing.assert_array_equal(found.winners, som.winners_[::-1])
    np.testing.assert_array_equal(found.clusters, som.labels_[::-1])


@pytest.mark.parametrize("metric", ["euclidean", "correlation"])
@pytest.mark.parametrize("features", [5, 600])
def test_transform_is_the_distance_to_each_node(metric, features):
    X, _ = make_blobs(60, features, random_state=0)
    X[::3, 1] = np.nan
    som = BatchSOM((3, 4), metric=metric).fit(X)
    nodes = som.weights_.reshape(12, -1)
    squares = reference.squared_distances(reference.normalize(X, metric), nodes)
    expected = np.sqrt(squares) if metric == "euclidean" else squares / 2
    np.testing.assert_allclose(som.transform(X), expected, atol=1e-12)
    np.testing.assert_array_equal(som.transform(X).min(axis=1), som.match(X)[1])
    assert np.isnan(som.transform(np.full((1, features), np.nan))).all()
    assert som.set_output(transform="pandas").transform(X).columns[-1] == "batchsom11"
