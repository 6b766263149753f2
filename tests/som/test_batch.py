"""Training: the paper's rule and the Gaussian one against NumPy, and the promise of same bytes."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.datasets import load_iris, make_blobs
from sklearn.model_selection import GridSearchCV
from sklearn.utils.estimator_checks import parametrize_with_checks

from reference import som as reference
from somics import BatchSOM, OnlineSOM, _core
from somics.data import Ranges, as_blocks
from somics.som.compact import compacting_pays

METRICS = ["euclidean", "cosine", "correlation"]
LATTICES = [(False, False), (False, True), (True, False), (True, True)]


def table(rows=300, features=6, missing=0.0, seed=0):
    X, _ = make_blobs(rows, features, centers=5, cluster_std=2, random_state=seed)
    X[:, 2:][np.random.default_rng(seed).random((rows, features - 2)) < missing] = np.nan
    return X


def lattice_options(hexagonal, toroidal):
    return {"topology": "hexagonal" if hexagonal else "rectangular", "toroidal": toroidal}


@parametrize_with_checks([BatchSOM(epochs=5)])
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("features", [5, 70])
def test_the_start_is_the_papers(features):
    X = table(features=features)
    weights = BatchSOM(9, epochs=0).fit(X).weights_
    np.testing.assert_allclose(weights, reference.pca_start(X, 9), atol=1e-10)


@pytest.mark.parametrize("size", [(300, 6), (90, 200), (30, 600), (300, 1100), (300, 1200)])
@pytest.mark.parametrize("shape", [(4, 7), (7, 4)])
def test_a_full_shape_spans_five_deviations_with_the_long_side_first(size, shape):
    X = table(*size)
    _, singular, axes = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    weights = BatchSOM(shape, epochs=0).fit(X).weights_
    if shape[0] > shape[1]:
        weights = weights.transpose(1, 0, 2)
    np.testing.assert_allclose(weights.mean(axis=(0, 1)), X.mean(axis=0), atol=1e-9)
    spans = 7 * (weights[0, 1] - weights[0, 0]), 4 * (weights[1, 0] - weights[0, 0])
    expected = np.diag(5 * singular[:2] / np.sqrt(len(X) - 1))
    np.testing.assert_allclose(np.abs(spans @ axes[:2].T), expected, atol=1e-7)


@pytest.mark.parametrize("lattice", LATTICES)
@pytest.mark.parametrize("missing", [0, 0.2])
def test_the_square_rule_is_the_papers(instruction_set, lattice, missing):
    X = table(missing=missing)
    options = {"shape": (6, 9), "neighborhood": "square", **lattice_options(*lattice)}
    start = BatchSOM(epochs=0, **options).fit(X).weights_
    som = BatchSOM(epochs=8, radius=6, learning_rate=0.6, **options).fit(X)
    steps = reference.steps((6, 9), *lattice)
    weights, convergence = reference.train(
        X,
        start,
        [steps <= max(0, 6 - r) for r in range(1, 9)],
        [max(0.01, 0.6 * (1 - r / 8)) for r in range(1, 9)],
    )
    np.testing.assert_allclose(som.weights_, weights, atol=1e-11)
    np.testing.assert_allclose(som.convergence_, convergence, rtol=1e-12)


@pytest.mark.parametrize("lattice", LATTICES)
@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("size", [(300, 6, 0), (300, 40, 0.2), (40, 600, 0), (260, 1040, 0)])
def test_the_gaussian_rule(lattice, metric, size):
    X, shape = table(*size), (18, 12) if size[1] == 40 else (2, 5)
    options = {"shape": shape, "metric": metric, **lattice_options(*lattice)}
    start = BatchSOM(epochs=0, **options).fit(X).weights_
    som = BatchSOM(epochs=4, **options).fit(X)
    apart = reference.plane_distances(shape, *lattice)
    gaussians = [np.exp(-0.5 * (apart / s) ** 2) for s in np.geomspace(max(shape) / 4, 0.5, 4)]
    weights, convergence = reference.train(X, start, gaussians, [1] * 4, metric)
    np.testing.assert_allclose(som.weights_, weights, atol=1e-9)
    np.testing.assert_allclose(som.convergence_, convergence, rtol=1e-9)


def wide_with_gaps(rows, gaps):
    X = table(rows, 1300)
    if "values" in gaps:
        X[:, :90][np.random.default_rng(0).random((rows, 90)) < 0.3] = np.nan
        X[:, 7] = np.nan
    if "row" in gaps:
        X[5] = np.nan
    return X


@pytest.mark.parametrize("rows", [40, 260])
@pytest.mark.parametrize(
    ("gaps", "metric"), [("values", "euclidean"), ("values, row", "euclidean"), ("row", "cosine")]
)
def test_a_wide_table_with_gaps_gets_the_same_map_in_few_coordinates(
    monkeypatch, rows, gaps, metric
):
    X, random = wide_with_gaps(rows, gaps), np.random.default_rng(0)
    weights, order = random.integers(2, size=rows) | (np.arange(rows) > 2), random.permutation(rows)
    assert compacting_pays(Ranges(replace(as_blocks(X), metric=metric)))
    som, shuffled, direct = (BatchSOM((3, 4), epochs=8, metric=metric) for _ in range(3))
    som.fit(X, sample_weight=weights)
    shuffled.fit(sparse.csr_array(X[order]), sample_weight=weights[order])
    assert shuffled.weights_.tobytes() == som.weights_.tobytes()

    monkeypatch.setattr("somics.som.trainable.compacting_pays", lambda _: False)
    direct.fit(X, sample_weight=weights)
    np.testing.assert_allclose(som.weights_, direct.weights_, atol=1e-9)
    np.testing.assert_allclose(som.convergence_, direct.convergence_, rtol=1e-9)


def test_an_online_map_measures_rows_with_gaps_over_all_features_of_a_wide_table():
    X = wide_with_gaps(40, "values, row")
    som = OnlineSOM((3, 4), epochs=1, learning_rate=1e-12).fit(X)
    assert som.convergence_[0] == pytest.approx(np.nansum(som.match(X)[1] ** 2))


@given(
    seed=st.integers(0, 1000),
    size=st.sampled_from([(2500, 40), (700, 3), (30, 600), (150, 200), (270, 1100), (1030, 1030)]),
    missing=st.sampled_from([0, 0.1]),
    dtype=st.sampled_from([np.float32, np.float64]),
    options=st.fixed_dictionaries(
        {
            "metric": st.sampled_from(METRICS),
            "init": st.sampled_from(["pca", "random"]),
            "neighborhood": st.sampled_from(["gaussian", "square"]),
            "topology": st.sampled_from(["rectangular", "hexagonal"]),
        }
    ),
)
def test_same_bytes_for_any_row_order_threads_and_instruction_set(
    seed, size, missing, dtype, options
):
    X = table(*size, missing, seed).astype(dtype)
    first = BatchSOM(epochs=3, n_clusters=3, n_jobs=1, **options).fit(X)
    before = _core.instruction_set()
    for threads, name in zip((2, 7), _core.supported_instruction_sets() * 2, strict=False):
        order = np.random.default_rng(threads).permutation(len(X))
        _core.use_instruction_set(name)
        again = BatchSOM(epochs=3, n_clusters=3, n_jobs=threads, **options).fit(X[order])
        _core.use_instruction_set(before)
        assert again.weights_.tobytes() == first.weights_.tobytes()
        assert again.convergence_.tobytes() == first.convergence_.tobytes()
        np.testing.assert_array_equal(again.labels_, first.labels_[order])
    np.testing.assert_array_equal(first.labels_, first.predict(X))


def test_the_container_does_not_matter():
    X = table().astype(np.float32)
    weights = BatchSOM().fit(X).weights_
    for same in (X.astype(float), np.asfortranarray(X), pd.DataFrame(X), X.tolist()):
        assert BatchSOM().fit(same).weights_.tobytes() == weights.tobytes()


@pytest.mark.parametrize("neighborhood", ["gaussian", "square"])
@pytest.mark.parametrize("epochs", [1, 2, 5, 100])
def test_the_defaults_train_well_for_any_number_of_epochs(neighborhood, epochs):
    X = table(1000)

    def error(**options):
        som = BatchSOM(epochs=epochs, neighborhood=neighborhood, **options)
        return som.fit(X).quantization_error(X)

    rivals = [error(radius=r, learning_rate=a) for r in (1, 2, 4, 8) for a in (None, 0.5, 1)]
    assert error() < 1.1 * min(rivals)


def test_a_masked_value_is_missing():
    X = table(missing=0.2)
    masked = np.ma.masked_equal(np.nan_to_num(X, nan=999), 999)
    np.testing.assert_array_equal(BatchSOM().fit(masked).weights_, BatchSOM().fit(X).weights_)


def test_both_of_two_sorted_blobs_are_mapped():
    X = np.random.default_rng(0).normal(size=(1000, 3))
    X[500:] += 50
    distances = BatchSOM().fit(X).match(X)[1]
    assert distances[:500].mean() < 1
    assert distances[500:].mean() < 1


@pytest.mark.parametrize("stretch", [1, 2, 100])
def test_the_automatic_size(stretch):
    X = np.random.default_rng(0).normal(size=(10_000, 2)) * [stretch, 1]
    rows, columns, _ = BatchSOM(epochs=0).fit(X).weights_.shape
    assert rows * columns == pytest.approx(500, rel=0.05)
    assert columns / rows == pytest.approx(min(stretch, 4), rel=0.15)
    assert columns <= 4 * rows


@pytest.mark.parametrize(
    "X",
    [
        table(5),
        table(1),
        table(1, 600),
        table()[:, :1],
        np.column_stack([table(), np.full(300, 0.1), np.full(300, np.nan)]),
        np.full((20, 3), 0.1),
        np.full((20, 600), 0.1),
        np.full((260, 1040), 0.1),
        np.tile(table(260, 4), 260),
        table() * 1e130,
        table() * 1e-310,
    ],
)
@pytest.mark.parametrize("shape", [None, 3, (10, 10), (1, 1)])
@pytest.mark.parametrize("init", ["pca", "random"])
def test_degenerate_tables_fit(X, shape, init):
    som = BatchSOM(shape, epochs=3, init=init).fit(X)
    assert np.isfinite(som.weights_).all()
    np.testing.assert_array_equal(som.labels_, som.predict(X))
    assert 0 <= som.topographic_error(X) <= 1


@pytest.mark.parametrize("metric", ["cosine", "correlation"])
def test_opposite_rows_leave_no_node_without_a_direction(metric):
    som = BatchSOM((1, 3), metric=metric).fit([[1, -1, 0], [-1, 1, 0]])
    np.testing.assert_allclose(np.linalg.norm(som.weights_, axis=2), 1)


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"shape": (0, 3)}, "shape"),
        ({"shape": (2, 3, 4)}, "shape"),
        ({"shape": 2.5}, "shape"),
        ({"shape": "3x4"}, "shape"),
        ({"shape": (100_000, 100_000)}, "shape .* too large"),
        ({"shape": 10**9}, "shape .* too large"),
        ({"shape": (3, 4), "topology": "hexagonal", "toroidal": True}, "even number of rows"),
        ({"epochs": -1}, "epochs"),
        ({"n_clusters": 0}, "n_clusters"),
        ({"n_clusters": 5, "shape": (2, 2)}, "n_clusters"),
        ({"n_clusters": 301}, "n_clusters"),
        ({"topology": "round"}, "topology"),
        ({"toroidal": "yes"}, "toroidal"),
        ({"neighborhood": "bubble"}, "neighborhood"),
        ({"metric": "manhattan"}, "metric"),
        ({"init": "kmeans"}, "init"),
        ({"init": np.zeros((2, 2, 5))}, "init"),
        ({"init": np.zeros((2, 2, 6)), "shape": (2, 3)}, "init"),
        ({"init": np.full((2, 2, 6), np.nan)}, "init"),
        ({"init": np.zeros((2, 2, 6)), "metric": "cosine"}, "init .* no direction"),
        ({"radius": 0}, "radius"),
        ({"final_radius": np.nan}, "final_radius"),
        ({"learning_rate": 2}, "learning_rate"),
        ({"n_jobs": 0}, "n_jobs"),
    ],
)
def test_an_impossible_option_is_named(options, named):
    with pytest.raises(ValueError, match=named):
        BatchSOM(**options).fit(table())


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("value", [np.inf, -np.inf, 1e200])
def test_infinity_is_refused(metric, value):
    X = table()
    som = BatchSOM(epochs=1, metric=metric).fit(X)
    X[123, 5] = value
    for call in (som.predict, BatchSOM(metric=metric).fit):
        with pytest.raises(ValueError, match="infinity"):
            call(X)


def test_bad_tables_are_named():
    with pytest.raises(ValueError, match="0 sample"):
        BatchSOM().fit(np.empty((0, 3)))
    with pytest.raises(ValueError, match="no row of X has a value"):
        BatchSOM().fit(np.full((4, 3), np.nan))
    with pytest.raises(ValueError, match=r"2 features.* expecting 6"):
        BatchSOM().fit(table()).predict([[1, 2]])


def test_a_grid_search_prefers_the_larger_map():
    search = GridSearchCV(BatchSOM(), {"shape": [(1, 2), (5, 6)]}, cv=3).fit(load_iris().data)
    assert search.best_params_ == {"shape": (5, 6)}
