"""Copies with more channels, as two other readers see them."""

import fcsy
import flowio
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from fcs_files import write_fcs
from somics import read_table
from somics.io import fcs_writer
from somics.io.fcs_file import FcsFile
from somics.io.fcs_writer import fcs_copies
from somics.io.output import stage

NAMES = ["FSC-A", "B-A:NK1/1", "R-A:IFNγ"]  # noqa: RUF001
EVENTS = np.array([[7, 100, 50], [8, 200, 100], [9, 600, 300]])
KEYWORDS = {"SPILL": "2,B-A,R-A,1,0.5,0,1", "$COM": "a|b", "TUBE NAME": "one", "$P3G": 2}


def copied(folder, paths, clusters):
    names = stage(folder, fcs_copies(paths, {"somics_cluster": np.array(clusters)}))
    return [folder / name for name in names]


@pytest.mark.parametrize(
    ("formats", "none"),
    [("<f4", -1), (">f4", -1), (">f8", -1), (">u2", 7), ("<u3", 7), (["<f4", "<u4", "<u2"], -1)],
)
def test_values_and_keywords_are_kept(tmp_path, formats, none):
    path = write_fcs(tmp_path / "a.fcs", EVENTS, NAMES, KEYWORDS, formats=formats, text="$OP//")
    (copy,) = copied(tmp_path / "out", [path], [3, -1, 0])
    expected = np.column_stack([EVENTS, [3, none, 0]])
    first = flowio.FlowData(copy)
    assert_array_equal(first.as_array(preprocess=False), expected)
    assert first.pnn_labels == ["FSC-A", "B-A", "R-A", "somics_cluster"]
    assert first.pns_labels[1:3] == [name[4:] for name in NAMES[1:]]
    for name, value in KEYWORDS.items():
        assert first.text[name.lower().lstrip("$")] == str(value)
    assert read_table(copy).data.equals(read_table(path).data)
    if formats in ("<f4", ">f4", ">f8"):  # it reads no integers
        assert_array_equal(fcsy.DataFrame.from_fcs(str(copy)), expected)


@pytest.mark.parametrize("formats", ["<u2", ["<f4", "<u2", "<f4"]])
def test_a_logarithmic_channel_reads_as_before(tmp_path, formats):
    keywords = {"$P2E": "4,1", "$P2R": 1024, "$COMP": "3,1,0,0,0,1,0.5,0,0,1"}
    path = write_fcs(tmp_path / "a.fcs", EVENTS, NAMES, keywords, formats=formats)
    (copy,) = copied(tmp_path / "out", [path], [0, 1, 2])
    assert read_table(copy).data.equals(read_table(path).data)


def test_each_file_gets_its_own_events_and_a_second_run_replaces_the_channel(tmp_path):
    paths = [write_fcs(tmp_path / name, EVENTS, NAMES) for name in ("a.fcs", "a.lmd")]
    again = copied(tmp_path / "2", copied(tmp_path / "1", paths, range(6)), range(6, 12))
    assert [flowio.FlowData(p).as_array()[:, 3:].ravel().tolist() for p in again] == [
        [6, 7, 8],
        [9, 10, 11],
    ]
    with pytest.raises(ValueError, match="each of 6 events"):
        copied(tmp_path / "3", paths, range(5))


def test_offsets_too_large_for_the_header(tmp_path, monkeypatch):
    monkeypatch.setattr(fcs_writer, "_LAST_IN_HEADER", 10)
    (copy,) = copied(tmp_path / "out", [write_fcs(tmp_path / "a.fcs", EVENTS, NAMES)], [0, 1, 2])
    assert copy.read_bytes()[26:42].split() == [b"0", b"0"]
    assert_array_equal(FcsFile(copy).stored(slice(None))[:, :3], EVENTS)
