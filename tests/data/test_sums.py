import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from somics import _core
from somics.data import Blocks, Ranges, as_blocks, column_moments, distinct_rows
from somics.data.sums import EXACT_SUM_UNIT


def shuffled_blocks(X, pieces):
    parts = np.array_split(np.random.default_rng(pieces).permutation(X), pieces)
    return Blocks(parts, X.shape)


@given(
    seed=st.integers(0, 1000),
    features=st.sampled_from([1, 7, 8, 37]),
    scale=st.sampled_from([1e-100, 1, 1e100]),
    missing=st.sampled_from([0, 0.3]),
)
def test_moments_and_covariance(instruction_set, seed, features, scale, missing):
    random = np.random.default_rng(seed)
    X = (random.lognormal(size=(200, features)) + 1000) * scale
    X[:, 1:][random.random((200, features - 1)) < missing] = np.nan
    count, mean, variance = column_moments(X)
    np.testing.assert_array_equal(count, np.isfinite(X).sum(axis=0))
    np.testing.assert_allclose(mean, np.nanmean(X, axis=0), rtol=1e-14)
    np.testing.assert_allclose(variance, np.nanvar(X, axis=0), rtol=1e-11)

    covariance = Ranges(as_blocks(X)).covariance()
    filled = np.nan_to_num(X - mean)
    np.testing.assert_allclose(covariance, filled.T @ filled / 199, atol=1e-11 * scale**2)

    pieces = shuffled_blocks(X, 7)
    np.testing.assert_array_equal(column_moments(pieces), (count, mean, variance))
    np.testing.assert_array_equal(Ranges(pieces).covariance(), covariance)


def test_a_constant_column_is_exact_and_an_empty_one_is_nan():
    moments = column_moments([[0.1, np.nan]] * 3)
    np.testing.assert_array_equal(moments, [[3, 0], [0.1, np.nan], [0, np.nan]])


def test_sums_of_extreme_values_do_not_overflow():
    X = np.ones((2**16 - 1, 1)) - 2**-40
    X[0] = -1
    _, mean, variance = column_moments(X)
    assert mean == pytest.approx(X.mean(), rel=1e-13)
    assert variance == pytest.approx(X.var(), rel=1e-7)


@given(st.lists(st.floats(0, 1e300)))
def test_the_exact_sum_is_correctly_rounded(values):
    total = _core.stats.exact_sum(np.array([*values, np.nan]))
    assert total / EXACT_SUM_UNIT == math.fsum(values)


def test_a_sample_is_of_different_rows_and_ignores_their_places():
    X = np.vstack([np.arange(60.0).reshape(30, 2), np.zeros((5000, 2)), np.full((9, 2), np.nan)])
    sample = distinct_rows(as_blocks(X), 20)
    assert len(np.unique(sample, axis=0)) == 20
    np.testing.assert_array_equal(distinct_rows(shuffled_blocks(X, 11), 20), sample)
    assert len(distinct_rows(as_blocks(X), 100)) == 31
    assert not np.array_equal(distinct_rows(as_blocks(X), 20, seed=1), sample)


@pytest.mark.parametrize("size", [5, 300])
@pytest.mark.parametrize("leading", [(5, 3), (4, 4), (1, 0)])
def test_leading_eigenpairs(size, leading):
    random = np.random.default_rng(0)
    basis = np.linalg.qr(random.normal(size=(size, size)))[0]
    matrix = basis * [*leading, *random.uniform(0, 0.99 * leading[1], size - 2)] @ basis.T
    values, vectors = _core.stats.leading_eigenpairs(matrix, 2)
    np.testing.assert_allclose(values, leading, atol=1e-12)
    np.testing.assert_allclose(vectors @ matrix, values[:, None] * vectors, atol=1e-12)
    np.testing.assert_allclose(vectors @ vectors.T, np.eye(2), atol=1e-12)


def test_a_sample_is_full_though_most_rows_repeat():
    X = np.r_[np.zeros(5000), np.arange(1, 60)][:, None]
    sample = distinct_rows(shuffled_blocks(X, 500), 50)
    np.testing.assert_array_equal(sample, distinct_rows(as_blocks(np.unique(X)[:, None]), 50))
    assert len(sample) == 50
