"""ARFF, SOM_PAK, the corners of older formats, and formats that are only named."""

import gzip
import io
import pickle
import tarfile
from decimal import Decimal

import h5py
import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import sparse

from somics import InputError, read_table

ARFF = """% A comment, with commas
@RELATION 'my set'
@attribute name string
@attribute 'log P' REAL
@attribute mass\tinteger % in daltons
@attribute class { 'not, active', 1 }
@data
"""


def test_arff(read):
    table = read(ARFF + "'it\\'s', 1.5, ?, 1\n% between\n\"b 5%\",-2e1,3,'not, active', {2}\n")
    np.testing.assert_array_equal(table.values, [[1.5, np.nan], [-20, 3]])
    assert table.features == ["log P", "mass"]
    assert table.row_info["class"].to_dict() == {"it's": "1", "b 5%": "not, active"}


def test_sparse_arff_omits_zeros_and_first_classes(read):
    table = read(ARFF + "{0 a, 2 7, 3 1}\n{0 b, 1 ?}\n{0 c}, {5}\n")
    assert sparse.issparse(table.values)
    np.testing.assert_array_equal(table.array(), [[0, 7], [np.nan, 0], [0, 0]])
    assert table.row_info["class"].tolist() == ["1", "not, active", "not, active"]


def test_sompak(read):
    table = read("# made up\n2 hexa 3 1 bubble\n#n\u00a0len wid\n1 x a weight=2\n\n3 4 a 7\n5 .5\n")
    np.testing.assert_array_equal(table.values, [[1, np.nan], [3, 4], [5, 0.5]])
    assert table.features == ["len", "wid"]
    assert table.row_info["label"].tolist() == ["a", "a", None]
    assert read("2\n1 2\n3 4\n").shape == (2, 2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ARFF + "a,1,2\n", "line 8: it has 3 values, for 4"),
        (ARFF + "a,1,x,1\n", "line 8: .*'x'"),
        (ARFF + "{2000000000 1}\n", "line 8: its indices must be from 0 to 3"),
        (ARFF.replace("string", "relational"), "line 3 declares no"),
        (ARFF.replace("@data", ""), "cut short"),
        (ARFF, "no values"),
        ("2\n1 2\n3 a\n", "line 3 does not start with 2 numbers"),
        ("2\n#n a\n1 2\n", "1 names, for 2"),
    ],
)
def test_a_fault_is_named(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_the_order_of_genes_in_a_pcl_file_is_no_sample(read):
    assert read("UID\tNAME\tGORDER\tA\tB\ng1\tx\t2\t1\t2\ng2\ty\t7\t3\t4\n").features == ["A", "B"]


def test_quotes_inside_geo_characteristics(read):
    table = read(
        '!Sample_characteristics_ch1\t"size: 3""\t"size: a "big" one"\n!series_matrix_table_begin\n'
        "ID_REF\tGSM1\tGSM2\np\t1\t2\n!series_matrix_table_end\n"
    )
    assert table.column_info["size"].tolist() == ['3"', 'a "big" one']


def test_a_text_cell_does_not_change_a_workbooks_numbers(tmp_path):
    book = openpyxl.Workbook()
    for row in (["id", "a", "b"], ["x", 7.125, 1], ["y", 2.375, "0,5"]):
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    assert read_table(tmp_path / "a.xlsx").values.tolist() == [[7.125, 1], [2.375, 0.5]]


def test_parquet_decimals_are_numbers(tmp_path):
    pd.DataFrame({"a": [1.0, 2], "d": [Decimal("1.10"), None]}).to_parquet(tmp_path / "a.pq")
    np.testing.assert_array_equal(read_table(tmp_path / "a.pq").values, [[1, 1.1], [2, np.nan]])


def test_parquet_parts_are_read_in_order_and_by_name(tmp_path):
    for part in range(12):
        frame = pd.DataFrame({"a": [part], "b": [0.5]})
        frame.iloc[:, :: (-1) ** part].to_parquet(tmp_path / f"part.{part}.parquet")
    (tmp_path / "_SUCCESS").touch()
    assert read_table(tmp_path).values.tolist() == [[part, 0.5] for part in range(12)]
    frame.assign(c=1).to_parquet(tmp_path / "z.parquet")
    with pytest.raises(InputError, match=r"z\.parquet differ in columns"):
        read_table(tmp_path)


def test_the_keys_of_parquet_folders_are_annotations(tmp_path):
    frame = pd.DataFrame({"a": [1.5, 2], "site": ["x y", "z"]}, ["r1", "r2"])
    frame.to_parquet(tmp_path / "set.parquet", partition_cols=["site"])
    table = read_table(tmp_path / "set.parquet")
    assert pd.concat([table.data, table.row_info], axis=1).to_dict() == frame.to_dict()


def tar():
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w") as archive:
        archive.addfile(tarfile.TarInfo("a.tsv"))
    return file.getvalue()


FOREIGN = {
    "FASTQ": b"@read 1\nACGTN\n+\nIIIII\n",
    "BAM": b"BAM\x01\0\0\0\0",
    "SAM": b"@HD\tVN:1.6\nr\t0\tchr1\t5\t60\t4M\t*\t0\t0\tACGT\tIIII\n",
    "VCF": b"##fileformat=VCFv4.2\n#CHROM\tPOS\n1\t5\n",
    "R's RDS": b"X\n\0\0\0\x03\0\x04",
    "mzML": b'<?xml version="1.0"?>\n<indexedmzML>',
    "SDF": b"water\n  tool\n\n  1  0  0  0  0  0  0  0  0  0999 V2000\n",
    "PDF": b"%PDF-1.7\n",
    "zip": b"PK\x03\x04\x14\0",
    "tar": tar(),
    "Python's pickle": pickle.dumps([1]),
    "GEO's SOFT for a family": b"^DATABASE = x\n^SAMPLE = GSM1\n!sample_table_begin\nID\tVALUE\n",
}


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("name", FOREIGN)
def test_a_format_that_is_not_read_is_named(read, name, pack):
    with pytest.raises(InputError, match=f"its format is {name}"):
        read(pack(FOREIGN[name]))


@pytest.mark.parametrize(("entry", "name"), [("row_attrs", "loom"), ("x", "HDF5 of another")])
def test_other_hdf5_is_named(tmp_path, entry, name):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_group(entry)
    with pytest.raises(InputError, match=f"its format is {name}"):
        read_table(tmp_path / "a.h5")


@pytest.mark.parametrize("option", ["sheet", "layer", "spillover"])
def test_an_option_of_another_format_is_refused(read, option):
    with pytest.raises(InputError, match=f"`{option}` applies to"):
        read("id,a\nx,1\n", **{option: "none"})
