"""Reading FCS files: their layouts, their scales and their compensation."""

import pickle
import tracemalloc

import flowio
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from fcs_files import fcs_bytes, stained, write_fcs
from somics import read_table
from somics.data.table import as_text
from somics.errors import InputError
from somics.io.fcs_file import FcsFile
from somics.io.read import open_table

NAMES = ["FSC-A", "B-A:CD3", "R-A:CD4"]
EVENTS = np.array([[7, 100, 50], [8, 200, 100], [9, 600, 300]])
MATRIX = "2,B-A,R-A,1,0.5,0,1"
RAW, COMPENSATED = EVENTS[:, 1:], EVENTS[:, 1:] * [1, 0]


@pytest.fixture
def fcs(write):
    def save(keywords=None, events=EVENTS, names=NAMES, name="a.fcs", **options):
        return write(fcs_bytes(events, names, keywords, **options), name)

    return save


def test_markers_are_values_and_the_rest_annotations(fcs):
    events = np.hstack([[[1], [2], [3]], EVENTS])
    table = read_table(fcs({"$TIMESTEP": 0.5, "$P1G": 0.01}, events, ["Time", *NAMES]))
    assert (table.kind, table.features, table.values.dtype) == ("fcs", NAMES[1:], np.float32)
    assert table.row_info.to_dict("list") == {"Time": [0.5, 1, 1.5], "FSC-A": [7, 8, 9]}
    assert table.row_info.index.tolist() == ["1", "2", "3"]
    about = table.column_info.loc["B-A:CD3", ["channel", "marker", "display", "role"]]
    assert about.tolist() == ["B-A", "CD3", "CD3", "marker"]


@pytest.mark.parametrize(
    ("keywords", "options"),
    [
        *(({}, {"formats": o + f}) for o in "<>" for f in ("f4", "f8", "u2", "u3", "u4", "u8")),
        ({}, {"formats": [">u1", ">u4", ">u2"]}),
        ({}, {"formats": ["<f4", "<u4", "<f8"], "version": "3.2"}),
        ({"$MODE": None, "$BEGINSTEXT": None, "$ENDSTEXT": None}, {"version": "3.2"}),
        ({"$BEGINDATA": None, "$ENDDATA": None}, {}),
        ({"$BEGINDATA": 8000, "$ENDDATA": 8001}, {}),
        ({"$TOT": None, "$P2E": None, "$BYTEORD": "1,2"}, {"formats": "<u2", "version": "2.0"}),
        ({"$P2B": 10}, {"formats": "<u2"}),
        ({"$P2E": "4,0", "$P2R": 1024}, {}),
        ({"$P2G": "NA", "$P3G": 0, "$TIMESTEP": " "}, {}),
        ({"$PAR": None, "$par": " 3 "}, {}),
        ({}, {"name": "080101.001"}),
        ({}, {"text": "$FIL/folder/file/"}),
    ],
)
def test_layouts(fcs, keywords, options):
    assert_array_equal(read_table(fcs(keywords, **options)).values, RAW)


def test_offsets_that_the_header_lacks_or_miscounts(write):
    whole = fcs_bytes(EVENTS, NAMES)
    for offsets in (0, 0), (8192, len(whole)), (8192, len(whole) - 2):
        changed = whole[:26] + b"%8d%8d" % offsets + whole[42:]
        assert_array_equal(read_table(write(changed, "a.fcs")).values, RAW)


def test_numbers_as_text(write):
    head = fcs_bytes(EVENTS, NAMES, {"$DATATYPE": "A", "$P1B": 4, "$P2B": 4, "$P3B": 4})[:8192]
    assert_array_equal(read_table(write(head + b"%4d" * 9 % (*EVENTS.flat,), "a.fcs")).values, RAW)


def test_integers_are_masked_and_made_linear(fcs):
    keywords = {"$P2R": 1024, "$P2E": "4,0", "$P2G": 10, "$P3G": 2}
    table = read_table(fcs(keywords, [[1, 512 + 2**15, 50]], formats=">u2"))
    assert table.values.tolist() == [[100, 25]]


@given(st.text("a/ $µ", min_size=1).filter(lambda text: text.strip() == text and "$" not in text))
def test_any_value_of_a_keyword_survives(fcs, value):
    assert FcsFile(fcs({"$COM": value, "$OP": "me"})).keywords["$COM"] == value


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"$TOT": 4}, "declares 4 events but holds 3"),
        ({"$TOT": 10**15}, "but holds 3"),
        ({"$TOT": 0}, "no events"),
        ({"$PAR": 10**12}, "number of channels"),
        ({"$MODE": "U"}, "histograms"),
        ({"$BYTEORD": "3,4,1,2"}, "byte order"),
        ({"$DATATYPE": "A", "$P1B": "*"}, "cannot be read"),
        ({"$BEGINDATA": 8180, "$ENDDATA": 8215}, "disagree"),
        ({"SPILL": "2,B-A,V-A,1,0,0.5,1"}, "lacks .'V-A'.*spillover=none"),
        ({"SPILL": "2,B-A,R-A,1,1,1,1"}, "cannot be inverted"),
        ({"SPILL": "2,B-A,R-A,1,x,0,1"}, "for its SPILL"),
    ],
)
def test_refusals(fcs, keywords, cause):
    with pytest.raises(InputError, match=rf"a\.fcs: .*{cause}"):
        read_table(fcs(keywords))


def test_an_infinite_value_is_placed(fcs):
    with pytest.raises(InputError, match="row 2, column 'R-A' is infinite"):
        read_table(fcs(events=[[1, 2, 3], [4, 5, np.inf]]))


def test_the_data_set_is_named(write):
    first = fcs_bytes(EVENTS, NAMES, {"$NEXTDATA": 9000}).ljust(9000)
    table = read_table(write(first + fcs_bytes(2 * EVENTS, NAMES), "a.lmd"))
    assert_array_equal(table.values, RAW)
    assert "data set 1" in table.history[1]


@pytest.mark.parametrize(
    ("keywords", "options"),
    [
        ({"$SPILLOVER": MATRIX}, {}),
        ({"SPILL": MATRIX, "transformation": "applied"}, {}),
        ({"SPILL": "2,R-A,B-A,1,0,0.5,1"}, {}),
        ({"SPILL": "2,2,3,1,0.5,0,1"}, {}),
        ({"SPILL": "2,CD3,CD4,1,0.5,0,1"}, {}),
        ({"SPILL": "2,B.A,R.A,1,0.5,0,1"}, {}),
        ({"SPILL": "3,B-A,R-A,V-A,1,0.5,0.2,0,1,0.1,0,0,1"}, {}),
        ({"$COMP": "3,1,0,0,0,1,0.5,0,0,1"}, {}),
        ({"$COMP": "2,1,0.5,0,1"}, {}),
        ({}, {"more": f"/$SPILLOVER/{MATRIX}/"}),
        ({}, {"text": f"$COM//$SPILLOVER/{MATRIX}/"}),
    ],
)
def test_compensation(fcs, keywords, options):
    table = read_table(fcs(keywords, **options))
    assert_array_equal(table.values, COMPENSATED)
    assert table.history[0].startswith("a.fcs: compensated")


@pytest.mark.parametrize(
    ("keywords", "names", "why"),
    [
        ({"SPILL": MATRIX, "transformation": "custom"}, NAMES, "again"),
        ({"SPILL": MATRIX}, ["FSC-A", "FJComp-B-A", "FJComp-R-A"], "again"),
        ({"SPILL": "2,Comp-B,Comp-R,1,0.5,0,1"}, ["FSC-A", "Comp-B", "Comp-R"], "again"),
        ({"SPILL": "2,V-A,W-A,1,0,0,1"}, NAMES, "identity"),
        ({"$SPILLOVER": "2,B-A,R-A"}, NAMES, "no spillover matrix"),
        ({"$COMP": "2,0,-25,-1,0"}, NAMES, "no spillover matrix"),
    ],
)
def test_no_compensation(fcs, keywords, names, why):
    table = read_table(fcs(keywords, names=names))
    assert_array_equal(table.values, RAW)
    assert why in table.history[0]


def test_a_wide_matrix_on_many_events(fcs):
    rng = np.random.default_rng(0)
    light, matrix = rng.normal(0, 1000, (1000, 30)), np.eye(30) + rng.uniform(0, 0.02, (30, 30))
    names, order = [f"D{n}" for n in range(30)], rng.permutation(30)
    spill = ",".join(["30", *names, *map(str, matrix.ravel())])
    path = fcs({"SPILL": spill}, (light @ matrix)[:, order], [names[n] for n in order])
    assert_allclose(read_table(path).data[names], light, atol=0.01)


def test_transformed_values_stay_as_stored_even_if_unmarked(fcs):
    events = np.arcsinh(stained()[0] / 150).astype(np.float32)
    path = fcs({"SPILL": MATRIX, "$P2G": 4}, events)
    assert_array_equal(read_table(path).values, events[:, 1:])
    with pytest.raises(InputError, match="already transformed"):
        read_table(path, spillover=pd.DataFrame({"B-A": [1, 0], "R-A": [0.5, 1]}))
    with pytest.raises(InputError, match=r"'a\.fcs' are transformed"):
        open_table([path, fcs(name="raw.fcs")])


@pytest.mark.parametrize(
    "text",
    [
        "B-A,R-A\n1,0.5\n0,1\n",
        '"","B-A :: CD3","R-A :: CD4"\n"B-A :: CD3",1,0.5\n"R-A :: CD4",0,1\n',
        "B.A\tR.A\nR.A\t0\t100\nB.A\t100\t50\n",
    ],
)
def test_the_users_matrix_replaces_the_files(fcs, write, text):
    path = fcs({"SPILL": "2,B-A,R-A,1,0.1,0.1,1"})
    assert_array_equal(read_table(path, spillover=write(text, "m.csv")).values, COMPENSATED)
    assert_array_equal(read_table(path, spillover="none").values, RAW)


@pytest.mark.parametrize("text", ["B-A,R-A\n1,0.5\n", "B-A,R-A\n0,1\n1,0\n", "a,b\nc,d\ne,f\n", ""])
def test_a_wrong_matrix_is_named(fcs, write, text):
    with pytest.raises(InputError, match=r"m\.csv: "):
        read_table(fcs(), spillover=write(text, "m.csv"))


def test_files_are_matched_by_channel_and_compensated_each_by_its_own_matrix(fcs):
    names = ["R-A:CD4", "B-A:CD3e", "FSC-A", "V-A:CD8"]
    table = open_table([fcs({"SPILL": MATRIX}), fcs({}, [[6, 5, 4, 3]], names, "b.fcs")])
    assert table.data[NAMES[1:]].to_numpy().tolist() == [*COMPENSATED.tolist(), [5, 6]]
    assert as_text(table.row_info.index).tolist() == ["a.fcs:1", "a.fcs:2", "a.fcs:3", "b.fcs:1"]
    assert table.row_info["file"].cat.codes.tolist() == [0, 0, 0, 1]
    assert table.unused == {"not in every file": ["V-A"]}
    assert table.history[1].startswith("b.fcs: not compensated")
    assert "B-A is 'CD3', but 'CD3e' in b.fcs" in table.history[2]


@pytest.mark.parametrize(
    ("names", "cause"),
    [(["FSC-A", "B-A:CD4", "R-A:CD3"], "has moved"), (["FSC-A", "B-A", "V-A"], "differ in chan")],
)
def test_another_panel_is_refused(fcs, names, cause):
    with pytest.raises(InputError, match=cause):
        open_table([fcs(), fcs(names=names, name="b.fcs")])


def test_a_range_that_many_events_pass_is_not_believed(fcs):
    table = read_table(fcs({"$P2R": 100, "$P3R": 100}, stained()[0]))
    assert np.isfinite(table.values).all()


def test_events_stay_on_disk_and_travel_light(tmp_path):
    events = np.random.default_rng(0).normal(0, 100, (250_000, 20)).astype(np.float32)
    names = ["Time", "FSC-A", "SSC-A", *(f"D{n}" for n in range(17))]
    paths = [write_fcs(tmp_path / name, events, names) for name in ("a.fcs", "b.fcs")]
    tracemalloc.start()
    table = open_table(paths)
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < 12 * len(table)
    assert len(table.values.parts) == 4
    sent = pickle.dumps(table.values)
    assert len(sent) < 20_000
    rows = np.array([0, 249_999, 250_000, 480_000])
    assert_array_equal(pickle.loads(sent).take(rows), events[rows % 250_000])


@pytest.mark.parametrize("name", ["68983.fcs", "facscalibur_A02.fcs", "miltenyi_3.1.fcs"])
def test_public_files_agree_with_flowio(data, name):
    path = data / "formats" / "fcs" / name
    theirs = flowio.FlowData(path, ignore_offset_error=True).as_array()
    assert_allclose(open_table([path], spillover="none").array(), theirs, rtol=1e-6)
