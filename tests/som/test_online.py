from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import parametrize_with_checks

import somics
from reference import online as reference
from reference.draws import Draws
from somics import BatchSOM, OnlineSOM, _core
from somics._core.online import Schedule, online_pass
from somics.data.metric import normalized, rows_under
from somics.som.lattice import Lattice

X, y = make_blobs(600, 5, centers=3, random_state=0)


def check_a_pass(table, lattice, gaussian=True, metric="euclidean"):
    points = normalized(metric, table)
    start = np.random.default_rng(1).normal(np.nanmean(table), 1, (lattice.nodes, table.shape[1]))
    start = normalized(metric, start)
    schedule = Schedule(gaussian, 4 * len(table), (2.9, 0.45), (0.4, 0.01))
    arguments = rows_under(metric, table), start, lattice.for_kernels(), schedule, 2
    found, error = online_pass(*arguments, first_step=3, seed=7)

    nodes, expected_error = start.copy(), 0
    for step, row in enumerate(Draws(7, 3).shuffled(range(len(table))), 3):
        around = partial(reference.lattice_shares, lattice, gaussian, *schedule.at(step))
        if not np.isnan(points[row]).all():
            expected_error += reference.step(nodes, points[row], around, metric != "euclidean")
    assert_allclose(found, nodes, rtol=1e-13, atol=1e-10)
    assert error == pytest.approx(expected_error, rel=1e-5)


@given(
    shape=st.tuples(st.integers(1, 9), st.integers(1, 13)),
    flags=st.tuples(st.booleans(), st.booleans(), st.booleans()),
    features=st.integers(1, 20),
    gaps=st.sampled_from([0, 0.2]),
)
def test_a_pass_is_kohonens_algorithm(instruction_set, shape, flags, features, gaps):
    hexagonal, toroidal, gaussian = flags
    rows = shape[0] + shape[0] % 2 * (hexagonal and toroidal)
    random = np.random.default_rng(features)
    table = random.normal(size=(25, features))
    table[random.random(table.shape) < gaps] = np.nan
    check_a_pass(table, Lattice(rows, shape[1], hexagonal, toroidal), gaussian)


@pytest.mark.parametrize(
    ("metric", "offset", "gaps"),
    [("euclidean", 0, 0), ("euclidean", 1e8, 0), ("euclidean", 0, 3), ("cosine", 0, 0)],
)
def test_a_large_map_takes_the_same_steps_in_blocks(instruction_set, metric, offset, gaps):
    table = np.random.default_rng(0).normal(offset, 1, (150, 101))
    table[:gaps, 5] = np.nan
    check_a_pass(table, Lattice(14, 15, toroidal=bool(gaps)), metric=metric)


@pytest.mark.parametrize(("shape", "features"), [((3, 5), 13), ((15, 15), 99)])
@pytest.mark.parametrize("metric", ["euclidean", "correlation"])
def test_the_same_bytes_on_any_threads_and_instruction_set(
    instruction_set, shape, features, metric
):
    table = np.random.default_rng(0).normal(size=(300, features)).astype(np.float32)

    def fit(**options):
        return OnlineSOM(shape, epochs=2, metric=metric, **options).fit(table).weights_

    found = fit(n_jobs=2), fit(n_jobs=7)
    _core.use_instruction_set("baseline")
    assert_array_equal(found, [fit(n_jobs=1)] * 2)
    assert not np.array_equal(found[0], fit(random_state=1))


def test_the_schedule_counts_past_32_bits():
    schedule = Schedule(False, 4 * 10**9, (8, 1), (1, 0.01))
    assert schedule.at(3 * 10**9)[1] == pytest.approx(0.25, abs=0.005)
    assert schedule.at(10**9)[0] == pytest.approx(4, abs=0.05)
    som = OnlineSOM((3, 3), total_steps=4 * 10**9).partial_fit(X)
    som.steps_ = 5 * 10**9
    assert som.partial_fit(X).steps_ == 5 * 10**9 + len(X)


def test_the_gaussian_ends_at_its_final_radius_and_stays_there():
    schedule = Schedule(True, 1000, (5, 0.5), (0.5, 0.01))
    assert_allclose(
        [schedule.at(step) for step in (0, 999, 10**6)], [(5, 0.5), (0.5, 0.01), (0.5, 0.01)]
    )


@pytest.mark.parametrize("metric", ["euclidean", "correlation"])
@pytest.mark.parametrize("features", [5, 600])  # the wide table trains in the span of its rows
def test_it_fits_about_as_well_as_the_batch_map(metric, features):
    table = make_blobs(100, features, centers=8, random_state=0)[0]
    online, batch = (kind((4, 5), metric=metric).fit(table) for kind in (OnlineSOM, BatchSOM))
    margin = 1.25 if metric == "euclidean" else 1.25**2  # 1 - r is a squared distance
    assert online.quantization_error(table) < margin * batch.quantization_error(table)
    assert_array_equal(online.labels_, online.predict(table))


def test_rows_sorted_into_blobs_are_all_mapped():
    order = np.argsort(y)
    assert adjusted_rand_score(y[order], OnlineSOM(n_clusters=3).fit_predict(X[order])) == 1


def test_partial_fits_of_the_whole_table_are_the_epochs_of_a_fit(tmp_path):
    som = OnlineSOM((4, 6), epochs=3).partial_fit(X)
    somics.save(som, tmp_path / "som")
    som = somics.load(tmp_path / "som").partial_fit(X).partial_fit(X)
    whole = OnlineSOM((4, 6), epochs=3).fit(X)
    assert_array_equal(som.weights_, whole.weights_)
    assert_array_equal(som.convergence_, whole.convergence_)


def test_a_stream_keeps_its_clusters_through_pieces_of_one_row():
    som = OnlineSOM((5, 5), n_clusters=3, total_steps=600).partial_fit(X[:500])
    for row in X[500:]:
        som.partial_fit([row])
    assert som.hits_.sum() == som.steps_ == 600
    assert adjusted_rand_score(y, som.predict(X)) > 0.9


def test_given_weights_go_on_learning():
    som = OnlineSOM.from_weights(np.zeros((2, 2, 5)), epochs=1)
    assert som.quantization_error(X) > 1.5 * som.partial_fit(X).quantization_error(X)


@pytest.mark.parametrize("table", [X[:5], X[:1], X[:, :1], np.ones((9, 3))])
def test_degenerate_tables_give_finite_weights(table):
    assert np.isfinite(OnlineSOM((10, 10)).fit(table).weights_).all()


@pytest.mark.parametrize(
    "option", [{"radius": 0}, {"final_radius": 0}, {"learning_rate": 2}, {"total_steps": 0}]
)
def test_a_bad_option_is_named(option):
    with pytest.raises(ValueError, match=next(iter(option))):
        OnlineSOM(**option).fit(X)


# These two shuffle the weighted rows, and an online map depends on the order.
ORDERED = {
    f"check_sample_weight_equivalence_on_{kind}_data": "order" for kind in ("dense", "sparse")
}


@parametrize_with_checks([OnlineSOM()], expected_failed_checks=lambda _: ORDERED)
def test_scikit_learn_protocol(estimator, check):
    check(estimator)
