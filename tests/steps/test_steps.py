import tracemalloc

import dask.array as da
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.stats import zscore
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from somics import BatchSOM
from somics.data import as_table, blocks, validate_array
from somics.preprocessing import (
    Arcsinh,
    CenterFeatures,
    LibrarySize,
    Log2,
    MissingAbove,
    MostVariable,
    StandardizeFeatures,
    StandardizeRows,
)

STEPS = [
    Arcsinh(),
    CenterFeatures(),
    LibrarySize("rows"),
    LibrarySize("columns"),
    Log2(),
    MostVariable(),
    StandardizeFeatures(),
    StandardizeRows(),
]
X = np.array([[1.0, 3.0, np.nan], [2.0, 8.0, 6.0], [0.0, 1.0, 1.0]])


@parametrize_with_checks(STEPS)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        (Log2(), np.log2(np.maximum(X, 1))),
        (Log2(floor=0, offset=1), np.log2(X + 1)),
        (Arcsinh(5), np.arcsinh(X / 5)),
        (LibrarySize("rows"), X / [[4], [16], [2]] * 4),
        (LibrarySize("columns"), X / [3, 12, 7] * 7),
        (CenterFeatures(), X - [1, 4, 3.5]),
        (StandardizeFeatures(), zscore(X, axis=0, nan_policy="omit")),
        (StandardizeRows(), zscore(X, axis=1, nan_policy="omit")),
        (MostVariable(2), X[:, 1:]),
        (MissingAbove(6), np.where(X == 8, np.nan, X)),
    ],
    ids=repr,
)
def test_values(step, expected):
    assert_allclose(step.fit_transform(X), expected, atol=1e-12)


@pytest.mark.parametrize("step", STEPS, ids=repr)
@given(
    arrays(
        np.float64,
        array_shapes(min_dims=2, max_dims=2, max_side=20),
        elements=st.just(np.nan) | st.integers(-(10**3), 10**7).map(lambda n: n / 10),
    ),
    st.sampled_from([np.float64, np.float32]),
    st.randoms(),
)
def test_order_and_blocks_change_no_bit_and_no_number_goes_missing(step, X, dtype, random):
    X = X.astype(dtype)
    order = random.sample(range(len(X)), len(X))
    result = clone(step).fit_transform(X)
    shuffled = clone(step).fit(np.asfortranarray(X[order]))
    assert_array_equal(np.vstack([shuffled.transform(row[None]) for row in X]), result)
    assert_array_equal(np.isfinite(result), np.isfinite(X))


@pytest.mark.parametrize("step", [StandardizeFeatures(), StandardizeRows()], ids=repr)
def test_rounding_error_of_a_constant_is_not_blown_up(step):
    assert_allclose(step.fit_transform(np.full((7, 7), 0.1)), 0, atol=1e-12)


def test_most_variable_keeps_names():
    frame = pd.DataFrame(X, columns=["a", "b", "c"])
    assert MostVariable(1).set_output(transform="pandas").fit_transform(frame).columns == ["b"]


@pytest.mark.parametrize(
    ("step", "option"),
    [
        (Log2(0), "floor"),
        (Arcsinh(0), "cofactor"),
        (LibrarySize("x"), "samples"),
        (MostVariable(0), "k"),
    ],
)
def test_an_impossible_option_is_named(step, option):
    with pytest.raises(ValueError, match=f"^{option} must"):
        step.fit(X)


COUNTS = np.random.default_rng(0).gamma(0.5, 9, (300, 40)).astype(np.float32)
COUNTS[COUNTS < 5] = 0


@pytest.mark.parametrize("step", [*STEPS, Log2(0, 1), MostVariable(7), MissingAbove(30)], ids=repr)
def test_every_container_gives_the_same_bytes(step, tmp_path, monkeypatch):
    expected = clone(step).fit_transform(COUNTS)
    monkeypatch.setattr(blocks, "BLOCK_VALUES", 1000)
    np.save(tmp_path / "X.npy", COUNTS)
    on_disk, spread = np.load(tmp_path / "X.npy", mmap_mode="r"), da.from_array(COUNTS, (70, 9))
    for X in (on_disk, spread, sparse.csc_array(COUNTS), as_table(COUNTS)):
        result = clone(step).set_output(transform="pandas").fit_transform(X)
        assert not isinstance(result, np.ndarray | pd.DataFrame)
        assert validate_array(None, result).tobytes() == expected.tobytes()


def test_sparse_counts_stay_sparse():
    steps = make_pipeline(LibrarySize(), Log2(0, 1), MostVariable(5))
    assert sparse.issparse(steps.fit_transform(sparse.csr_array(COUNTS)))


def test_a_pipeline_streams_as_a_bare_map_does(tmp_path, monkeypatch):
    np.save(tmp_path / "X.npy", np.random.default_rng(0).random((100_000, 50), np.float32))
    X = np.load(tmp_path / "X.npy", mmap_mode="r")
    monkeypatch.setattr(blocks, "BLOCK_VALUES", 100_000)
    model = make_pipeline(Arcsinh(1), StandardizeFeatures(), BatchSOM((3, 3), epochs=1))
    tracemalloc.start()
    model.fit(X).predict(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 2
