"""10x's folders and files, Matrix Market, and the matrices of an AnnData."""

import gzip

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy import sparse

from somics import InputError, read_table
from somics.io.read import take_table

MTX = "%%MatrixMarket matrix coordinate integer general\n%\n3 2 4\n1 1 5\n2 2 1\n3 1 9\n3 2 2\n"
COUNTS = np.array([[5, 0, 9], [0, 1, 2]])
IDS, SYMBOLS, CELLS = ["E1", "E2", "E3"], ["NA", "NA", "CD3"], ["AAC-1", "AAG-1"]
TYPES = ["Gene Expression", "Gene Expression", "Antibody Capture"]


def write_folder(folder, version, prefix=""):
    lists = [IDS, SYMBOLS, TYPES][:version]
    texts = {
        "matrix.mtx": MTX,
        "barcodes.tsv": "\n".join(CELLS),
        "genes.tsv" if version == 2 else "features.tsv": "\n".join(
            map("\t".join, zip(*lists, strict=True))
        ),
    }
    folder.mkdir(exist_ok=True)
    pack, suffix = (bytes, "") if version == 2 else (gzip.compress, ".gz")
    for name, text in texts.items():
        (folder / f"{prefix}{name}{suffix}").write_bytes(pack(text.encode()))
    return folder


def write_h5(path, version):
    matrix = sparse.csc_array(COUNTS.T)
    entries = {name: getattr(matrix, name) for name in ("data", "indices", "indptr", "shape")}
    lists = {"genes": IDS, "gene_names": SYMBOLS}
    if version == 3:
        lists = {"features/id": IDS, "features/name": SYMBOLS, "features/feature_type": TYPES}
    entries |= {name: np.array(text, "S") for name, text in {**lists, "barcodes": CELLS}.items()}
    with h5py.File(path / "a.h5", "w") as file:
        for name, entry in entries.items():
            file[f"{'matrix' if version == 3 else 'GRCh38'}/{name}"] = entry
    return path / "a.h5"


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize(
    "save",
    [
        write_folder,
        write_h5,
        lambda path, version: write_folder(path, version, "GSM1_"),
        lambda path, version: write_folder(path / "hg19", version).parent,
    ],
)
def test_10x(tmp_path, save, version):
    table, genes = read_table(save(tmp_path, version)), 3 if version == 2 else 2
    assert sparse.issparse(table.values)
    assert (table.kind, table.samples) == ("counts", "rows")
    assert table.array().tolist() == COUNTS[:, :genes].tolist()
    assert table.features == ["NA", "NA-1", "CD3"][:genes]
    assert table.column_info["gene_id"].tolist() == IDS[:genes]
    assert table.row_info.index.tolist() == CELLS
    if version == 3:
        assert table.unused == {"Antibody Capture": ["CD3"]}
        assert table.row_info["CD3"].tolist() == [9, 2]


def test_one_of_several_samples_must_be_chosen(tmp_path):
    write_folder(write_folder(tmp_path, 2, "a_"), 2, "b_")
    with pytest.raises(InputError, match=r"several matrices.*a_matrix\.mtx"):
        read_table(tmp_path)
    (tmp_path / "a_barcodes.tsv").write_text("one\n")
    assert read_table(tmp_path / "b_matrix.mtx").shape == (2, 3)
    with pytest.raises(InputError, match=r"3 x 2, but .*a_barcodes\.tsv has 1"):
        read_table(tmp_path / "a_matrix.mtx")


def test_the_folder_and_the_file_of_cell_ranger_agree(data):
    path = data / "single_cell/10x_v3/filtered_feature_bc_matrix"
    pd.testing.assert_frame_equal(read_table(path).data, read_table(path.with_suffix(".h5")).data)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (MTX, COUNTS.T.tolist()),
        ("%%MatrixMarket matrix coordinate pattern symmetric\n2 2 1\n2 1\n", [[0, 1], [1, 0]]),
        ("%%MatrixMarket matrix array real general\n2 2\n1\n2\n3\n4.5\n", [[1, 3], [2, 4.5]]),
        ("%%MatrixMarket matrix array real symmetric\n2 2\n1\n2\n3\n", [[1, 2], [2, 3]]),
        ("%%MatrixMarket matrix array real skew-symmetric\n2 2\n2\n", [[0, -2], [2, 0]]),
    ],
)
def test_matrix_market_alone_is_read_as_it_is(read, text, expected):
    assert read(text).array().tolist() == expected


@pytest.mark.parametrize("last", ["3 2.5 2\n", "3 2 2,5\n", "3 2 2x", "3 2 2\0\n", "9 2 2\n", ""])
def test_a_wrong_entry_is_refused(read, last):
    with pytest.raises(InputError):
        read(MTX.replace("3 2 2\n", last))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(place=st.integers(14, len(MTX)), junk=st.binary(max_size=3), cut=st.integers(0, 3))
def test_a_damaged_matrix_is_read_or_refused(read, place, junk, cut):
    try:
        table = read(MTX[:place].encode() + junk + MTX[place + cut :].encode())
    except InputError:
        return
    assert np.isfinite(table.values.data).all()


@pytest.fixture
def cells():
    cells = anndata.AnnData(sparse.csr_matrix(COUNTS), pd.DataFrame({"type": ["T", "B"]}, CELLS))
    cells.raw = cells
    cells = cells[:, :2].copy()
    cells.layers["double"] = 2 * cells.X
    cells.obsm["X_pca"] = np.array([[0.5], [1.5]])
    return cells


@pytest.mark.parametrize(
    ("layer", "expected"),
    [
        (None, COUNTS[:, :2]),
        ("raw", COUNTS),
        ("double", 2 * COUNTS[:, :2]),
        ("X_pca", [[0.5], [1.5]]),
        ("pca", [[0.5], [1.5]]),
    ],
)
def test_a_layer_is_chosen_in_a_file_and_in_memory(tmp_path, cells, layer, expected):
    cells.write_h5ad(path := tmp_path / "a.h5ad")
    backed = anndata.read_h5ad(path, backed="r")
    tables = [take_table(cells, layer=layer), take_table(backed, layer=layer)]
    for table in (read_table(path, layer=layer), *tables):
        np.testing.assert_array_equal(table.array(), expected)
        assert table.row_info["type"].tolist() == ["T", "B"]


def test_a_wrong_layer_shows_the_choices(cells):
    with pytest.raises(InputError, match="can be: X, raw, double, X_pca"):
        take_table(cells, layer="counts")
    with pytest.raises(ValueError, match="`layer` does not apply"):
        take_table(COUNTS, layer="raw")
