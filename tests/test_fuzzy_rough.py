import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.utils.estimator_checks import parametrize_with_checks

from reference import fuzzy_rough as reference
from somics.fuzzy_rough import DependencySelector, approximations, granules

RELATIONS = pytest.mark.parametrize("relation", ["order", "triangular"])


@st.composite
def tables(draw):
    """Tables with ties, outliers, gaps, and constant and empty features."""
    random = np.random.default_rng(draw(st.integers(0, 10**6)))
    X = random.normal(size=(draw(st.integers(1, 90)), draw(st.integers(1, 19))))
    X = np.exp(5 * X) if draw(st.booleans()) else X.round(draw(st.sampled_from([-2, 0, 8])))
    X[random.random(X.shape) < draw(st.sampled_from([0, 0.1, 0.9]))] = np.nan
    return X, random


@RELATIONS
@pytest.mark.parametrize("pairwise", [False, True])
@given(tables())
def test_approximations_equal_their_definition(relation, pairwise, table):
    X, random = table
    membership = random.random(len(X)) * (random.random(len(X)) < 0.7)
    expected = reference.approximations(X, membership, relation)
    assert_allclose(
        approximations(X, membership, relation, pairwise=pairwise), expected, atol=1e-12
    )


@RELATIONS
@pytest.mark.parametrize("connectives", reference.CONNECTIVES)
def test_all_pairs_serve_each_connective(instruction_set, relation, connectives):
    random = np.random.default_rng(0)
    X, membership = random.normal(size=(1039, 1)), random.random(1039)  # more than one block
    found = approximations(X, membership, relation, connectives=connectives, pairwise=True)
    expected = reference.approximations(X, membership, relation, connectives)
    assert_allclose(found, expected, atol=1e-12)


@RELATIONS
@given(table=tables(), count=st.integers(1, 4))
def test_granules_equal_their_definition(instruction_set, relation, table, count):
    X, random = table
    labels = random.integers(count, size=len(X))
    found = granules(X, labels, relation)[1:]
    for ours, expected in zip(found, reference.granules(X, labels, relation), strict=True):
        assert_allclose(ours, expected, atol=1e-9)


@RELATIONS
def test_neither_units_nor_threads_matter(relation):
    X, labels = np.random.default_rng(0).normal(size=(30, 1100)), np.arange(30) % 3
    first, threaded = (granules(X, labels, relation, n_jobs=threads) for threads in (1, 7))
    for a, b, c in zip(first, threaded, granules(1000 * X + 5, labels, relation), strict=True):
        assert_array_equal(a, b)
        assert_allclose(a, c, atol=1e-12)


@pytest.mark.parametrize("membership", [[0, 1], [0, 1, 2], [0, 1, np.nan], [[0, 1, 1]]])
def test_a_membership_that_is_none_is_refused(membership):
    with pytest.raises(ValueError, match="membership"):
        approximations(np.eye(3), membership)


@pytest.mark.parametrize("labels", [["a", "b"], ["a", None, "b"]])
def test_each_row_needs_a_class(labels):
    with pytest.raises(ValueError, match="labels"):
        granules(np.eye(3), labels)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_planted_marker_ranks_first(sign):
    X, y = np.random.default_rng(0).normal(size=(60, 1000)), np.arange(60) % 3
    X[:, 417] += sign * 8 * (y == 1)
    X[::7, ::3] = np.nan
    selector = DependencySelector(k=1).fit(pd.DataFrame(X).add_prefix("g"), y.astype(str))
    assert selector.get_feature_names_out().tolist() == ["g417"]


def test_without_labels_the_markers_of_the_clusters_are_selected():
    X = np.random.default_rng(0).normal(size=(60, 300))
    X[:30, :10] += 6
    assert DependencySelector(k=10).fit(X).get_support(indices=True).tolist() == list(range(10))


@parametrize_with_checks([DependencySelector(k=2)])
def test_scikit_learn_protocol(estimator, check):
    check(estimator)
