import tracemalloc
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from somics import InputError
from somics.results import state
from somics.results.archive import read_archive, write_archive

DAYS = pd.date_range("2020-03-28", periods=3, name="day")
COLUMNS = pd.DataFrame(
    {
        "float": np.array([0.1, np.nan, -np.inf], np.float32),
        "bool": [True, False, True],
        "category": pd.Categorical(["b", None, "a"], ["c", "b", "a"], ordered=True),
        "cut": pd.cut([1, 5, 9], 2),
        "Int": pd.array([2**62 + 1, None, 0], "Int64"),
        "UInt": pd.array([1, None, 0], "UInt8"),
        "Float": pd.array([0.5, None, 0], "Float32"),
        "boolean": pd.array([True, None, False], "boolean"),
        "string": pd.array(["a", None, ""], "string[python]"),
        "arrow": pd.array(["a", None, "é"], "string[pyarrow]"),
        "text": ["a\0", np.nan, "NA"],
        "mixed": [1, "1", None],
        "more": [pd.NA, (1, np.float32(2)), pd.NaT],
        "numbers": np.array([1, 2.0, True], object),
        "time": np.array(["2020-01-01", "NaT", "1500-01-01"], "M8[s]"),
        "zoned": DAYS.tz_localize("Europe/Paris"),
        "span": DAYS - DAYS[0],
    }
)
INDEXES = [
    pd.RangeIndex(7, 1, -2, name="event"),
    pd.Index(["x", "x", "y"], name="id"),
    pd.Index([1, 2, 3], dtype=object),
    pd.Index([(1, 2), (3, 4), (5, 6)], tupleize_cols=False),
    pd.CategoricalIndex(["x", "x", "y"], name=3),
    pd.MultiIndex([["b", "a"], pd.RangeIndex(1, 9)], [[0, -1, 1], [0, 1, 0]], names=["file", None]),
    DAYS,
]


@pytest.fixture
def again(tmp_path):
    """Write a value and read it, and check that what was read is written as the same bytes."""

    def through(value):
        write_archive(tmp_path / "a", "somics-page", 3, value)
        version, back = read_archive(tmp_path / "a", "somics-page", 4)
        write_archive(tmp_path / "b", "somics-page", version, back)
        assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
        return back

    return through


@pytest.mark.parametrize("index", INDEXES, ids=lambda index: type(index).__name__)
@pytest.mark.parametrize(
    "frame",
    [
        COLUMNS,
        COLUMNS[[]],
        COLUMNS[["mixed", "Int", "mixed"]].rename_axis(columns="what"),
        pd.DataFrame(np.eye(3)),
    ],
    ids=["all", "none", "repeated", "matrix"],
)
def test_a_frame_comes_back(again, frame, index):
    for rows in slice(None), slice(0):
        expected = frame.set_axis(index).iloc[rows]
        pd.testing.assert_frame_equal(
            again(expected), expected, check_exact=True, check_index_type=True
        )


@pytest.mark.parametrize("name", COLUMNS)
def test_a_series_comes_back(again, name):
    column = COLUMNS[name].set_axis(INDEXES[-2])
    back = again(column)
    pd.testing.assert_series_equal(back, column, check_exact=True)
    assert list(map(repr, back)) == list(map(repr, column))


@given(st.lists(st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters())))
def test_cells_keep_their_types(again, cells):
    assert repr(again(pd.Series(cells, dtype=object)).tolist()) == repr(cells)


def test_unknown_cells_become_text(again):
    frame = pd.DataFrame({"note": [Fraction(1, 3), [Fraction(1, 2), 1], len]})
    assert again(frame)["note"].tolist() == ["1/3", ["1/2", 1], str(len)]
    assert again(pd.Series(DAYS.to_period("M"))).tolist() == ["2020-03"] * 3
    with pytest.raises(ValueError, match="cannot save a Fraction"):
        again([Fraction(1, 3)])


def test_equal_values_give_equal_bytes(tmp_path):
    def written(value):
        write_archive(tmp_path / "a", "somics-page", 1, value)
        return (tmp_path / "a").read_bytes()

    one, other = (pd.arrays.IntegerArray(np.array([n]), np.array([True])) for n in (1, 2))
    assert written(pd.Series(one)) == written(pd.Series(other))
    by_column = pd.DataFrame({"a": [1.0, 3], "b": [2.0, 4]})
    assert written(by_column) == written(
        pd.DataFrame(np.array([[1.0, 2], [3, 4]]), columns=["a", "b"])
    )


def test_text_takes_no_call_per_item(again, monkeypatch):
    calls = []
    for function in state.encode, state.decode:
        spy = lambda *arguments, f=function: calls.append(f) or f(*arguments)  # noqa: E731
        monkeypatch.setattr(state, function.__name__, spy)
    again(pd.Series([f"cell{number}" for number in range(5000)]))
    assert 0 < len(calls) < 50


@pytest.mark.parametrize("other", [np.float64, np.int64])
def test_numbers_load_without_a_second_copy(tmp_path, other):
    frame = pd.DataFrame({"a": np.ones(10**6), "b": np.ones(10**6), "c": np.ones(10**6, other)})
    write_archive(tmp_path / "a", "somics-page", 1, frame)
    tracemalloc.start()
    read_archive(tmp_path / "a", "somics-page", 1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 26e6


def test_another_format_a_newer_version_and_a_changed_number_are_refused(tmp_path):
    path = tmp_path / "a"
    write_archive(path, "somics-page", 2, np.full(10**5, b"x"))
    with pytest.raises(InputError, match="is not a somics model"):
        read_archive(path, "somics-model", 2)
    with pytest.raises(InputError, match="version 2, from a newer somics"):
        read_archive(path, "somics-page", 1)
    path.write_bytes(path.read_bytes().replace(b"xxPK", b"xyPK"))
    with pytest.raises(InputError, match="damaged page"):
        read_archive(path, "somics-page", 2)
