"""A small file of each format: read as it is, and then damaged."""

import gzip
import sys
import warnings

import anndata
import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from fcs_files import write_fcs
from somics import InputError, read_table
from somics.io.labels import read_labels
from somics.io.read import open_table

FRAME = pd.DataFrame([[1.0, 2], [3, 40]], ["g1", "007"], ["GSM1", "GSM2"], dtype=float)
GCT = "#1.2\n2|2\nName|Description|GSM1|GSM2\ng1|5|1|2\n007|6|3|40\n"
SERIES = (
    '!Series_title|"A "quoted title"\n!Sample_title|"one"|"two"\n'
    '!Sample_characteristics_ch1|"age: 5"|"sex: F"\n!Sample_characteristics_ch1|"sex: M"|""\n'
    '!series_matrix_table_begin\n"ID_REF"|"GSM1"|"GSM2"\n"g1"|1|2\n"007"|3|40\n'
    "!series_matrix_table_end\n"
)
# Each text, with | for a tab, and the annotations of its rows and of its columns.
TEXTS = {
    "plain": ("id|class|GSM1|GSM2\ng1|0|1|2\n007|1|3|40\n", ["class"], {}),
    "GCT 1.2": (GCT, ["Description"], {}),
    "GCT 1.3": (
        "#1.3\n2|2|1|1\nid|entrez|GSM1|GSM2\ndose|na|0|10\ng1|5|1|2\n007|6|3|40\n",
        ["entrez"],
        {"dose": ["0", "10"]},
    ),
    "RES": (
        "Description|Accession|GSM1||GSM2\n|x||y\n2\nd|g1|1|A|2|P\nd|007|3|M|40|P\n",
        ["Description"],
        {},
    ),
    "PCL": (
        "YORF|NAME|GWEIGHT|GSM1|GSM2\nEWEIGHT|||1|1\ng1|x|1|1|2\n007|y|1|3|40\n",
        ["NAME", "GWEIGHT"],
        {"EWEIGHT": ["1", "1"]},
    ),
    "CDT": (
        "GID|YORF|GWEIGHT|GSM1|GSM2\nAID|||ARRY1X|ARRY0X\nGENE1X|g1|1|1|2\nGENE0X|007|1|3|40\n",
        ["GID", "GWEIGHT"],
        {"AID": ["ARRY1X", "ARRY0X"]},
    ),
    "SOFT": (
        "^DATABASE = Geo\n^SUBSET = 1\n!subset_description = ill\n!subset_sample_id = GSM2\n"
        "!subset_type = state\n!dataset_table_begin\nID_REF|IDENTIFIER|GSM1|GSM2|Gene ID\n"
        "g1|x|1|2|780\n007|y|3|40|5982\n!dataset_table_end\n",
        ["IDENTIFIER", "Gene ID"],
        {"state": [None, "ill"]},
    ),
    "series matrix": (
        SERIES,
        [],
        {"title": ["one", "two"], "age": ["5", None], "sex": ["M", "F"]},
    ),
    "featureCounts": (
        '# Program:featureCounts; Command:"x"\nGeneid|Chr|Start|End|Strand|Length|GSM1|GSM2\n'
        "g1|1|10|20|+|11|1|2\n007|2|30|40|-|11|3|40\n",
        ["Chr", "Start", "End", "Strand", "Length"],
        {},
    ),
    "htseq-count": ("|GSM1|GSM2\n__no_feature|9|9\ng1|1|2\n007|3|40\n__ambiguous|9|9\n", [], {}),
}


def tabbed(text):
    return text.replace("|", "\t").encode()


def write_workbook(path, **sheets):
    book = openpyxl.Workbook(write_only=True)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


ROWS = [["id", *FRAME], *FRAME.reset_index().to_numpy().tolist()]
WRITERS = {
    "a.XLSX": lambda path: write_workbook(path, data=[["Title"], [], *ROWS], notes=[["Read me"]]),
    "text.xls": FRAME.to_csv,
    "index.parquet": FRAME.to_parquet,
    "column.parquet": FRAME.reset_index(names="what").to_parquet,
    "dense.h5ad": lambda path: anndata.AnnData(FRAME).write_h5ad(path),
    "sparse.h5ad": lambda path: anndata.AnnData(
        sparse.csr_matrix(FRAME.astype(int)), FRAME[[]], FRAME.T[[]]
    ).write_h5ad(path),
}


def assert_frame(table):
    pd.testing.assert_frame_equal(
        table.data, FRAME, check_names=False, check_index_type=False, check_column_type=False
    )
    assert table.row_info.index.equals(table.data.index)
    assert table.column_info.index.equals(table.data.columns)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "pack", [bytes, gzip.compress, lambda text: text.replace(b"\n", b"\t\r\n")]
)
@pytest.mark.parametrize("name", TEXTS)
def test_text_formats(read, name, pack):
    text, row_info, column_info = TEXTS[name]
    table = read(pack(tabbed(text)))
    assert_frame(table)
    assert table.row_info.columns.tolist() == row_info
    assert table.column_info.to_dict("list") == column_info
    assert table.kind == ("counts" if "count" in name.lower() else "values")
    assert table.samples == (None if name == "plain" else "columns")


@pytest.mark.parametrize("name", WRITERS)
def test_binary_formats(tmp_path, name):
    WRITERS[name](tmp_path / name)
    assert_frame(read_table(tmp_path / name))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (GCT.replace("2|2", "2|3"), "line 2 declares 3 samples, but the file has 2"),
        (GCT.replace("2|2", "5|2"), "line 2 declares 5 rows, but the file has 2"),
        (GCT.replace("|40", "|x").replace("1|2\n0", "1|y\n0"), "line 4, column 4"),
        (SERIES.replace("!series_matrix_table_end", ""), "cut short"),
        (SERIES.replace('"g1"|1|2\n"007"|3|40\n', ""), "no values, as is usual for an RNA-seq"),
        ("^SERIES = GSE1\n", "holds no table"),
        ("2 2 1\n# A B\n0 1\n", "holds labels"),
    ],
)
def test_a_fault_is_named(read, text, message):
    with pytest.raises(InputError, match=f"table.txt: .*{message}"):
        read(tabbed(text))


def test_a_missing_file_or_extra_is_named(tmp_path, monkeypatch):
    with pytest.raises(InputError, match=r"none\.tsv: .*No such file"):
        read_table(tmp_path / "none.tsv")
    monkeypatch.setitem(sys.modules, "h5py", None)
    with pytest.raises(InputError, match=r"pip install 'somics\[h5ad\]'"):
        read_table(tmp_path / "a.h5ad")


def test_sheets(tmp_path):
    path = write_workbook(
        tmp_path / "a.xlsx", notes=[["x"]], raw=ROWS, bad=[[], *ROWS, ["g3", 5, "oops"]]
    )
    with pytest.warns(UserWarning, match="read sheet 'raw', and not 'notes', 'bad'"):
        assert_frame(read_table(path))
    with pytest.raises(InputError, match="line 5, column 3"):
        read_table(path, sheet="bad")
    with pytest.raises(InputError, match="no sheet 'x', only 'notes', 'raw', 'bad'"):
        read_table(path, sheet="x")


def test_parquet_keeps_labels_and_infinities_out_of_the_data(tmp_path):
    FRAME.assign(dose=[1, 2], sick=[True, False]).to_parquet(tmp_path / "a.parquet")
    assert_frame(read_table(tmp_path / "a.parquet", annotations=["dose"]))
    FRAME.replace(40, np.inf).to_parquet(tmp_path / "a.parquet")
    with pytest.raises(InputError, match="row 2, column 'GSM2' is infinite"):
        read_table(tmp_path / "a.parquet")


def test_a_huge_sparse_matrix_is_read_but_not_expanded(tmp_path):
    anndata.AnnData(sparse.csr_matrix((70_000, 70_000))).write_h5ad(tmp_path / "a.h5ad")
    table = read_table(tmp_path / "a.h5ad")
    with pytest.raises(InputError, match="70,000 x 70,000 is past the limit"):
        table.array()


PIECES = [bytes([byte]) for byte in b'\t\n\r ,;|"#.-0e9x>\0\xff'] + ["²\u00a0٣".encode(), b""]
EDITS = st.lists(
    st.tuples(st.floats(0, 1), st.sampled_from([0, 1, 1, 3, 20, 10**6]), st.sampled_from(PIECES)),
    min_size=1,
    max_size=5,
)


def only_our_error(reader, path, content, edits):
    for place, length, piece in edits:
        start = int(place * len(content))
        content = content[:start] + piece + content[start + length :]
    path.write_bytes(content)
    try:
        with warnings.catch_warnings(action="ignore"):
            return reader(path)
    except InputError as error:
        message = str(error)
    assert message.startswith(str(path))
    assert "\n" not in message
    return None


def assert_sound(table):
    if table is not None:
        assert table.data.shape == (len(table.row_info), len(table.column_info))
        assert table.data.size
        assert not np.isinf(table.data.to_numpy()).any()


@settings(max_examples=600)
@given(
    text=st.sampled_from([text for text, *_ in TEXTS.values()] + [">a\nACGTNAC\n>b\nGGCAT\n"]),
    separator=st.sampled_from("\t,; "),
    edits=EDITS,
)
def test_damaged_text(tmp_path, text, separator, edits):
    content = text.replace("|", separator).encode()
    assert_sound(
        only_our_error(lambda path: open_table([path], window=4), tmp_path / "a", content, edits)
    )


@pytest.mark.parametrize("name", ["a.XLSX", "index.parquet", "sparse.h5ad", "a.fcs"])
@given(edits=EDITS)
def test_damaged_binary_files(tmp_path, name, edits):
    whole = tmp_path / f"whole-{name}"
    if not whole.exists():
        WRITERS.get(name, lambda path: write_fcs(path, FRAME, ["B", "R"]))(whole)
    assert_sound(only_our_error(read_table, tmp_path / name, whole.read_bytes(), edits))


@settings(max_examples=200)
@given(content=st.sampled_from([b"2 2 1\n# A B\n0 1\n", b"id,class\na,A\nb,B\n"]), edits=EDITS)
def test_damaged_labels(tmp_path, content, edits):
    labels = only_our_error(lambda path: read_labels(path, "ab"), tmp_path / "a", content, edits)
    assert labels is None or len(labels) == 2
