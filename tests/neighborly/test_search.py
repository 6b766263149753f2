import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_array_equal

from reference.neighborly import neighbors
from somics.neighborly import neighbors_within


def test_figure_15_1_neighbours_of_one_object_need_not_be_neighbours():
    found = neighbors_within([[0, 0], [1, 1], [-1, 0.5]], 1).toarray()
    assert found.tolist() == [[True, True, True], [True, True, False], [True, False, True]]


@pytest.mark.parametrize(
    ("rows", "attributes", "radius"),
    [(1, 1, 0), (16, 2, 1), (17, 3, 1), (257, 40, 3), (600, 7, 1), (4200, 2, 0.1)],
)
def test_search_equals_the_definition(instruction_set, rows, attributes, radius):
    random = np.random.default_rng(rows)
    X = random.normal(size=(rows, attributes)).round(1)  # many gaps round to about the radius
    X[random.random(X.shape) < 0.01] = np.nan
    radii = radius * random.choice([1, 1.5], attributes)
    found = neighbors_within(X, radii)
    assert found.has_canonical_format
    assert_array_equal(found[:100].toarray(), neighbors(X, X[:100], radii))
    queries = X[::-1][:50] + 0.1
    assert_array_equal(neighbors_within(X, radii, queries).toarray(), neighbors(X, queries, radii))


@given(
    X=arrays(float, (40, 2), elements=st.floats(-1e300, 1e300) | st.just(np.nan)),
    radius=st.floats(0, 1e300),
)
def test_search_is_exact_at_any_magnitude(X, radius):
    assert_array_equal(neighbors_within(X, radius).toarray(), neighbors(X, X, radius))


def test_gaps_below_float32_precision_count():
    X = np.array([[0], [0], [0], [1e9], [1e9 + 1], [1e9 + 0.75]])
    assert neighbors_within(X, 0.25)[[5]].indices.tolist() == [4, 5]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"radius": -1}, "radius"),
        ({"radius": np.nan}, "radius"),
        ({"radius": [1, 2, 3]}, "each of the 2 attributes"),
        ({"radius": 1, "queries": np.zeros((1, 3))}, "3 attributes"),
        ({"radius": 1, "queries": pd.DataFrame({"b": [0], "a": [0]})}, "same order"),
        ({"radius": 1, "queries": [[np.inf, 0]]}, "infinity"),
        ({"radius": 1, "max_pairs": 9999}, "max_pairs"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        neighbors_within(pd.DataFrame(np.zeros((100, 2)), columns=["a", "b"]), **options)
