"""Cells that are no measurements."""

import datetime

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import somics
from somics.workflows.inputs import Reading, load_table

RNG = np.random.default_rng(2)
CLASSES = np.arange(90) % 3
CLEAN = pd.DataFrame(
    (RNG.normal(size=(90, 5)) + 7 * np.eye(5)[CLASSES]).round(2),
    [f"r{i}" for i in range(90)],
    list("abcde"),
)
GAPS = RNG.random(CLEAN.shape) < 0.08


def gaps(data, **options):
    return np.isnan(load_table(data, Reading(**options)).array())


@pytest.mark.parametrize("code", [-9999, -999.25, 999, 1e30, -32768])
def test_a_code_is_missing_and_named(code):
    coded = CLEAN.mask(GAPS, code)
    with pytest.warns(UserWarning, match="as missing in 'a'"):
        assert (gaps(coded) == GAPS).all()
    assert not gaps(coded, missing="none").any()


def test_zeros_among_logged_intensities_are_missing():
    with pytest.warns(UserWarning, match="Read 0 as missing"):
        assert (gaps((CLEAN + 24).mask(GAPS, 0)) == GAPS).all()


def test_a_code_in_one_column_is_a_value_in_another():
    frame = pd.DataFrame({"age": RNG.uniform(20, 80, 90), "cells": RNG.uniform(0, 5000, 90)})
    frame.iloc[:4] = 999
    with pytest.warns(UserWarning, match="999 as missing in 'age':"):
        assert gaps(frame).sum(axis=0).tolist() == [4, 0]


@pytest.mark.parametrize("hold", [np.asarray, np.float32, sparse.csr_array])
def test_a_number_that_is_given_is_missing(hold):
    assert (gaps(hold(CLEAN.mask(GAPS, 0.123).to_numpy()), missing=0.123) == GAPS).all()


def test_a_model_repeats_the_numbers_that_were_missing():
    coded = CLEAN.mask(GAPS, -50)
    result = somics.map_table(coded, k=3, missing=-50, labels=CLASSES)
    assert result.quality["adjusted_rand"] > 0.7
    assert (result.model.predict(coded) == result.assignments["cluster"]).all()


def test_words_are_named_in_all_columns_at_once(tmp_path, run, fail):
    frame = CLEAN.astype(object)
    frame.iloc[3, 1], frame.iloc[5, 4], frame.iloc[7, 4] = "n.d.", "failed (e)", "Inf"
    frame.to_csv(tmp_path / "t.csv")
    message = fail("map t.csv -o m")
    assert all(part in message for part in ("t.csv: line 5, column 3", "'failed (e)'", "--missing"))
    assert "'Inf' is infinite" in fail("map t.csv -o m --missing N.D. --missing failed*")
    assert gaps("t.csv", missing=["n.d.", "failed*", "inf"]).sum() == 3
    assert not gaps("t.csv", features="[acd]").any()


def test_values_too_large_are_all_named():
    frame = CLEAN.copy()
    frame.iloc[2, 0], frame.iloc[9, 3] = 3e170, 1.25e200
    with pytest.raises(ValueError, match=r"row 'r2', column 'a'.*row 'r9', column 'd'.*`missing`"):
        gaps(frame)
    assert gaps(frame, missing=["3e170", 1.25e200]).sum() == 2
    assert gaps(frame, missing_above=1e100).sum() == 2


def test_an_extreme_cell_is_named_and_spoils_no_step():
    X = RNG.normal(size=(30_000, 4)) * [1, 30, 900, 1]  # more rows than are sampled
    spoilt = X.copy()
    spoilt[12_345, 1], X[12_345, 1] = 3.4e38, np.nan
    with pytest.warns(UserWarning, match="3.4e.38 in row '12345', column '1'"):
        result = somics.map_table(spoilt, shape=(4, 4), epochs=2)
    assert result.assignments.equals(somics.map_table(X, shape=(4, 4), epochs=2).assignments)


def test_labels_with_and_without_a_point_are_one_class(tmp_path):
    spelled = [f"{c}.0" if i % 2 else str(c) for i, c in enumerate(CLASSES)]
    CLEAN.assign(kind=spelled).to_csv(tmp_path / "t.csv")
    model = somics.train(tmp_path / "t.csv", labels="kind", networks=3)
    assert model.model.classes_.tolist() == ["0", "1", "2"]
    assert somics.predict(model, CLEAN, labels=CLASSES * 1.0).quality["accuracy"] > 0.9
    with pytest.raises(ValueError, match="none of the `labels`"):
        somics.predict(model, CLEAN, labels=CLASSES + 5)


def test_a_date_among_numbers_is_named_as_one(tmp_path):
    frame = CLEAN.astype(object)
    frame.iloc[4, 2] = datetime.date(1900, 1, 5)
    frame.to_excel(tmp_path / "t.xlsx")
    with pytest.raises(somics.InputError, match=r"line 6, column 4.*format of a number$"):
        somics.read_table(tmp_path / "t.xlsx")


def test_later_rows_may_all_be_missing(tmp_path):
    (tmp_path / "r.txt").write_text("x\ty\np\t2.5\t3\nq\tNA\tNA\nr\tNA\tNA\n")
    assert somics.read_table(tmp_path / "r.txt").data.loc["p"].to_dict() == {"x": 2.5, "y": 3}


def test_a_value_at_the_limit_is_not_above_it():
    limit = CLEAN.iloc[0, 0]
    assert (gaps(CLEAN, missing_above=limit) == (CLEAN.to_numpy() > limit)).all()


@pytest.mark.parametrize(("missing", "are_gaps"), [((), True), ("none", False)])
def test_zeros_among_mass_spectrometry_intensities(missing, are_gaps):
    random = np.random.default_rng(0)
    peaks = random.lognormal(15, 2, (300, 1)) * random.lognormal(0, 0.3, (300, 6))
    peaks[np.arange(0, 300, 3), random.integers(6, size=100)] = 0
    frame = pd.DataFrame(peaks).add_prefix("s")
    shown = somics.map_table(frame, missing=missing, transform="none", scale="none").shown
    assert shown.isna().to_numpy()[peaks == 0].tolist() == [are_gaps] * 100
