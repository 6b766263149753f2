import numpy as np
import pytest
from sklearn import datasets

from somics import read_table
from somics.preprocessing import choose_preprocessing, select_features

RNG = np.random.default_rng(0)
INTENSITIES = RNG.lognormal(5, 1.5, size=600) * RNG.lognormal(0, 0.4, size=(12, 600))
WINE = datasets.load_wine().data


def chosen(X, **options):
    return [name for name, _ in choose_preprocessing(X, **options).steps]


@pytest.mark.parametrize(
    ("X", "expected"),
    [
        (INTENSITIES, ["log2"]),
        (INTENSITIES.T, ["log2"]),
        (INTENSITIES.round(), ["log2"]),
        (INTENSITIES + RNG.normal(0, 100, INTENSITIES.shape), ["log2"]),
        (np.log2(INTENSITIES), []),
        (np.log2(INTENSITIES.T), []),
        (WINE, ["zscore_features"]),
        (WINE.T, ["zscore_rows"]),
        (RNG.normal(size=(300, 200)) * 10 ** RNG.uniform(-2, 4, 200), ["zscore_features"]),
        (RNG.normal(0, 1000, size=(300, 200)), []),
        (RNG.uniform(0, 1000, size=(300, 200)), []),
        (RNG.random((200, 50)) < np.geomspace(0.005, 0.5, 50), []),
        (datasets.load_digits().data, []),
        (np.ones((1, 1)), []),
    ],
)
def test_values_decide(X, expected):
    assert chosen(X) == expected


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
        ({"purpose": "cluster"}, ["log2"]),
        ({"purpose": "cluster", "samples": "columns"}, ["log2"]),
        ({"transform": "none"}, []),
        ({"cofactor": 5}, ["arcsinh"]),
        ({"top": 10, "scale": "rows"}, ["log2", "most_variable", "zscore_rows"]),
    ],
)
def test_formats_and_options_decide(options, expected):
    assert chosen(INTENSITIES, **options) == expected


def test_only_samples_of_an_expression_table_get_the_correlation_metric():
    metrics = [
        choose_preprocessing(X, purpose="cluster").metric
        for X in (INTENSITIES, INTENSITIES.T, WINE)
    ]
    assert metrics == ["correlation", "euclidean", "euclidean"]


def test_samples_to_be_clustered_get_a_logarithm_that_damps_dim_genes():
    ((_, step),) = choose_preprocessing(INTENSITIES, purpose="cluster").steps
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


@pytest.mark.parametrize(
    ("name", "as_is", "transposed"),
    [
        ("golub_train", ["log2"], ["log2"]),
        ("desouto_ramaswamy-2001", ["log2"], ["log2"]),
        ("metab_st001047", ["log2"], ["log2"]),
        ("liver_toxicity_rat", [], []),
        ("dili_maccs", [], []),
        ("dili_mold2", ["zscore_features"], ["zscore_rows"]),
        ("ilpd", ["zscore_features"], ["zscore_rows"]),
        ("flowsom_68983", ["arcsinh"], ["arcsinh"]),
    ],
)
def test_public_tables(data, name, as_is, transposed):
    table, _ = select_features(read_table(data / "tables" / f"{name}.tsv.gz"))
    assert chosen(table.data, kind=table.kind) == as_is
    assert chosen(table.data.T, kind=table.kind) == transposed
