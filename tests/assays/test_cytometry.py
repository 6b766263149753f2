"""Which channels are markers, what scale they are on, and what a model repeats."""

import numpy as np
import pandas as pd
import pytest
from distributed import LocalCluster
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

import somics
from fcs_files import stained, write_fcs
from somics.data import as_table
from somics.io.channels import describe_headings
from somics.preprocessing import Arcsinh, choose_preprocessing, select_features
from somics.steps import pipeline

PANEL = ["B-A:CD3", "G-A:CD19", "R-A:CD14"]
LIGHT, KIND = stained()
SMALL = {"shape": (4, 4), "k": 3}


def export(values, names):
    return select_features(as_table(pd.DataFrame(values, columns=names)))[0]


def with_scatter(values):
    scatter = np.random.default_rng(1).normal(80_000, 9000, (len(values), 2))
    names = ["FSC-A", "SSC-A", *(f"M{n}" for n in range(values.shape[1]))]
    return export(np.hstack([scatter, values]), names)


def cofactor(table, **options):
    steps = dict(choose_preprocessing(table, **options).steps)
    return steps["arcsinh"].cofactor if "arcsinh" in steps else None


ROLES = {
    "time": "Time|TIME LSW|TMSW|HDR-T",
    "scatter": "FSC-A|FS Lin|SS00-H|VSSC1-A|SSC-B-H|Comp-FSC-PMT-A|Side Scatter|LightLoss (Blue)-A"
    "|FSC.H|P1:FSC-Height",
    "record": "Event_length|Event #|SampleID|File Number|Original_ID|beadDist|Residual|UMAP1",
    "barcode": "Pd104Di|Pd106Di:106Pd_CD45|BC3(Pr141)Dd:BC3|Cd111Di:111Cd_barcode",
    "DNA": "Ir191Di|Ir193Di:193Ir_DNA2|UV1-A:Hoechst 33342",
    "viability": "Pt195Di|Pt198Di:198Pt_Live_Dead|V2-A:L/D|Zombie NIR-A|Comp-V3-A :: Viability",
    "bead": "Ce140Di|Ce142Di:142Ce_EQ_Beads",
    "unlabelled": "Xe131Di:131Xe|BCKG190Di:190BCKG",
    "duplicate": "B-H|B-W|G-W",
    "marker": "Pt196Di:196Pt_CD8|DAPI-A:CD4|V1-A:BCL6|V4-A:DNAM1|V5-A:AXL|V6-A:SSEA4|V7-H:TIM3"
    "|V8-A:CD14/CD19/Dead|Er168Di:168Er_Ki67|FSCN1",
}


@pytest.mark.parametrize(
    ("role", "heading"), [(role, name) for role in ROLES for name in ROLES[role].split("|")]
)
def test_roles(role, heading):
    assert describe_headings([heading, *PANEL])["role"].tolist() == [role, *["marker"] * 3]


def test_the_best_reading_of_a_dye_is_its_marker():
    for names in ["FL1 Lin", "FL1 Log"], ["B-A", "Comp-B-A"], ["B-H", "B-A"], ["R-HLog", "R-HLin"]:
        assert describe_headings(names)["role"].tolist() == ["duplicate", "marker"]


def test_display_names_are_short_and_distinct():
    names = ["Nd142Di:142Nd_CD19", "CD3(Er170)Dd", "Comp-PE-A", "B-A:CD4", "R-A:CD4"]
    assert describe_headings(names)["display"].tolist() == ["CD19", "CD3", "PE-A", *names[3:]]


def test_the_files_word_on_a_channel_is_honoured(tmp_path):
    types = ["Forward_Scatter", "Index", "Raw Fluorescence", "Unmixed Fluorescence"]
    keywords = {f"$P{n}TYPE": kind for n, kind in enumerate(types, 1)}
    path = write_fcs(tmp_path / "a.fcs", stained(markers=4)[0], list("abcd"), keywords)
    assert select_features(somics.read_table(path))[0].features == ["d"]


def test_barcodes_make_no_clusters_unless_kept(tmp_path):
    rng = np.random.default_rng(0)
    tubes = rng.integers(3, size=600)
    counts = rng.poisson(1 + np.hstack([60 * np.eye(3)[KIND], 3000 * np.eye(3)[tubes]]))
    names = ["Nd142Di:CD3", "Nd143Di:CD4", "Nd144Di:CD8", "Pd102Di", "Pd104Di", "Pd105Di"]
    path = write_fcs(tmp_path / "a.fcs", counts, names)
    result = somics.map_table(path, **SMALL)
    assert result.summary["input"]["set_aside"] == {"barcodes": names[3:]}
    assert result.summary["preprocessing"][0] == {"step": "arcsinh", "cofactor": 5}
    assert adjusted_rand_score(KIND, result.assignments["cluster"]) == 1
    kept = somics.map_table(path, keep="Pd*", **SMALL)
    assert adjusted_rand_score(tubes, kept.assignments["cluster"]) == 1
    assert somics.predict(kept, path).assignments["cluster"].equals(kept.assignments["cluster"])


@pytest.mark.parametrize(
    ("headings", "is_cytometry"),
    [
        ("FSC.A,SSC-A,a", True),
        ("FS Lin,SS Lin,a", True),
        ("Nd142Di,147Sm_CD20,(Er168)Dd", True),
        ("PECy7 CD3,BV605 CD4,AF700 CD45", True),
        ("CD3,CD4,CD8", True),
        ("12Hr_a,24Hr_a,48Hr_a", False),
        ("120Hr_a,144Hr_a,168Hr_a", False),
        ("Width,FSCN1,SSC5D", False),
        ("FS_1,SS_1,SS_2", False),
    ],
)
def test_an_export_is_known_by_its_headings(headings, is_cytometry):
    assert (export(stained(1200)[0], headings.split(",")).kind == "fcs") == is_cytometry


def test_genes_of_sorted_cells_are_no_cytometry():
    rng = np.random.default_rng(0)
    genes = rng.normal(8, 2, (2000, 1)) + rng.normal(0, 1, (2000, 3))
    assert export(genes, ["CD4", "CD8", "CD19"]).kind != "fcs"


def test_each_channel_gets_a_cofactor_from_its_own_noise():
    light = stained(3000)[0] * [1, 10, 30]
    assert_allclose(cofactor(with_scatter(light)), np.array([50, 500, 1500]) * 2.7, rtol=0.15)
    assert cofactor(with_scatter(light), cofactor=7) == 7
    assert cofactor(with_scatter(light), transform="none") is None


def test_the_noise_of_a_spectral_instrument_makes_no_clusters():
    table = with_scatter(stained(markers=10, noise=1500, bright=25_000)[0])
    found = [somics.map_table(table, cofactor=c, **SMALL).assignments for c in (None, 150)]
    chosen, usual = (adjusted_rand_score(KIND, rows["cluster"]) for rows in found)
    assert chosen > 0.99 > 0.9 > usual


SCALES = {
    "linear": (LIGHT, 135),
    "dim linear": (LIGHT / 10, 13.5),
    "logarithmic amplifier": (np.abs(LIGHT) / 10 + 1, 3.5),
    "ion counts": (np.random.default_rng(0).poisson(1 + 200 * np.eye(3)[KIND]), 5),
    "arcsinh": (np.arcsinh(LIGHT / 150), None),
    "1,024 steps": ((200 + 120 * np.arcsinh(LIGHT / 150)).round(), None),
    "4,096 steps": (900 + 480 * np.arcsinh(LIGHT / 150), None),
}


@pytest.mark.filterwarnings("ignore:Read as missing")
@pytest.mark.parametrize("scale", SCALES)
@given(row=st.integers(0, 599), value=st.floats(-1e9, 1e9))
def test_the_scale_is_known_whatever_one_cell_holds(scale, row, value):
    values, expected = SCALES[scale][0].astype(float), SCALES[scale][1]
    values[row, row % 3] = value
    found = cofactor(with_scatter(values))
    assert found is None if expected is None else np.allclose(found, expected, rtol=0.25)


def test_only_linear_channels_are_transformed_beside_transformed_ones(tmp_path):
    events = np.column_stack([np.arcsinh(LIGHT / 150), LIGHT[:, 0] + 50_000])
    path = write_fcs(tmp_path / "a.fcs", events, [*PANEL, "FSC-A"], {"transformation": "custom"})
    assert somics.map_table(path, **SMALL).summary["preprocessing"] == []
    each = somics.map_table(path, keep="FSC-A", **SMALL).summary["preprocessing"][0]["cofactor"]
    assert [c is None for c in each] == [True, True, True, False]
    assert cofactor(select_features(somics.read_table(path))[0], transform="arcsinh")


def test_arcsinh_by_feature():
    X = np.array([[0, 10, 20], [30, 0, -40]], np.float32)
    expected = np.column_stack([np.arcsinh(X[:, 0] / 5), X[:, 1], np.arcsinh(X[:, 2] / 2)])
    step = Arcsinh([5, None, 2])
    assert_allclose(step.fit_transform(X), expected, strict=True)
    assert_allclose(step.transform(sparse.csr_array(X)).toarray(), expected)
    for wrong in [5, 2], [5, 0, 2], None:
        with pytest.raises((ValueError, TypeError), match="cofactor"):
            Arcsinh(wrong).fit(X)


def test_events_far_beyond_the_range_are_unassigned(tmp_path):
    events = LIGHT.copy()
    events[[5, 50, 500], [0, 1, 2]] = 1e9, -1e8, 3e7
    result = somics.map_table(write_fcs(tmp_path / "a.fcs", events, PANEL), **SMALL)
    clusters = result.assignments["cluster"].to_numpy()
    assert np.flatnonzero(clusters < 0).tolist() == [5, 50, 500]
    assert adjusted_rand_score(KIND[clusters >= 0], clusters[clusters >= 0]) == 1
    assert any("3 events far beyond" in choice for choice in result.summary["choices"])


def test_predict_repeats_the_users_matrix(run, assignments, tmp_path):
    matrix = pd.DataFrame(np.eye(3) + 0.4 * np.eye(3, k=1), columns=["B-A", "G-A", "R-A"])
    matrix.to_csv("m.csv", index=False)
    write_fcs("a.fcs", LIGHT @ matrix.to_numpy(), PANEL)
    assert "by the given spillover matrix" in run("map a.fcs --spillover m.csv -k 3 -o map")
    (tmp_path / "m.csv").unlink()
    assert "by the given spillover matrix" in run("predict map a.fcs -o again")
    pd.testing.assert_frame_equal(assignments("again"), assignments("map"))
    assert "as asked" in run("predict map a.fcs --spillover none --any-scale -o raw")


def test_predict_finds_a_renamed_marker_by_its_channel(run, fail, assignments):
    write_fcs("a.fcs", LIGHT, PANEL)
    run("map a.fcs -k 3 -o map")
    write_fcs("a.fcs", LIGHT, ["B-A:CD3e", "G-A", PANEL[2]])
    assert "B-A:CD3e as the model's B-A:CD3" in run("predict map a.fcs -o again")
    pd.testing.assert_frame_equal(assignments("again"), assignments("map"))
    write_fcs("a.fcs", LIGHT, ["B-A:CD19", "G-A:CD3", PANEL[2]])
    assert "has moved" in fail("predict map a.fcs -o wrong")


def test_streamed_files_give_the_same_result_here_and_on_a_cluster(run, assignments, monkeypatch):
    for seed, name in enumerate(["a.fcs", "b.fcs"]):
        events = np.column_stack([np.arange(600), stained(seed=seed)[0]])
        write_fcs(name, events, ["Time", *PANEL], {"SPILL": f"2,B-A,R-A,1,0.0{seed + 1},0,1"})
    line = "map a.fcs b.fcs --shape 4x4 --epochs 2 -k 3 -o"
    run(line, "held")
    monkeypatch.setattr(pipeline, "HELD_VALUES", 0)
    assert "in blocks" in run(line, "streamed")
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=1, **options) as cluster:
        run(line, "cluster", "--scheduler", cluster.scheduler_address)
    for folder in "streamed", "cluster":
        pd.testing.assert_frame_equal(assignments(folder), assignments("held"))
    assert "Time" not in somics.Result.load("streamed").annotations


@pytest.mark.parametrize(
    ("name", "features", "why"),
    [
        ("cytometry/bcrxl/PBMC8_30min_patient1_Reference.fcs", 24, "x / 5"),
        ("cytometry/samusik_01_10k.tsv.gz", 39, "already transformed"),
        ("cytometry/hipc_tcell_1228.tsv.gz", 7, "display scale"),
        ("cytometry/flowcap_gvhd_1.tsv.gz", 4, "display scale"),
        ("producers/flowsom_ff.fcs", 10, "already transformed"),
        ("producers/aurora_unmixed.fcs", 32, "with c for"),
        ("producers/flowjo_scale.csv", 8, "with c for"),
        ("producers/G11.fcs", 3, "flow cytometry"),
        ("producers/itn_03.fcs", 5, "flow cytometry"),
        ("producers/Sample_1.fcs", 2, "flow cytometry"),
        ("producers/Cytek_xP5.fcs", 5, "flow cytometry"),
        ("producers/060909.001", 4, "flow cytometry"),
        ("producers/coulter.lmd", 3, "flow cytometry"),
    ],
)
def test_public_files(data, name, features, why):
    table, _ = select_features(somics.read_table(data / name))
    assert table.shape[1] == features
    assert why in choose_preprocessing(table).reasons[0]
