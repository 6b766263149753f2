import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import cross_val_predict

from somics.evaluation import (
    BalancedLeaveOneOut,
    BalancedSubsampling,
    GroupedFolds,
    make_splitter,
    related_rows,
)


@pytest.mark.parametrize("splitter", [BalancedSubsampling(), BalancedLeaveOneOut()])
@given(y=st.lists(st.sampled_from("abc"), min_size=10, max_size=30).map(np.array))
def test_training_sets_are_the_largest_balanced_ones(splitter, y):
    splits = list(splitter.split(y, y))
    assert len(splits) == splitter.get_n_splits(y)
    assert sorted(np.concatenate([test for _, test in splits])) == list(range(len(y)))
    for train, test in splits:
        assert len({*train, *test}) == len(train) + len(test)
        available = np.unique(np.delete(y, test), return_counts=True)[1]
        assert np.unique(y[train], return_counts=True)[1].tolist() == [min(available)] * len(
            available
        )


def test_scikit_learn_takes_them():
    y = np.repeat([0, 1], [40, 10])
    cv = BalancedSubsampling()
    assert (cross_val_predict(DummyClassifier(), y, y, cv=cv, method="predict_proba") == 0.5).all()


def test_the_seed_decides_the_draws():
    y = np.repeat([0, 1], [40, 10])
    firsts = [next(BalancedLeaveOneOut(seed).split(y, y))[0].tolist() for seed in (1, 1, 2)]
    assert firsts[0] == firsts[1] != firsts[2]


def test_small_tables_get_fewer_folds():
    assert make_splitter(list("aaabb")).get_n_splits() == 3


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        ("aaaa", {}, "only one class"),
        ("aabbcde", {}, "5 classes among 7"),
        ("aabb", {"folds": 3}, "folds"),
        ("aabb", {"protocol": "leave-one-out", "folds": 2}, "folds"),
    ],
)
def test_impossible_protocols_are_refused(y, options, message):
    with pytest.raises(ValueError, match=message):
        make_splitter(list(y), **options)


@pytest.mark.parametrize("seed", range(5))
def test_grouped_folds_keep_groups_whole_and_classes_even(seed):
    random = np.random.default_rng(seed)
    groups = np.minimum(random.zipf(1.1, 600), random.integers(200, 400, 600))
    y = random.random(600) < 0.1
    tests = [test for _, test in GroupedFolds(5, random_state=seed).split(y, y, groups)]
    assert sorted(np.concatenate(tests)) == list(range(600))
    assert sum(len(set(groups[test])) for test in tests) == len(set(groups))
    assert np.ptp([y[test].sum() for test in tests]) <= 3
    assert np.ptp([len(test) for test in tests]) <= 12


@pytest.mark.parametrize(
    "splitter", [GroupedFolds(3), BalancedSubsampling(3), BalancedLeaveOneOut()]
)
def test_groups_are_joined_to_the_rows_by_name(splitter):
    X = pd.DataFrame(np.eye(12), list("abcdefghijkl"))
    patients = pd.Series(np.arange(12) // 4, X.index)
    shuffled = patients.sample(frac=1, random_state=0)
    assert related_rows(X, shuffled).tolist() == patients.tolist()
    tests = [test.tolist() for _, test in splitter.split(X, np.arange(12) % 2, shuffled)]
    assert sorted(tests) == np.arange(12).reshape(3, 4).tolist()
    with pytest.raises(ValueError, match="each of 12 rows"):
        next(splitter.split(X, np.arange(12) % 2, [0, 1, 2] * 3))


def test_many_single_rows_even_out_one_large_group():
    groups, y = np.maximum(np.arange(30_000), 4999), np.arange(30_000) % 100 == 0
    tests = [test for _, test in GroupedFolds().split(y, y, groups)]
    assert sorted(np.concatenate(tests)) == list(range(30_000))
    assert sum(groups[test].min() == 4999 for test in tests) == 1
    assert np.ptp([y[test].sum() for test in tests]) <= 1
    assert np.ptp([len(test) for test in tests]) <= 15


def test_copies_join_groups_and_a_missing_group_joins_nothing():
    X = [[1, np.nan], [2, 0], [1, np.nan], [3, 0], [4, 0], [5, 0], [5, -0.0]]
    assert related_rows(X).tolist() == [0, 1, 0, 2, 3, 4, 4]
    assert related_rows(X, ["a", "b", "b", None, None, "c", "d"]).tolist() == [0, 0, 0, 1, 2, 3, 3]
