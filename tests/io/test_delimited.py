import bz2
import gzip
import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from somics import InputError
from somics.io import numbers
from somics.io.grid import Grid, split_lines

pytestmark = pytest.mark.filterwarnings("error")

CLEAN = "id\ta\tb\ng1\t1.5\t-2\ng2\tNA\t4.25\ng3\t5\t6000.5\n"
CSV = CLEAN.replace("\t", ",")
VALUES = [[1.5, -2], [np.nan, 4.25], [5, 6000.5]]
GERMAN = CLEAN.replace("\t", ";").replace(".", ",")

SAME_TABLE = {
    "tabs": CLEAN,
    "commas": CSV,
    "commas and spaces": CSV.replace(",", ", "),
    "semicolons": CLEAN.replace("\t", ";"),
    "bars": CLEAN.replace("\t", "|"),
    "spaces": CLEAN.replace("\t", " "),
    "aligned": "  " + CLEAN.replace("\t", "   "),
    "decimal commas": GERMAN,
    "decimal commas and tabs": CLEAN.replace(".", ","),
    "decimal commas in quotes": 'id,a,b\ng1,"1,5",-2\ng2,,"4,25"\ng3,5,"6000,5"\n',
    "thousands commas": CLEAN.replace("6000", "6,000"),
    "thousands points": GERMAN.replace("6000", "6.000"),
    "thousands spaces": GERMAN.replace("6000", "6\u00a0000"),
    "a typeset minus": CLEAN.replace("-", "\u2212"),
    "exponents": CLEAN.replace("6000.5", "6.0005E+03"),
    "all in quotes": '"' + CSV.replace(",", '","').replace("\n", '"\n"')[:-1],
    "a byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN[:-1],
    "empty rows": "\n" + CSV.replace("\n", "\n\n,,\n  \n"),
    "comments": '# made by "x, y\n#\n' + CSV.replace("g2", "# a remark\ng2") + "# end\n",
    "a comment of three cells": "# one, two, three\n" + CSV,
    "a title": "Results of run 4\n" + CLEAN,
    "a padded title": "Results,,\n,,\n" + CSV,
    "a title over spaces": "The results of our run 4\n" + CLEAN.replace("\t", " "),
    "details of an export": "Exported,2024-01-01\nRows,3\n\n" + CSV,
    "a hint for Excel": "sep=;\n" + GERMAN,
    "trailing separators": CLEAN.replace("\n", "\t\n"),
    "trailing separators in rows only": CSV.replace("\n", ",\n").replace(",\n", "\n", 1),
    "a trailing separator in the header only": CSV.replace("\n", ",\n", 1),
    "an empty first column": "".join(f",{line}\n" for line in CSV.split()),
    "write.table": '"a" "b"\n"g1" 1.5 -2\n"g2" NA 4.25\n"g3" 5 6000.5\n',
    "write.table with tabs": CLEAN.removeprefix("id\t"),
    "write.table with trailing tabs": CLEAN.removeprefix("id\t").replace("\n", "\t\n"),
    "write.table with an id column": "id a b\n1 g1 1.5 -2\n2 g2 NA 4.25\n3 g3 5 6000.5\n",
    "write.csv": '"","a","b"\n"g1",1.5,-2\n"g2",NA,4.25\n"g3",5,6000.5\n',
    "pandas' index": ",id,a,b\n0,g1,1.5,-2\n1,g2,,4.25\n2,g3,5,6000.5\n",
    "names last": "a,b,id\n1.5,-2,g1\n,4.25,g2\n5,6000.5,g3\n",
    "a header in a comment": "# from biom\n#OTU ID" + CLEAN.removeprefix("id"),
    "padded names": CLEAN.replace("\t", " \t"),
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    **{word: CLEAN.replace("NA", word) for word in ["", "nan", "null", "#N/A", "N/a", "-", "?"]},
}


def assert_clean(table):
    assert table.data.index.tolist() == ["g1", "g2", "g3"]
    assert table.data.columns.tolist() == ["a", "b"]
    np.testing.assert_array_equal(table.data, VALUES)


@pytest.mark.parametrize("name", SAME_TABLE)
def test_every_way_to_save_a_table_gives_the_same_table(read, name):
    assert_clean(read(SAME_TABLE[name]))


@pytest.mark.parametrize(
    ("text", "warning", "notes"),
    [
        (CSV.replace("\n", "\n,mg,mg\n", 1), "line 2", {"note": ["mg", "mg"]}),
        (CSV.replace("\n", "\n,-,-\n", 1), "line 2", {"note": ["-", "-"]}),
        (CSV.replace("\n", "\nclass,0,1\n", 1), "line 2", {"class": ["0", "1"]}),
        (",treated,treated\n" + CSV, "line 1", {"note": ["treated", "treated"]}),
        (CSV + "Total,6.5,6002.75\n", "line 5 holds totals", {}),
    ],
)
def test_rows_that_are_not_data(read, text, warning, notes):
    with pytest.warns(UserWarning, match=warning):
        table = read(text)
    assert_clean(table)
    assert table.column_info.to_dict("list") == notes


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("4.25", "oops"), r"line 3, column 3 \('b'\): 'oops' is not a number"),
        (CLEAN.replace("1.5", "oops"), r"line 2, column 2 \('a'\): 'oops'"),
        ("\n# x\n" + CLEAN.replace("4.25", "#DIV/0!"), "line 5, column 3"),
        ("id,a,b\ng1,n.d.,n.d.\ng2,1,2\ng3,3,4\n", "line 2, column 2"),
        ("id,a,b\ng1,1,n.d.\ng2,1,n.d.\ng3,3,4\ng4,3,n.d.\n", "line 2, column 3"),
        ("id,a,b\ng1,1,<1\ng2,1,<2\ng3,3,4\ng4,3,<3\n", "line 2, column 3"),
        ("a,b\n1.5,1\noops,2\n2.5,3\n", "line 3, column 1"),
        ("g1,oops,2,3\ng2,1,2,3\ng3,1,2,3\n", "line 1, column 2"),
        (CLEAN.replace("4.25", "-Inf"), "line 3, column 3.*infinite"),
        (CLEAN.replace("4.25", "1e999"), "line 3, column 3.*infinite"),
        ("id\ta\tb\ng1\t1,234\t5\ng2\t7\t8\n", "line 2, column 2.*'1,234' is ambiguous"),
        ("id\ta\tb\ng1\t1,234\t5\ng2\t2,345\t8\n", "'1,234' is ambiguous"),
        ("id;a;b\ng1;1.234;5\ng2;7;8\n", "'1.234' is ambiguous"),
        (CLEAN.replace("\t4.25", ""), "line 3 has 2 fields, not 3"),
        (CLEAN.replace("\t-2", ""), "line 2 has 2 fields, not 3"),
        ("a,b,c\n1,2\n3,4,5\n6,7,8\n", "line 2 has 2 fields, not 3"),
        ("g1,1\ng2,1,2\ng3,1,2\n", "line 1 has 2 fields, not 3"),
        (CLEAN.replace("\t4.25", "").replace("\n", "\t\n"), "line 3 has 2 fields, not 3"),
        (CLEAN.replace("4.25", "4\t25"), "line 3 has 4 fields, not 3"),
        (CLEAN.replace("\tb", ""), "line 2 has 3 fields, not 2"),
        (CSV.replace("g2", '"g2'), "line 3 opens a quote"),
        (CSV.replace("g1", '"g1').replace("g3", 'g3"'), "line 2 opens a quote"),
        ("x,0,1,2,4\na,5,2,9,1\nb,7,3,8,2\nc,1,9,2,2\n", "line 1 may be a header"),
        ("", "no values"),
        ("id,a,b\n", "no values"),
        ("id,a,b\ng1,,\n", "no values"),
        ("id,a\ng1,x\n", "no column holds numbers"),
        (CLEAN.replace("g2", "g\xe9").encode("latin-1"), "line 3 is not UTF-8"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (gzip.compress(CLEAN.encode())[:-12], "cannot be read"),
    ],
)
def test_a_fault_is_named_with_its_place(read, text, message):
    with warnings.catch_warnings(), pytest.raises(InputError, match=f"table.txt: .*{message}"):  # noqa: PT012
        warnings.simplefilter("ignore")
        read(text)


def test_a_stray_word_is_found_beyond_the_sampled_rows(read):
    rows = [f"g{i}\t{i}.5\t1" for i in range(100_000)]
    rows[90_001] = "g\t1\toops"
    with pytest.raises(InputError, match="line 90003, column 3"):
        read("id\ta\tb\n" + "\n".join(rows))


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("id\ta\tb\ng1\t1,234\t0,5\n", 1.234),
        ("id\ta\tb\ng1\t1,234\t0.5\n", 1234),
        ("id\ta\tb\ng1\t1,234\t1,234,567\n", 1234),
        ("id;a;b\ng1;1,234;5\n", 1.234),
        ("id;a;b\ng1;1.234;0,5\n", 1234),
        ("id;a;b\ng1;1.234;2.345\n", 1.234),
        ("id,a,b\ng1,1.234,5\n", 1.234),
    ],
)
def test_other_cells_settle_what_a_mark_means(read, text, value):
    assert read(text).data.iloc[0, 0] == value


@pytest.mark.parametrize("heading", ["id", "", "what"])
def test_names_stay_as_written(read, heading):
    names = ["nan", "NA", "007", "1e5", "=1+1", "5'", '3" disk', "</script><b>", "#N/A"]
    text = f"{heading}\tNA\ty\tx\n" + "".join(f"{name}\t1\t2\t3\n" for name in names)
    table = read(text)
    assert table.data.index.tolist() == names
    assert table.data.columns.tolist() == ["NA", "y", "x"]


@pytest.mark.parametrize("heading", ["id", "", "what"])
def test_names_that_all_look_like_numbers_stay_text(read, heading):
    with warnings.catch_warnings(action="ignore"):
        table = read(f"{heading},a,b\nnan,1,2\nNA,3,4\n007,5,6\n")
    assert table.data.index.tolist() == ["nan", "NA", "007"]


def test_dates_and_duplicates_are_kept_with_a_warning(read):
    with pytest.warns(UserWarning, match="dates|duplicate") as caught:
        table = read("gene,a,a\n1-Mar,1,2\n1-Mar,3,4\n")
    assert len(caught) == 3
    assert table.data.index.tolist() == ["1-Mar", "1-Mar"]
    assert table.data.columns.tolist() == ["a", "a"]


@pytest.mark.parametrize(
    "text",
    [
        "gene,0,10,20\na,1,2,3\nb,4,5,6\n",
        ",0,10,20\na,1,2,3\nb,4,5,6\n",
        "0,10,20\na,1,2,3\nb,4,5,6\n",
        "what,0,10,20\na,1.5,2.5,3.5\nb,4.5,5.5,6.5\n",
        "Time (min),0,10,20\na,1,2,3\nb,4,5,6\n",
        "what,0,10,20\ng1,9,2,3\ng2,4,9,6\n",
    ],
)
def test_a_header_of_time_points(read, text):
    table = read(text)
    assert table.data.columns.tolist() == ["0", "10", "20"]
    assert len(table.data) == 2


@pytest.mark.parametrize(
    ("text", "names"),
    [("a,1,2,3\nb,4,9,6\nc,3,2,7\n", list("abc")), ("1,2,3\n4,9,6\n3,2,7\n", list("123"))],
)
def test_no_header(read, text, names):
    with pytest.warns(UserWarning, match="no header"):
        table = read(text)
    assert table.data.index.tolist() == names
    assert table.data.to_numpy().tolist() == [[1, 2, 3], [4, 9, 6], [3, 2, 7]]


def test_a_value_does_not_depend_on_the_cells_around_it(read):
    values = np.random.default_rng(0).random(200).tolist()
    text = "id,a\n" + "".join(f"g{i},{value}\n" for i, value in enumerate(values))
    assert read(text + "odd,1 000\n").data.iloc[:-1].equals(read(text).data)


def test_a_first_row_that_is_mostly_missing_is_no_title(read):
    with pytest.warns(UserWarning, match="line 2 is read as data"):
        assert read("Title\na,1,,,\nb,1,2,3,4\nc,4,2,3,1\n").data.shape == (3, 4)


def test_one_column_with_decimal_commas(read):
    assert read("body mass\n1,5\n2\n3,25\n").data["body mass"].tolist() == [1.5, 2, 3.25]


def test_blanks_in_names_are_no_separator(read):
    table = read("id,a\nrat 1 day 2 x,5\nrat 2 day 4 x,6\n")
    assert table.data["a"].to_dict() == {"rat 1 day 2 x": 5, "rat 2 day 4 x": 6}
    assert read("id a b\ngi|1|x 1 2\ngi|2|x 3 4\n").data.index[0] == "gi|1|x"


def test_no_column_of_names(read):
    table = read("x,y,species\n" + "5,1.5,setosa\n6,2.5,virginica\n" * 3)
    assert table.data.shape == (6, 2)
    assert table.data.index.tolist() == list("123456")
    assert table.row_info["species"].tolist() == ["setosa", "virginica"] * 3


@pytest.mark.parametrize("names", [range(1, 7), range(9000, 100, -300)])
def test_numeric_names_under_an_unknown_heading(read, names):
    with pytest.warns(UserWarning, match="'clone' numbers the rows"):
        table = read("clone,a,b\n" + "".join(f"{name},0.5,1.5\n" for name in names))
    assert table.data.index.tolist() == [str(name) for name in names]


def test_text_and_label_columns_are_annotations(read):
    text = (
        'id,a,note,class,b,dose\ng1,1.5,"x,\n""y""",0,-2,01\ng2,,,1,4.25,high\ng3,5,z,0,6000.5,2\n'
    )
    table = read(text, annotations=["dose"])
    assert_clean(table)
    assert table.row_info.to_dict("list") == {
        "note": ['x, "y"', None, "z"],
        "class": ["0", "1", "0"],
        "dose": ["01", "high", "2"],
    }


def test_labels_that_differ_only_in_case_are_pointed_out(read):
    with pytest.warns(UserWarning, match="'Tumour' and 'tumour'"):
        read("id,class,a\ng1,tumour,1\ng2,Tumour,2\n")


def test_transposing_exchanges_everything(read):
    table = read("#1.2\n1\t2\nName\tDescription\ts1\ts2\ng\tx\t1\t2\n").transposed()
    assert table.data.index.tolist() == table.row_info.index.tolist() == ["s1", "s2"]
    assert table.column_info["Description"].tolist() == ["x"]
    assert table.samples == "rows"


@settings(max_examples=150)
@given(
    data=st.data(),
    shape=st.tuples(st.integers(2, 6), st.integers(2, 5)),
    style=st.sampled_from([("\t", "."), ("\t", ","), (",", "."), (";", ","), (" ", ".")]),
    quoting=st.sampled_from([0, 1, 2]),
    corner=st.sampled_from(["id", "what", False]),
)
def test_what_pandas_writes_reads_back(read, data, shape, style, quoting, corner):
    cells = st.floats(-1e12, 1e12, allow_subnormal=False) | st.just(np.nan)
    size = shape[0] * shape[1]
    values = data.draw(st.lists(cells, min_size=size, max_size=size))
    names = st.text("xyz,;'\" é", min_size=1).map(lambda name: f"g{name}x")
    rows = data.draw(st.lists(names, min_size=shape[0], max_size=shape[0], unique=True))
    frame = pd.DataFrame(np.reshape(values, shape), rows, list("abcde"[: shape[1]]))
    frame.iloc[0, 0] = 0.5
    text = frame.to_csv(
        sep=style[0], decimal=style[1], quoting=quoting, index_label=corner, na_rep="NA"
    )
    table = read(text)
    assert table.data.index.tolist() == rows
    assert table.data.columns.tolist() == frame.columns.tolist()
    np.testing.assert_array_equal(table.data, frame)


@given(st.lists(st.booleans(), min_size=1, max_size=9).filter(any))
def test_any_columns_can_be_cut_out(wanted):
    cells = np.arange(3 * len(wanted)).reshape(3, -1).astype(str)
    grid = Grid(list(map("\t".join, cells)), [1, 2, 3])
    assert grid.select(np.flatnonzero(wanted)) == list(map("\t".join, cells[:, wanted]))


@pytest.mark.parametrize("cells_at_once", [2, 6, 1000])
def test_each_stray_is_found_once_and_moves_no_number(monkeypatch, cells_at_once):
    monkeypatch.setattr(numbers, "_CHUNK_CELLS", cells_at_once)
    third = repr(1 / 3)
    lines = [f"{third}\t2", "n.d.\t-Inf", f"n.d. \t{third}", "NA\tn.d.", "1e999\t-Inf", "1\r2\t5%"]
    values, strays = numbers.parse_numbers(split_lines(lines, "\t"), [0, 1], numbers.Notation())
    assert strays == [
        (1, 0, "n.d.", False),
        (1, 1, "-Inf", True),
        (3, 1, "n.d.", False),
        (4, 0, "1e999", True),
        (5, 0, "1\r2", False),
    ]
    assert values[~np.isnan(values)].tolist() == [1 / 3, 2, 1 / 3, 5]


@pytest.mark.parametrize("negative", ["({}.5)", "{}.5-"])
def test_a_column_with_an_accountants_negatives_is_not_taken_for_text(read, negative):
    lines = [f"g{n}\t{negative.format(n) if n else 0.5}\t{n}.25\n" for n in range(6)]
    with pytest.raises(InputError, match=r"line 3, column 2 \('a'\): .* is not a number"):
        read("id\ta\tb\n" + "".join(lines))
