import errno
import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from somics import InputError
from somics.io import output, result

SUMMARY = {"version": "1"}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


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
    result.replace_result(tmp_path, SUMMARY, {"a.tsv": "1", "CLSOM": "1"})
    result.extend_result(tmp_path, {"enrichment.tsv": "1"})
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


@pytest.mark.parametrize("failing", range(6))
def test_an_interrupt_at_any_move_changes_nothing(tmp_path, monkeypatch, failing):
    result.replace_result(tmp_path, SUMMARY, {"a": "1", "b": "1"})
    before, replace, calls = contents(tmp_path), Path.replace, iter(range(100))

    def interrupted(source, target):
        if next(calls) == failing:
            raise KeyboardInterrupt
        replace(source, target)

    monkeypatch.setattr(Path, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        result.replace_result(tmp_path, SUMMARY, {"a": "2", "c": "2"})
    assert contents(tmp_path) == before
