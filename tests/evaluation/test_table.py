import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

from somics.evaluation import positive_class, prediction_table, probability_table


def test_the_papers_figures():
    y = [1, 1, 1, 1, 0, 0, 0, 0, 0, 0]
    predicted = [1, 1, 0, None, 0, 0, 0, 1, 1, None]
    assert prediction_table(y, predicted) == pytest.approx(
        {
            "correct": 0.5,
            "false_negative": 0.1,
            "false_positive": 0.2,
            "sensitivity": 2 / 3,
            "specificity": 3 / 5,
            "failed": 0.2,
            "balanced_accuracy": 0.5,
        }
    )
    assert prediction_table(y, predicted, positive=0)["sensitivity"] == 3 / 5


def test_more_classes_take_turns():
    table = prediction_table(list("aabbcc"), list("abbbcb"))
    assert table["sensitivity"] == pytest.approx(2 / 3)
    assert table["specificity"] == pytest.approx(5 / 6)


def test_tied_probabilities_are_scored_as_by_scikit_learn():
    random = np.random.default_rng(0)
    y, shares = random.integers(3, size=200), random.multinomial(4, [1 / 3] * 3, 200) / 4
    table = probability_table(y, pd.DataFrame(shares))
    assert table["roc_auc"] == pytest.approx(roc_auc_score(y, shares, multi_class="ovr"))
    assert table["average_precision"] == pytest.approx(average_precision_score(y, shares))


def test_a_model_may_never_answer():
    table = prediction_table(["a", "b"], [None, None])
    assert (table["failed"], table["correct"]) == (1, 0)


@pytest.mark.parametrize(
    ("negative", "positive"),
    [(0, 1), (False, True), ("noninducer", "inducer"), ("Normal", "cancer"), ("no", "yes")],
)
def test_the_positive_class_goes_by_name(negative, positive):
    assert positive_class([positive, negative]) == positive


@pytest.mark.parametrize(
    "pair",
    [
        *("mutant|wildtype", "KO|Wild-Type", "KO|WT", "active|decoy", "case|ctrl", "AD|Controls"),
        *("AML|healthy_donor", "drug|Vehicle", "drug|untreated", "binder|NotBinder"),
        *("AD|no dementia", "hepatotoxic|nontoxic", "methylated|unmethylated", "ER+|ER-"),
        *("notch|ctrl", "notch|basal", "nodular|diffuse", "nonsense|missense", "invasive|ductal"),
        *("non-WT|WT", "abnormal|normal", "Unhealthy|healthy", "ER negative|normal", "-/-|+/+"),
        *("relapse|tumor-free", "Positive control|negative control", "effective|ineffective"),
    ],
)
def test_controls_and_negations_are_negative(pair):
    positive, negative = pair.split("|")
    assert positive_class([positive, negative]) == positive


def test_series_are_joined_and_a_masked_answer_has_failed():
    y = pd.Series([0, 0, 1, 1], list("abcd"))
    assert prediction_table(y, y[::-1])["correct"] == 1
    assert prediction_table(y, np.ma.array(y, mask=[1, 0, 0, 0]))["failed"] == 0.25


def test_an_unknown_positive_class_is_refused():
    with pytest.raises(ValueError, match="positive"):
        prediction_table([0, 1], [0, 1], positive=2)
