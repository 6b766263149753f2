"""Files as the field's tools really wrote them."""

import numpy as np
import pandas as pd
import pytest

from somics import InputError, read_table

# The shape, and the names and value of the second cell of the first row.
FILES = {
    "counts/htseq_yeast_twocolumns.tsv": ((7124, 2), "15S_rRNA", "column 4", 0),
    "counts/pasilla_gene_counts.tsv": ((14599, 7), "FBgn0000003", "untreated2", 0),
    "counts/featurecounts_airway_subset.txt": (
        (20, 8),
        "C1orf127",
        "Bam_org/UNT_SRR1039512_subset.bam",
        8,
    ),
    "fcs/68983.fcs": ((19225, 11), "1", "Pacific Blue-A:CD8", 30.366041),
    "fcs/facscalibur_A02.fcs": ((37395, 5), "1", "FL2-H:FL2-Height", 10 ** (4 / 1024)),
    "fcs/miltenyi_3.1.fcs": ((10000, 9), "1", "FL2-H:V2-H", 1.0939966),
    "gct/Breast_A.gct": ((1213, 98), "3.8-1", "S46", -0.226),
    "gct/p100.gct": ((96, 96), "10011_DYRK_Y321_IYQY[+80]IQSR", "PM7-27493-002A02-3", 1.0345679),
    "h5ad/10x_pbmc68k_reduced.h5ad": ((700, 765), "AAAGCCTGGCTAAC-1", "TNFRSF4", -0.191),
    "h5ad/anndataR_example.h5ad": ((50, 100), "Cell000", "Gene001", 1.063696),
    "h5ad/krumsiek11_augmented_v0-8.h5ad": ((640, 11), "0", "Gata1", -0.0005),
    "pcl_cdt/GSE13494.GPL570.pcl": ((17940, 4), "90639", "GSM340098", 4.32597),
    "pcl_cdt/spellman.cdt": ((97, 60), "YKR091W", "y744n32  alpha factor release sample020", -0.36),
    "r_tables/pbmc_raw.txt": ((230, 80), "MS4A1", "CATGGCCTGTGCAT", 0),
    "series_matrix/GSE20986_series_matrix.txt.gz": (
        (54675, 12),
        "1007_s_at",
        "GSM524663",
        3.941245,
    ),
    "soft/GDS2047.soft.gz": ((12488, 12), "100001_at", "GSM34220", 11.1),
    "soft/GDS507.soft.gz": ((22645, 17), "200000_s_at", "GSM11832", 5298.2),
    "xlsx/ST001047.xlsx": ((140, 149), "sample_1", "M2", 491.6),
    "../yeast/diauxic_shift.txt": ((1016, 7), "YAL003W", "570", 0),
    "../yeast/spellman-combined.txt.gz": ((6178, 82), "YAL001C", "cln3-2", np.nan),
}


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("name", FILES)
def test_shape_names_and_values(data, name):
    shape, row, column, value = FILES[name]
    frame = read_table(data / "formats" / name).data
    assert (frame.shape, frame.index[0], frame.columns[1]) == (shape, row, column)
    assert frame.iloc[0, 1] == pytest.approx(value, nan_ok=True)


def test_one_study_in_two_formats(data):
    gct, res = (
        read_table(data / f"formats/{kind}/all_aml_train.{kind}") for kind in ("gct", "res")
    )
    assert gct.data.shape == (7129, 38)
    assert gct.data.equals(res.data)


def test_geo_annotations(data):
    subsets = read_table(data / "formats/soft/GDS507.soft.gz").column_info
    assert subsets["disease state"].value_counts().to_dict() == {"RCC": 9, "normal": 8}
    with pytest.raises(InputError, match="RNA-seq"):
        read_table(data / "formats/series_matrix/GSE52778_series_matrix.txt")


@pytest.mark.parametrize("name", ["dili_maccs", "ilpd", "khan_test", "metab_st001047"])
def test_clean_tables_read_as_in_pandas(data, name):
    path = data / f"tables/{name}.tsv.gz"
    expected = pd.read_csv(
        path, sep="\t", index_col="id", dtype={"class": str}, float_precision="round_trip"
    )
    table = read_table(path)
    assert table.row_info["class"].tolist() == expected.pop("class").tolist()
    assert table.data.index.tolist() == expected.index.tolist()
    np.testing.assert_array_equal(table.data, expected)
