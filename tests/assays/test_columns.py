"""Which columns are data."""

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets

import somics
from somics.workflows.inputs import Reading, load_table

RNG = np.random.default_rng(1)
N = 240
SAMPLES = [f"{group}_{i}" for group in ("wt", "ko") for i in (1, 2, 3)]
COUNTS = pd.DataFrame(
    RNG.poisson(RNG.lognormal(4, 1.5, (N, 1)) * RNG.lognormal(0, 0.3, (N, 6))),
    [f"r{i}" for i in range(N)],
    SAMPLES,
)
PEAKS = (COUNTS + 1) * 31234.5
RATIOS = pd.DataFrame(RNG.normal(size=(N, 6)), COUNTS.index, SAMPLES)
ATTRIBUTES = {
    "an id": RNG.choice(10**7, N, replace=False),
    "a length": RNG.lognormal(7.6, 0.7, N).round(),
    "a share": RNG.random(N).round(3),
    "a coordinate": np.sort(RNG.integers(0, 10**8, N)),
}


@pytest.fixture
def load(tmp_path):
    def save_and_load(frame, corner="name", **options):
        frame.to_csv(tmp_path / "t.tsv", sep="\t", index_label=corner)
        return load_table(tmp_path / "t.tsv", Reading(**options))

    return save_and_load


def with_others(frame, names):
    """Put columns of plausible values first, which only their headings give away."""
    return pd.concat([pd.DataFrame(dict.fromkeys(names, frame.iloc[:, 0])), frame], axis=1)


@pytest.mark.parametrize("samples", [COUNTS, PEAKS, RATIOS], ids=["counts", "peaks", "ratios"])
@pytest.mark.parametrize("attribute", ATTRIBUTES)
@pytest.mark.parametrize(
    ("place", "name"), [(0, "zork"), (3, "Länge"), (6, "tx score"), (6, "hg38")]
)
def test_an_attribute_is_no_sample_wherever_it_stands(load, samples, attribute, place, name):
    frame = samples.copy()
    frame.insert(place, name, ATTRIBUTES[attribute])
    table = load(frame)
    assert table.features == SAMPLES
    assert name in table.row_info
    assert name in load(frame, keep=name).features


def test_an_attribute_beside_sparse_counts(load):
    taxa = COUNTS * (RNG.random(COUNTS.shape) < 0.2)
    assert load(taxa.assign(confidence=ATTRIBUTES["a share"])).features == SAMPLES


def test_facts_about_samples_are_no_genes(load):
    samples = np.log2(PEAKS.T).assign(Age=[31, 45, 52, 38, 77, 60], run_order=[3, 1, 2, 6, 4, 5])
    assert load(samples).unused == {"describes the samples": ["Age", "run_order"]}
    assert "Age" in load(samples.iloc[:, -10:]).features


def test_odd_samples_stay(load):
    frame = COUNTS.assign(ko_4=RNG.poisson(0.3, N), pool=COUNTS.sum(axis=1) * 20, wt_4=0)
    assert load(frame).features == frame.columns.tolist()


def test_summaries_of_the_samples_are_no_samples(load):
    assert (
        load(COUNTS.assign(mean=COUNTS.mean(axis=1), Total=COUNTS.sum(axis=1))).features == SAMPLES
    )


def test_doubtful_columns_are_all_named(load):
    tissues = COUNTS.set_axis(["liver", "lung", "skin", "heart", "gut", "brain"], axis=1)
    frame = tissues.assign(foo=ATTRIBUTES["an id"], bar=ATTRIBUTES["a share"])
    with pytest.raises(ValueError, match=r"'foo', 'bar' are unlike.*`features`"):
        load(frame)
    assert load(frame, features=list(tissues)).kind == "counts"


@pytest.mark.parametrize("name", ["wine", "iris", "breast_cancer", "diabetes", "digits"])
def test_features_of_any_kind_stay(load, name):
    frame = getattr(datasets, f"load_{name}")(as_frame=True).data
    assert load(frame).shape == frame.shape


@pytest.mark.parametrize(
    ("corner", "others", "spell", "values", "kind"),
    [
        ("gene", "baseMean log2FoldChange lfcSE stat pvalue padj", "{}", COUNTS, "counts"),
        ("gene", "logFC AveExpr t P.Value adj.P.Val B", "{}", RATIOS, "log_values"),
        ("Geneid", "Chr Start End Strand Length level", "bam/{}.bam", COUNTS, "counts"),
        ("gene_id", "gene_name", "{}", COUNTS * 1.37, "counts"),
        ("#OTU ID", "", "{}", COUNTS, "counts"),
        ("Protein.IDs", "Intensity Intensity.wt_1", "LFQ.intensity.{}", PEAKS, "proteomics"),
        ("Protein.Group", "Genes N.Sequences", "D:\\{}.raw", PEAKS, "proteomics"),
        ("row ID", "row_m/z row_retention_time", "{}.mzML Peak area", PEAKS, "proteomics"),
        ("", "mzmed mzmin mzmax rtmed rtmin rtmax npeaks", "{}", PEAKS, "proteomics"),
    ],
)  # fmt: skip
def test_producers(load, corner, others, spell, values, kind):
    frame = with_others(values.rename(columns=spell.format), others.split())
    frame = frame.assign(**{name: "text" for name in ("gene_name", "Genes") if name in frame})
    for table in (load(frame, corner), load_table(frame.rename_axis(corner), Reading())):
        assert table.features == list(map(spell.format, SAMPLES))
        assert (table.kind, table.samples) == (kind, "columns")


def test_decoys_and_contaminants_are_left_out(load):
    marks = {"Reverse": ["+"] + [""] * (N - 1), "Potential contaminant": [""] * (N - 1) + ["+"]}
    table = load(PEAKS.add_prefix("LFQ intensity ").assign(**marks), "Protein IDs")
    assert table.row_info.index.tolist() == PEAKS.index[1:-1].tolist()


def test_stars_tallies_are_no_genes(load):
    tallies = ["N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous"]
    table = load(pd.concat([pd.DataFrame(50_000, tallies, SAMPLES), COUNTS]))
    assert (table.kind, len(table)) == ("counts", N)


@pytest.mark.parametrize(
    "text",
    [
        "g1\tA\t1\t7\ng2\tB\t2\t0\ng3\t\t1\t5\n__no_feature\t\t\t9\n",
        '# Program:featureCounts; Command:"featureCounts" "--extraAttributes" "tier"\n'
        "Geneid\tChr\tStart\tEnd\tStrand\tLength\ttier\tone\n"
        + "".join(f"g{n}\tc\t1\t9\t+\t9\t2\t{n}\n" for n in (7, 0, 5)),
    ],
)
def test_numeric_attributes_of_counting_programs(tmp_path, text):
    (tmp_path / "t.txt").write_text(text)
    assert somics.read_table(tmp_path / "t.txt").array().tolist() == [[7], [0], [5]]


@pytest.mark.parametrize("numbers", [np.arange(N) + 1, np.arange(N) * 3 + 700, RNG.permutation(N)])
def test_a_column_that_numbers_the_rows_is_no_feature(load, numbers):
    table = load(RATIOS.assign(**{"class": np.arange(N) < 120, "serial": numbers}), labels="class")
    assert table.unused == {"numbers the rows": ["serial"]}


def test_long_format_is_named(load):
    long = RATIOS[:20].melt(var_name="run", value_name="level", ignore_index=False)
    with pytest.raises(ValueError, match=r"long format.*'name' \(20\) and 'run' \(6\)"):
        load(long)
    visits = RATIOS.assign(visit=np.tile(["a", "b"], N // 2)).set_axis(np.arange(N) // 2)
    assert load(visits.rename("p{}".format)).shape == (N, 6)


def test_the_columns_used_are_told(run, summary, tmp_path):
    COUNTS.assign(length=ATTRIBUTES["a length"]).to_csv(tmp_path / "t.csv")
    said = run("map t.csv -o out --shape 3x3 --epochs 2")
    used = f"Columns used (6): {', '.join(SAMPLES)}"
    assert used in said
    assert "Set aside (unlike the samples): length" in said
    assert summary("out")["input"]["columns"] == SAMPLES
    assert used in (tmp_path / "out" / "report.html").read_text()


def test_a_lone_column_of_bits_among_large_values_is_a_feature_and_keeps_its_bits():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.lognormal(5, 1, (200, 6))).add_prefix("d")
    table["basic"] = rng.integers(2, size=200)
    chosen = load_table(table, Reading(), supervised=True)
    assert "basic" in chosen.features
    steps = somics.assays.choose_preprocessing(chosen)
    assert steps.fit_transform(table)["basic"].nunique() == 2


@pytest.mark.filterwarnings("error")
def test_a_sample_of_the_sheet_can_be_ignored_without_a_warning():
    sheet = pd.DataFrame({"sample": SAMPLES, "group": list("aaabbb")})
    assert load_table(COUNTS, Reading(metadata=sheet, ignore="wt_1")).features == SAMPLES[1:]
