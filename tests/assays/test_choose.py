import numpy as np
import pytest
from sklearn import datasets

from somics.preprocessing import choose_preprocessing

RNG = np.random.default_rng(0)
INTENSITIES = RNG.lognormal(5, 1.5, size=600) * RNG.lognormal(0, 0.4, size=(12, 600))
WINE = datasets.load_wine().data


def chosen(X, **options):
    return [name for name, _ in choose_preprocessing(X, **options).steps]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"kind": "kmers"}, []),
        ({"kind": "fcs"}, ["arcsinh"]),
        (
            {"kind": "counts", "samples": "rows"},
            ["size_factors", "expressed", "log2", "most_variable", "zscore_rows"],
        ),
        ({"kind": "counts", "samples": "rows", "transform": "none"}, ["size_factors"]),
        ({"purpose": "cluster"}, ["size_factors", "log2", "most_variable", "zscore_rows"]),
        (
            {"purpose": "cluster", "samples": "columns"},
            ["size_factors", "log2", "variable_rows", "zscore_rows"],
        ),
        ({"purpose": "train"}, ["log2"]),
        ({"transform": "log"}, ["log2"]),
        ({"transform": "none"}, []),
        ({"cofactor": 5}, ["arcsinh"]),
        ({"top": 10, "scale": "rows"}, ["size_factors", "log2", "most_variable", "zscore_rows"]),
    ],
)
def test_formats_and_options_decide(options, expected):
    assert chosen(INTENSITIES, **options) == expected


def test_samples_to_be_clustered_get_a_logarithm_that_damps_dim_genes():
    step = dict(choose_preprocessing(INTENSITIES, purpose="cluster").steps)["log2"]
    values = np.asarray(INTENSITIES)
    assert np.mean(values[values > 0] < step.offset) == pytest.approx(0.9, abs=0.01)


def test_classifiers_get_their_features_unscaled():
    assert chosen(WINE, purpose="train") == []


def test_a_log_that_was_asked_for_keeps_ratios_below_one_apart():
    ratios = np.array([[0.25, 0.5], [0.0, 4.0]])
    logged = choose_preprocessing(ratios, transform="log").fit_transform(ratios)
    assert logged.to_numpy().tolist() == [[-2, -1], [-2, 2]]


def test_counts_need_their_axis_and_no_negative_value():
    with pytest.raises(ValueError, match="samples=rows"):
        chosen(INTENSITIES, kind="counts")
    with pytest.raises(ValueError, match="negative"):
        chosen(-INTENSITIES, kind="counts", samples="rows")
