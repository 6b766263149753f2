import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import zscore
from sklearn.base import clone
from sklearn.utils.estimator_checks import parametrize_with_checks

from somics.preprocessing import (
    Arcsinh,
    CenterFeatures,
    LibrarySize,
    Log2,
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
