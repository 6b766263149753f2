"""The pruned float32 search must give what a float64 brute force gives."""

import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reference import som as reference
from somics import BatchSOM, _core


def low_rank(random, rows, features, rank=4, noise=0.05):
    latent = 3 * random.normal(size=(8, rank))[random.integers(8, size=rows)]
    latent += random.normal(size=(rows, rank))
    return latent @ random.normal(size=(rank, features)) + noise * random.normal(
        size=(rows, features)
    )


def assert_brute_force(X, nodes, hints=None, exact_ties=False):
    """Check the best and the second-best node. Another order of sums may change the last bits."""
    expected = reference.squared_distances(X, nodes)
    assigned = np.flatnonzero(~np.isnan(expected[:, 0]))
    excluded = None
    for _ in range(min(2, len(nodes))):
        winners, squares = _core.som.find_winners(
            _core.stats.Rows(X), nodes, 2, hints=hints, excluded=excluded
        )
        np.testing.assert_array_equal(np.flatnonzero(winners >= 0), assigned)
        least = expected[assigned].min(axis=1)
        np.testing.assert_allclose(expected[assigned, winners[assigned]], least, rtol=1e-13)
        np.testing.assert_allclose(squares[assigned], least, rtol=1e-13)
        if exact_ties:
            np.testing.assert_array_equal(winners[assigned], expected[assigned].argmin(axis=1))
        expected[assigned, winners[assigned]] = np.inf
        excluded = winners


@given(
    seed=st.integers(0, 2**32),
    rows=st.sampled_from([1, 7, 33, 600]),
    count=st.sampled_from([1, 5, 65, 230]),
    features=st.sampled_from([1, 3, 16, 17, 70]),
    scale=st.sampled_from([1e-130, 1e-20, 1.0, 1e20, 1e120]),
    offset=st.sampled_from([0, 1e6]),
    missing=st.sampled_from([0, 0.05, 0.7]),
    hinted=st.sampled_from(["no", "well", "badly"]),
    outliers=st.booleans(),
)
def test_equals_brute_force(
    instruction_set, seed, rows, count, features, scale, offset, missing, hinted, outliers
):
    random = np.random.default_rng(seed)
    points = low_rank(random, rows + count, features)
    if outliers:
        points[[0, -1]] *= [[1e12], [1e4]]
    X, nodes = np.split((points + offset) * scale, [rows])
    X[random.random(X.shape) < missing] = np.nan
    hints = {
        "no": None,
        "well": reference.winners(X, nodes).astype(np.int32),
        "badly": random.integers(-1, count, rows, dtype=np.int32),
    }[hinted]
    assert_brute_force(X, nodes, hints)


@given(seed=st.integers(0, 2**32), features=st.sampled_from([2, 30]), missing=st.booleans())
def test_ties_and_duplicates_go_to_the_lowest_node(instruction_set, seed, features, missing):
    random = np.random.default_rng(seed)
    points = random.integers(-2, 3, (730, 3)) @ random.integers(-1, 2, (3, features))
    X, nodes = np.split(points.astype(float), [520])
    X[random.random(X.shape) < 0.1 * missing] = np.nan
    assert_brute_force(X, nodes, exact_ties=True)


@pytest.mark.parametrize("features", [8, 40, 136])
@pytest.mark.parametrize("missing", [0, 0.05])
def test_nodes_closer_than_float32_can_tell(instruction_set, features, missing):
    random = np.random.default_rng(1)
    X, centers = np.split(low_rank(random, 2050, features, noise=0.001), [2000])
    nodes = centers.repeat(5, axis=0) + 1e-7 * random.normal(size=(250, features))
    X[random.random(X.shape) < missing] = np.nan
    assert_brute_force(X, nodes, reference.winners(X, nodes).astype(np.int32), exact_ties=True)


@pytest.mark.parametrize("features", [11, 16, 100])
@pytest.mark.parametrize("apart", [1e-6, 1e-4, 1e-2])
def test_a_few_nodes_closer_than_int16_can_tell(instruction_set, features, apart):
    random = np.random.default_rng(5)
    X, nodes = np.split(random.normal(size=(3064, features)), [3000])
    nodes[:8] = nodes[8:16] + apart * random.normal(size=(8, features))
    X[::7] *= 1e-3
    assert_brute_force(X, nodes, exact_ties=True)


@pytest.mark.parametrize("offset", [0, 1e6])
@pytest.mark.parametrize("noise", [0.1, 30])
def test_winners_of_a_trained_map_on_float32_data(instruction_set, offset, noise):
    X = (low_rank(np.random.default_rng(2), 3000, 70, noise=noise) + offset).astype(np.float32)
    som = BatchSOM((15, 16), epochs=4).fit(X)
    expected = reference.winners(X, som.weights_.reshape(240, 70))
    np.testing.assert_array_equal(som.labels_, expected)
    np.testing.assert_array_equal(som.winners(X), expected)


@pytest.mark.parametrize("features", [4608, 5300])
def test_long_rows_and_few_nodes_are_measured_in_slices(instruction_set, features):
    random = np.random.default_rng(4)
    X, nodes = np.split(low_rank(random, 25, features), [21])
    X[random.random(X.shape) < 0.1] = np.nan
    assert_brute_force(X, nodes)
    # More nodes take the other path, to the same bits.
    rows, more = _core.stats.Rows(X), np.vstack([nodes, nodes + 1e3])
    np.testing.assert_array_equal(*(_core.som.find_winners(rows, w, 2) for w in (nodes, more)))


def test_a_long_table_is_searched_in_slabs():
    X = low_rank(np.random.default_rng(3), 70_001, 3)
    som = BatchSOM((7, 8), epochs=2, n_jobs=2).fit(X)
    np.testing.assert_array_equal(som.labels_, reference.winners(X, som.weights_.reshape(56, 3)))


def test_no_cancellation_far_from_the_origin():
    som = BatchSOM.from_weights([[[1e9], [1e9 + 1]]])
    for rows in (1, 100):
        winners, distances = som.match([[1e9 + 0.75]] * rows)
        assert set(winners) == {1}
        assert set(distances) == {0.25}


def test_a_missing_value_is_left_out():
    winners, distances = BatchSOM.from_weights([[[0, 0], [5, 5]]]).match([[np.nan, 4]])
    assert winners == [1]
    assert distances == [np.sqrt(2)]


def run_with(instruction_set):
    code = "from somics import _core; print(_core.instruction_set())"
    environment = {**os.environ, "SOMICS_SIMD": instruction_set}
    return subprocess.run(
        [sys.executable, "-c", code], env=environment, capture_output=True, text=True
    )


def test_the_environment_chooses_the_instruction_set():
    for name in _core.supported_instruction_sets():
        assert run_with(name).stdout.strip() == name
    assert "SOMICS_SIMD is 'mmx'" in run_with("mmx").stderr
