import pandas as pd
import pytest

from somics import metrics

LABELS, CLUSTERS = list("aaabbb"), [1, 1, 0, 0, 0, 0]


def test_indices_of_a_case_worked_on_paper():
    # Of 15 pairs, the classes join 6, the clusters 7, and both 4.
    assert metrics.external_indices(LABELS, CLUSTERS) == pytest.approx(
        {
            "rand": 10 / 15,
            "adjusted_rand": (4 - 2.8) / (6.5 - 2.8),
            "jaccard": 4 / 9,
            "fowlkes_mallows": 4 / 42**0.5,
        }
    )
    assert metrics.purity(LABELS, CLUSTERS) == 5 / 6


def test_unlabelled_and_unassigned_rows_are_left_out():
    labels = pd.Series([*LABELS, None, float("nan"), "c"], index=list("ihgfedcba"))
    clusters = [*CLUSTERS, 0, 2, -1]
    assert metrics.external_indices(labels, clusters) == metrics.external_indices(LABELS, CLUSTERS)
    assert metrics.matched_confusion(labels, clusters).shape == (2, 2)


def test_minus_one_is_a_class_like_any_other():
    assert metrics.purity([-1, 1], [0, 0]) == 0.5


def test_confusion_puts_matches_on_the_diagonal_and_the_rest_last():
    table = metrics.matched_confusion(list("aaabbb"), [2, 2, 0, 1, 1, 1])
    assert table.to_dict("split") == {
        "index": ["a", "b"],
        "columns": [2, 1, 0],
        "data": [[2, 0, 1], [0, 3, 0]],
    }
    assert list(metrics.matched_confusion(list("abbcc"), [0, 0, 0, 1, 1]).index) == ["b", "c", "a"]


def test_no_usable_row_is_refused():
    with pytest.raises(ValueError, match="both a label and a cluster"):
        metrics.rand(["a", None], [-1, 0])
