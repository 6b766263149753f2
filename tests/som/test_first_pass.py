"""The kernels of a fit's first pass, against plain NumPy and Python."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from reference.draws import MASK, Draws, mix_bits
from somics._core import stats

FEATURES = st.sampled_from([1, 7, 37, 1030])


def table(rows, features):
    """Few different magnitudes, of both signs, with both zeros and with gaps."""
    random = np.random.default_rng(rows)
    X = random.integers(12, size=(rows, features)) * random.choice([-1.0, 1.0], (rows, features))
    X[random.random(X.shape) < 0.1] = np.nan
    return X


@given(rows=st.integers(1, 300), features=FEATURES, ranks=st.integers(1, 9))
def test_the_extent_has_the_largest_different_magnitudes(instruction_set, rows, features, ranks):
    X = table(rows, features)
    low, high, largest, _, _ = stats.extent(stats.Rows(X), ranks, 2)
    assert_array_equal(low, np.nanmin(X, axis=0, initial=np.inf))
    assert_array_equal(high, np.nanmax(X, axis=0, initial=-np.inf))
    for found, column in zip(largest.T, np.nan_to_num(np.abs(X.T)), strict=True):
        assert found.tolist() == (sorted(set(column), reverse=True) + [0] * ranks)[:ranks]


@given(rows=st.integers(1, 40), features=FEATURES, seed=st.integers(0, 9))
def test_a_hash_is_that_of_the_rows_values(instruction_set, rows, features, seed):
    X, draws = table(rows, features), Draws(seed)
    keys = np.array([draws.below(2**64) for _ in range(features)], np.uint64)
    words = (np.nan_to_num(X, nan=np.finfo(float).max) + 0.0).view(np.uint64) ^ keys
    products = words.astype(object) * 0x9E3779B97F4A7C15
    totals = ((products & MASK) ^ (products >> 64)).sum(axis=1) & MASK
    assert stats.row_hashes(stats.Rows(X), seed, 2).tolist() == [mix_bits(t) for t in totals]
