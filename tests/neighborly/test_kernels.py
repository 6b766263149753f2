import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from reference import neighborly as reference
from reference.draws import Draws
from somics import _core

FIRING = ["every", "differing", "mean"]


def labelled_rows(seed, rows, attributes, *, whole=False):
    random = np.random.default_rng(seed)
    y = np.arange(rows, dtype=np.int32) % 3
    X = random.normal(size=(rows, attributes)) + 0.7 * y[:, None]
    X[:, 1:][random.random((rows, attributes - 1)) < 0.1] = np.nan
    return (X.round() if whole else X).astype(np.float32), y


def train(X, y, reach, firing="mean", memory="recent", rate=0.3, min_dilution=0.7, subset=None):
    subsets = [subset or list(range(X.shape[1]))]
    growth = reach, FIRING.index(firing), memory == "past", 3, rate, 1
    return _core.neighborly.train(X, y, 3, subsets, *growth, min_dilution, 2, False, False, 5, 1)[0]


def match(X, weights, classes, reach, by_degree, class_count=3):
    """Poll one network of pure regions. Return the nearest regions, their gaps and the verdicts."""
    counts = (classes[:, None] == np.arange(class_count)).astype(np.int32)
    network = np.arange(X.shape[1]), weights, classes, counts
    votes, verdicts, nearest, gaps = _core.neighborly.poll(X, [network], reach, by_degree, 2)
    answered = np.isfinite(gaps).any(axis=1)
    assert_array_equal(votes, np.eye(class_count)[gaps.argmin(axis=1)] * answered[:, None])
    return nearest, gaps, np.where(verdicts.any(axis=1), verdicts.argmax(axis=1), -1)


def assert_follows_the_paper(X, y, reach, firing, memory, rate=0.3, min_dilution=0.7):
    network = train(X, y, reach, firing, memory, rate, min_dilution)
    grown = reference.grow(X, y, np.float32(reach), firing, memory, 3, rate, 1, Draws(5))
    nodes = reference.adjust(grown, y, min_dilution, 2)
    assert len(network["classes"]) == len(nodes)
    for node in nodes:
        region = network["region_of_row"][node.region[0]]
        assert_array_equal(np.flatnonzero(network["region_of_row"] == region), sorted(node.region))
        assert_array_equal(network["weights"][region], node.weights)
        assert_array_equal(network["counts"][region], np.bincount(y[node.region], minlength=3))
        assert network["classes"][region] == node.decision


@pytest.mark.parametrize(
    ("firing", "memory", "reach"),
    [("every", "recent", 1.8), ("differing", "past", 0.95), ("mean", "recent", 0.65)],
)
def test_growth_follows_the_paper(instruction_set, firing, memory, reach):
    assert_follows_the_paper(*labelled_rows(0, 110, 11), reach, firing, memory)


def test_growth_without_missing_values_follows_the_paper(instruction_set):
    X, y = labelled_rows(0, 80, 5)
    assert_follows_the_paper(np.nan_to_num(X), y, 0.6, "mean", "recent")


@given(
    seed=st.integers(0, 99),
    reach=st.sampled_from([0, 0.5, 1, 1.5]),
    firing=st.sampled_from(FIRING),
    memory=st.sampled_from(["recent", "past"]),
    rate=st.sampled_from([0.5, 1]),
    min_dilution=st.sampled_from([0, 0.5, 1]),
)
def test_ties_and_merges_follow_the_paper(seed, reach, firing, memory, rate, min_dilution):
    X, y = labelled_rows(seed, 40, 2, whole=True)
    assert_follows_the_paper(X, y, reach, firing, memory, rate, min_dilution)


def test_the_memories_give_table_15_1():
    """The tests above tie the kernel to this reference under either memory."""
    epochs = [([5, 2, 9, 6], [8, 1, 4]), ([5, 1, 9, 6, 4], [8, 2])]
    nodes = [reference.Node(None, 0), reference.Node(None, 0)]
    for regions in epochs:
        for node, rows in zip(nodes, regions, strict=True):
            node.region = []
            for row in rows:
                node.add(row)
    assert [node.cardinality("recent") for node in nodes] == [5, 2]
    assert [node.cardinality("past") for node in nodes] == [6, 4]


@pytest.mark.parametrize("attributes", [1, 3, 20])
@pytest.mark.parametrize("gap", [np.nan, 0])
def test_matching_follows_the_paper(instruction_set, attributes, gap):
    weights, classes = labelled_rows(1, 37, attributes)
    weights[np.isnan(weights)] = gap
    X = 2 * labelled_rows(2, 150, attributes)[0]
    X[0], X[64:] = np.nan, np.nan_to_num(X[64:])
    nearest, gaps, verdicts = match(X, weights, classes, 0.5, False)
    assert verdicts.tolist() == [reference.verdict(weights, classes, x, 0.5) for x in X]
    assert_array_equal(nearest[0], -1)
    for row in range(1, len(X)):
        own = np.where(classes == [[0], [1], [2]], reference.mean_gaps(weights, X[row]), np.inf)
        assert_array_equal(nearest[row], own.argmin(axis=1))
        assert_array_equal(gaps[row], own.min(axis=1))


def test_matching_by_degree_breaks_its_ties_by_the_gap(instruction_set):
    weights, classes = labelled_rows(1, 150, 4)
    X = labelled_rows(2, 60, 4)[0]
    nearest, gaps, verdicts = match(X, weights, classes, 0.4, True)
    for row, x in enumerate(X):
        degrees = (np.abs(weights - x) <= 0.4).sum(axis=1)
        fired = degrees == degrees.max()
        votes = np.bincount(classes[fired], minlength=3)
        own = np.where(fired & (votes[classes] == votes.max()), reference.mean_gaps(weights, x), 99)
        assert nearest[row, gaps[row].argmin()] == own.argmin()
        assert verdicts[row] == reference.verdict(weights, classes, x, 0.4)


@given(seed=st.integers(0, 999), whole=st.booleans())
def test_reduction_is_greedy_on_the_conditional_entropy(seed, whole):
    X, y = labelled_rows(seed, 50, 6, whole=whole)
    found = _core.neighborly.reduce(X.astype(float), y, 3, 1, 1, 99, 50, 6, 0, 1)
    assert found == [reference.reduce(X, y)]


def test_kernels_refuse_indices_out_of_range():
    X, y = labelled_rows(0, 9, 2)
    with pytest.raises(ValueError, match="attribute"):
        train(X, y, 1, subset=[2])
    with pytest.raises(ValueError, match="class"):
        match(X, X, y, 1, False, class_count=2)
    with pytest.raises(ValueError, match="widths"):
        match(X[:, :1].copy(), X, y, 1, False)
    with pytest.raises(ValueError, match="region"):
        _core.neighborly.ranges(X.astype(float), y, 2)
