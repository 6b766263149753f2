import csv
import errno
import io
import json
import os
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from somics import InputError
from somics.data.table import as_text
from somics.io import output, result
from somics.io.checkpoint import FileCheckpoint
from written import contents

SUMMARY = {"version": "1"}


def full_disk(path):
    path.write_text("half")
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1", "-1e3+x"])
def test_formulas_are_escaped(text):
    assert output.escape_formula(text) == "'" + text


@pytest.mark.parametrize(
    "text", ["YAL001C", "007", "NA", "-1", "-0.5", "+2e-3", "-", "5'UTR", "'a"]
)
def test_ordinary_names_are_untouched(text):
    assert output.escape_formula(text) == text


@given(st.lists(st.text("='+-@ \t\n\r\"1.a\u00e9", max_size=5), min_size=1, max_size=8))
def test_ids_come_back_as_they_were(tmp_path, ids):
    table = pd.DataFrame({"cluster": -1}, index=pd.Index(ids, name="id"))
    result.replace_result(tmp_path, SUMMARY, {result.ASSIGNMENTS: table})
    back = result.read_assignments(tmp_path)
    assert back["id"].tolist() == [name.replace("\r", "\n") for name in ids]
    assert set(back["cluster"]) == {"-1"}


def test_headings_and_categories_are_escaped(tmp_path):
    table = pd.DataFrame({"=a": pd.Categorical(["=b", None]), "x": [-1.5, np.nan]})
    output.write_file(tmp_path / "t.tsv", table)
    assert (tmp_path / "t.tsv").read_text() == "'=a\tx\n'=b\t-1.5\nNA\tNA\n"


def test_a_link_is_written_through_and_a_pipe_is_not_replaced(tmp_path):
    (tmp_path / "link").symlink_to("file")
    output.write_file(tmp_path / "link", "text")
    assert (tmp_path / "file").read_text() == "text"
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(ValueError, match="pipe"):
        output.write_file(tmp_path / "pipe", "text")


def test_json_is_strict():
    text = output.to_json({np.int64(2): (np.float32("nan"), np.array([np.inf, 1])), "p": Path("a")})
    assert json.loads(text, parse_constant=pytest.fail) == {"2": [None, [None, 1]], "p": "a"}


def test_a_new_result_removes_our_stale_files_only(tmp_path):
    result.replace_result(tmp_path, SUMMARY, {"a.tsv": "1", "CLSOM": "1", "enrichment.tsv": "1"})
    (tmp_path / "notes.txt").write_text("mine")
    assert len(contents(tmp_path)) == 5
    result.replace_result(tmp_path, SUMMARY, {"a.tsv": "2"})
    assert contents(tmp_path).keys() == {"a.tsv", "notes.txt", "summary.json"}
    assert (tmp_path / "a.tsv").read_text() == "2"


def test_a_folder_of_ours_goes_unless_the_user_has_put_a_file_in_it(tmp_path):
    def bins(folder):
        folder.mkdir()
        (folder / "bin_0.fasta").write_text(">a")

    result.replace_result(tmp_path, SUMMARY, {"bins": bins, "more": bins})
    (tmp_path / "more" / "notes.txt").write_text("mine")
    result.replace_result(tmp_path, SUMMARY, {})
    assert {path.name for path in tmp_path.rglob("*")} == {"more", "notes.txt", "summary.json"}


def test_a_users_file_of_the_same_name_is_not_overwritten(tmp_path):
    (tmp_path / "counts.tsv").write_text("mine")
    with pytest.raises(InputError, match=r"counts\.tsv is in the way"):
        result.replace_result(tmp_path, SUMMARY, {"counts.tsv": "ours"})
    assert contents(tmp_path) == {"counts.tsv": b"mine"}


def test_a_summary_cannot_name_files_outside_its_folder(tmp_path):
    (tmp_path / "summary.json").write_text(json.dumps({**SUMMARY, "files": ["../notes.txt"]}))
    assert result.owned_files(tmp_path) == []


def test_a_full_disk_changes_nothing(tmp_path):
    result.replace_result(tmp_path, SUMMARY, {"a": "1", "b": "1"})
    before = contents(tmp_path)
    with pytest.raises(OSError, match=r"No space left.*nothing was changed"):
        result.replace_result(tmp_path, SUMMARY, {"a": "2", "c": full_disk})
    with pytest.raises(OSError, match="No space left"):
        output.write_file(tmp_path / "a", full_disk)
    assert contents(tmp_path) == before


def test_files_are_carried_over_from_the_folder_that_is_replaced(tmp_path):
    result.replace_result(tmp_path, SUMMARY, {"a": "1", "b": "2", "bins/0": "3"})
    carried = {"a": tmp_path / "b", "b": tmp_path / "a", "bins": tmp_path / "bins"}
    result.replace_result(tmp_path, SUMMARY, carried)
    assert [(tmp_path / name).read_text() for name in ("a", "b", "bins/0")] == ["2", "1", "3"]
    with pytest.raises(InputError, match="c is gone"):
        result.replace_result(tmp_path, SUMMARY, {"c": tmp_path / "c"})


def test_a_users_file_is_not_replaced_by_a_folder(tmp_path):
    (tmp_path / "bins").write_text("mine")
    with pytest.raises(InputError, match="bins is in the way"):
        result.replace_result(tmp_path, SUMMARY, {"bins/0": "ours"})
    assert contents(tmp_path) == {"bins": b"mine"}


def test_a_failed_run_makes_no_folder_and_keeps_the_checkpoint(tmp_path):
    with pytest.raises(OSError, match="No space left"):
        result.replace_result(tmp_path / "a" / "b", SUMMARY, {"c": full_disk})
    assert contents(tmp_path) == {}
    checkpoint = FileCheckpoint(tmp_path / "a", seconds=0)
    checkpoint.keep("key", np.ones(2), [1.0])
    with pytest.raises(OSError, match="No space left"):
        result.replace_result(tmp_path / "a", SUMMARY, {"c": full_disk})
    assert checkpoint.restore("key")[1] == [1.0]


def test_a_model_gives_way_to_a_model_only(tmp_path):
    result.replace_result(tmp_path, SUMMARY, {result.MODEL: "1"})
    before = contents(tmp_path)
    with pytest.raises(InputError, match=r"holds a trained model.*`output`"):
        result.check_folder(tmp_path, writes_model=False, inputs=[])
    with pytest.raises(InputError, match="holds a trained model"):
        result.replace_result(tmp_path, SUMMARY, {"a": "2"})
    result.check_folder(tmp_path, writes_model=True, inputs=[])
    assert contents(tmp_path) == before
    result.replace_result(tmp_path, SUMMARY, {result.MODEL: "2"})
    assert (tmp_path / result.MODEL).read_text() == "2"


def test_a_folder_is_checked_without_a_trace(tmp_path):
    result.replace_result(tmp_path, SUMMARY, {"a": "1"})
    (tmp_path / result.REPORT).write_text("mine")
    before = contents(tmp_path)
    result.check_folder(tmp_path / "new" / "deep", writes_model=True, inputs=[tmp_path / "a"])
    result.check_folder(tmp_path, writes_model=False, inputs=[tmp_path / result.REPORT])
    with pytest.raises(InputError, match=r"report\.html is in the way"):
        result.check_folder(tmp_path, writes_model=True, inputs=[])
    with pytest.raises(InputError, match=r"a is part of the result.*`output`"):
        result.check_folder(tmp_path, writes_model=False, inputs=[tmp_path / "a"])
    for folder in tmp_path / "a", tmp_path / "a" / "b":
        with pytest.raises(OSError, match="cannot write here"):
            result.check_folder(folder, writes_model=False, inputs=[])
    assert contents(tmp_path) == before


@pytest.fixture
def written(tmp_path, monkeypatch):
    """Write a table two rows at a time, and return its text."""
    monkeypatch.setattr(output, "_CELLS_AT_ONCE", 0)
    monkeypatch.setattr(output, "_FEWEST_ROWS_AT_ONCE", 2)

    def write(table, **options):
        output.write_table(table, tmp_path / "t.tsv", **options)
        return (tmp_path / "t.tsv").read_bytes().decode()

    return write


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        ([True, False, True], "True False True"),
        (pd.array([True, None, False]), "True NA False"),
        (pd.array([2**62 + 1, None, -1]), "4611686018427387905 NA -1"),
        ([2.0, -0.0, np.nan, -np.inf, 1e22], "2.0 -0.0 NA -inf 1e+22"),
        (np.float32([0.1, 3, np.nan]), "0.1 3.0 NA"),
        (pd.array([1.0, None], "Float64"), "1.0 NA"),
        (pd.arrays.SparseArray([0.0, 1.5]), "0.0 1.5"),
        (pd.Categorical([None, None, 3, 1]), "NA NA 3 1"),
        (pd.array([None, None, "=a", "é"], "string[pyarrow]"), "NA NA '=a é"),
        ([1, "=a", None, 2.0, True, 'a"b'], '1 \'=a NA 2.0 True "a""b"'),
        (["", "a"], '"" a'),
    ],
)
def test_cells(written, column, expected):
    assert written(pd.DataFrame({"x": column})).split("\n") == ["x", *expected.split(), ""]


@given(st.lists(st.floats(), min_size=1))
def test_floats_come_back_exactly_and_as_floats(written, values):
    text = io.StringIO(written(pd.DataFrame({"x": values})))
    back = pd.read_csv(text, dtype=object)["x"].astype(float)
    assert repr(back.tolist()) == repr(values)


@settings(max_examples=200)
@given(st.lists(st.text("='+-@ \t\n\"1a\x1c\x85\u2003,", max_size=4), min_size=1, max_size=5))
def test_text_is_quoted_as_by_the_csv_module(written, names):
    expected = io.StringIO()
    rows = [[output.escape_formula(name), 0] for name in ["name", *names]]
    csv.writer(expected, delimiter="\t", lineterminator="\n").writerows(rows)
    assert written(pd.DataFrame({"name": names, 0: 0})) == expected.getvalue()


def test_an_index_is_written_if_it_has_a_name(written):
    table = pd.DataFrame({"a": [7, 8, 9]}, pd.RangeIndex(1, 4, name="a"))
    assert written(table) == "a\ta\n1\t7\n2\t8\n3\t9\n"
    assert written(table[:0]) == "a\ta\n"
    assert written(table[:1].rename_axis(None)) == "a\n7\n"
    assert written(table[:1].rename_axis(None), id_column="id") == "id\ta\n1\t7\n"
    assert written(table[:1].assign(b="x").set_index("b", append=True)) == "a\tb\ta\n1\tx\t7\n"


@pytest.mark.parametrize(
    "second", [[1, 2, 1], [1, 2, None], [0.5, 1e-7, 2], [True, False, True], ["x", None, "z"]]
)
def test_levels_are_joined_into_ids(written, second):
    names = pd.MultiIndex.from_arrays([pd.Categorical(["=a", "b\tc", "d"]), second])
    table = pd.DataFrame({"cluster": 0}, names)
    spelled = table.set_axis(as_text(names).rename("id"))
    assert written(table, id_column="id") == written(spelled)


def test_a_long_table_is_not_copied_and_its_ids_are_no_python_strings(tmp_path):
    rows = 2 * 10**6
    names = pd.MultiIndex([["a.fcs"], range(rows)], [np.zeros(rows, int), np.arange(rows)])
    table = pd.DataFrame({"cluster": np.arange(rows)}, names)
    tracemalloc.start()
    output.write_table(table, tmp_path / "t.tsv", id_column="id")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * rows
    assert (tmp_path / "t.tsv").read_bytes().endswith(b"\na.fcs:1999999\t1999999\n")
