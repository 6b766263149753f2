"""Small files that would expand to gigabytes, each read by a process with a cap on memory."""

import gzip
import subprocess
import sys
import zipfile

import anndata
import h5py
import numpy as np
import openpyxl
import pyarrow as pa
import pytest
from pyarrow import parquet

READ = """
import resource, sys
from somics import InputError, read_table
resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
for path in sys.argv[1:]:
    try:
        print(read_table(path).shape)
    except InputError as error:
        print(error)
"""
MTX = "%%MatrixMarket matrix coordinate real general\n"

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the cap is Linux's")


def read_capped(folder):
    paths = sorted(folder.iterdir())
    done = subprocess.run([sys.executable, "-c", READ, *paths], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return dict(zip((path.name for path in paths), done.stdout.splitlines(), strict=True))


def write_workbook(path, cells):
    book = openpyxl.Workbook()
    for row in [["id", *(f"s{i}" for i in range(200))], *([name, *[0.5] * 200] for name in "ab")]:
        book.active.append(row)
    for (row, column), value in cells.items():
        book.active.cell(row, column, value)
    book.save(path)


def write_ods(path, *runs):
    """Each run is a number of rows, and whether their 90 cells hold a number."""
    cells = '<table:table-cell table:number-columns-repeated="90" {}/>'
    rows = "".join(
        f'<table:table-row table:number-rows-repeated="{count}">'
        + cells.format('office:value-type="float" office:value="0.5"' * filled)
        + "</table:table-row>"
        for count, filled in runs
    )
    with zipfile.ZipFile(path, "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr("content.xml", f'<table:table table:name="a">{rows}</table:table>')


def write_h5ad(path, huge):
    anndata.AnnData(np.ones((2, 3))).write_h5ad(path)
    with h5py.File(path, "a") as file:
        file.pop(huge, None)
        file.create_dataset(huge, (10**5, 10**5), "f4", chunks=True)


def test_what_expands_too_far_is_refused(tmp_path):
    for name, text in {"line.gz": b"0,", "lines.gz": b"1,2\n", "blank.gz": b"\n"}.items():
        (tmp_path / name).write_bytes(gzip.compress(text * 2**22) * 400)
    (tmp_path / "wide.gz").write_bytes(gzip.compress(b"0," * 2**22) * 25)
    (tmp_path / "shape.mtx").write_text(MTX + "2000000000 2000000000 1\n1 1 1\n")
    (tmp_path / "entries.mtx").write_text(MTX + "9 9 2000000000\n1 1 1\n")
    nominal = "".join(f"@attribute a{i} {{x,y}}\n" for i in range(20_000))
    (tmp_path / "a.arff").write_text(
        f"@relation r\n@attribute v real\n{nominal}@data\n" + "{}\n" * 50_000
    )
    write_ods(tmp_path / "a.ods", (10**6, True))
    write_h5ad(tmp_path / "a.h5ad", "X")
    with h5py.File(tmp_path / "10x.h5", "w") as file:
        for name in ("barcodes", "indptr"):
            file.create_dataset(f"matrix/{name}", (10**10,), "i8", chunks=True)
    zeros = pa.chunked_array([np.zeros(2**20)] * 40)
    parquet.write_table(pa.table({"a": zeros}), tmp_path / "rows.parquet")
    text = pa.DictionaryArray.from_arrays(np.zeros(10**4, "i4"), ["x" * 10**6])
    columns = pa.table({"a": np.ones(10**4), "note": text})
    parquet.write_table(
        columns, tmp_path / "text.parquet", store_schema=False, write_statistics=False
    )
    write_workbook(tmp_path / "diagonal.xlsx", {(9 * i, i): 1 for i in range(1, 5000)})
    with zipfile.ZipFile(tmp_path / "packed.xlsx", "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/sharedStrings.xml", bytes(2**28 + 1))
    for name, message in read_capped(tmp_path).items():
        assert "past the limit" in message, name


def test_only_what_is_used_takes_memory(tmp_path):
    write_workbook(tmp_path / "corner.xlsx", {(2**20, 2**14): " "})
    write_workbook(tmp_path / "last.xlsx", {(2**20, 1): " "})
    write_h5ad(tmp_path / "layer.h5ad", "layers/huge")
    write_h5ad(tmp_path / "raw.h5ad", "raw/X")
    write_ods(tmp_path / "z.ods", (3, True), (10**6, False), (1, True))
    shapes = ["(2, 200)", "(2, 200)", "(2, 3)", "(2, 3)", "(4, 90)"]
    assert list(read_capped(tmp_path).values()) == shapes
