"""Each option of each command changes what is written, so none can be ignored unnoticed."""

import json
import shutil
from contextlib import chdir
from functools import cache
from pathlib import Path

import click
import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from click.testing import CliRunner

import somics
from reference.assembly import assembly, write
from somics import _core
from somics.cli import COMMANDS, main
from studies import write_study

MAP = "map -o out -k 3 --shape 3x4"
CLUSTER = "cluster -o out -k 6 --starts 1"
TRAIN = "train -o out --folds 2 --labels kind"
CELLS = "p*.fcs --metadata files.tsv"
GENES = "counts.tsv --metadata samples.tsv"

# For each input, the options that map, cluster and train have in common.
SHARED = {
    "t.tsv": [
        "--labels site",
        "--features [abc]",
        "--ignore a",
        "--keep number",
        "--missing 7.5",
        "--missing-above 8",
        "--transform log",
        "--cofactor 2",
        "--top 3",
        "--batch site",
        "--scale rows",
    ],
    "t.tsv --samples rows": ["--counts"],
    "t.xlsx": ["--sheet other"],
    "t.h5ad": ["--layer other"],
    "p0*.fcs --metadata files.tsv": ["--spillover spillover.csv"],
    GENES: ["--average group", "--samples rows"],
    f"{GENES} --labels group": ["--transpose"],
    "counts.tsv --transpose --labels group": ["--metadata samples.tsv"],
}

# For each line, options that are added to its last command, one at a time.
CHANGES = {
    f"{MAP} t.tsv --init random": ["--seed 1"],
    f"{MAP} t.tsv -k 6": [
        "--shape 2x7",
        "-k 2",
        "--grouping density",
        "--epochs 1",
        "--topology hexagonal",
        "--toroidal",
        "--metric cosine",
        "--neighborhood square",
        "--init random",
        "--radius 3",
        "--final-radius 0.2",
        "--learning-rate 0.1",
        "--simplesom",
    ],
    f"{MAP} large.npy --epochs 3": ["--no-subsample"],
    f"{MAP} {GENES} --by group": ["--by site"],
    f"{MAP} few.fa": ["--kmer 3", "--window 2000", "--step 2000", "--plain", "--bins"],
    f"{MAP} p0*.fcs": ["--write-fcs"],
    f"{CLUSTER} t.tsv -k 9": ["-k 2", "--metric cosine", "--starts 20", "--epochs 1", "--seed 1"],
    f"{CLUSTER} t.tsv -k 2-3 --resamples 3": ["--resamples 5"],
    f"{TRAIN} t.tsv --model map": [
        "--model mlmvn",
        "--groups site",
        "--select 2",
        "--protocol subsampling",
        "--folds 3",
        "--positive common",
        "--decision balanced",
        "--seed 1",
    ],
    f"{TRAIN} t.tsv --networks 1": ["--networks 2", "--radius 2", "--max-attributes 1"],
    f"{TRAIN} t.tsv --model mlmvn --networks 1": ["--hidden 3", "--solver least_squares"],
    "train -o out --folds 2 t.tsv --model map --target a": ["--target b"],
    f"{MAP} t.tsv -o map && predict map t.tsv -o out": [
        "--labels kind",
        "--missing 7.5",
        "--missing-above 8",
    ],
    f"{MAP} t.tsv -o map && predict map t.xlsx -o out": ["--sheet other"],
    f"{MAP} t.tsv -o map && predict map t.h5ad -o out": ["--layer other"],
    f"{MAP} t.tsv -o map && predict map scaled.tsv -o out": ["--any-scale"],
    f"{MAP} square.tsv -o map && predict map square.tsv -o out": ["--transpose"],
    f"{MAP} {GENES} --transpose -o map && predict map counts.tsv -o out": [
        "--features s1*",
        "--ignore s1",
    ],
    f"{MAP} {GENES} --transpose --batch site -o map && predict map counts.tsv -o out": [
        "--metadata samples.tsv"
    ],
    f"{MAP} few.fa -o map && predict map few.fa -o out": ["--window 0", "--bins"],
    f"{MAP} p0*.fcs -o map && predict map p1*.fcs -o out": [
        "--spillover spillover.csv",
        "--write-fcs",
    ],
    "bin contigs.fa --min-bin 1000 -o out": [
        "--depth depth.tsv",
        "--min-length 3000",
        "--min-bin 150000",
        "--sample-id soil",
    ],
    "kmers few.fa -o out/kmers.tsv": ["-k 3", "--window 2000", "--step 2000", "--plain"],
    f"{MAP} counts.tsv && enrich out --gene-sets ids.gmt": [
        "--gene-sets other.gmt",
        "--genes symbols.tsv",
        "--min-size 20",
        "--max-size 20",
        "--background all",
    ],
    f"{MAP} counts.tsv && enrich out --gene-sets ids.gmt --genes symbol": ["--table annotated.tsv"],
    f"{MAP} t.tsv && regroup out -k 6": ["-k 2", "--grouping density"],
    f"{MAP} t.tsv && regroup out": ["--names names.tsv"],
    f"{MAP} {CELLS} && compare out --by kind": [
        "--by site",
        "--paired patient",
        "--reference anti-IgM",
        "--sample pool",
    ],
    f"{MAP} p*.fcs && compare out --by kind": ["--metadata files.tsv"],
    "map t.tsv --simplesom -o map && view map/CLSOM -o out/view.html": ["--missing-above 8"],
}
CASES = [(line, option) for line, options in CHANGES.items() for option in options] + [
    (f"{command} {source}", option)
    for command in (MAP, CLUSTER, f"{TRAIN} --model map")
    for source, options in SHARED.items()
    for option in options
]

# Threads change no result. Each line is stopped in a function that it calls under the limit.
THREADED = {
    "demo": "somics.workflows.mapping.load_table",
    "demo samples": "somics.workflows.clustering.load_table",
    "map t.tsv -o out": "somics.workflows.mapping.load_table",
    "cluster t.tsv -o out": "somics.workflows.clustering.load_table",
    "train t.tsv -o out": "somics.workflows.training.load_table",
    "predict t.tsv t.tsv -o out": "somics.workflows.predicting.load_model",
    "bin few.fa -o out": "somics.workflows.binning.read_contigs",
    "kmers few.fa -o kmers.tsv": "somics.io.kmers.kmer_profiles",
    "enrich . --gene-sets ids.gmt": "somics.Result.load",
    "view t.tsv -o view.html": "somics.report.clsom_report",
}


def write_tables(rng):
    """48 rows without structure, so that any change of method moves some: in several formats."""
    ids = pd.Index([f"r{n}" for n in range(48)], name="id")
    first = pd.DataFrame(rng.uniform(1, 9, (48, 6)).round(3), ids, [*"abcdef"])
    first.iloc[::9, 0] = 7.5
    other = first[::-1].set_axis(ids)
    known = pd.DataFrame({"kind": ["common", "common", "rare"] * 16, "site": [*"xy"] * 24}, ids)
    first.join(known).assign(number=range(1, 49)).to_csv("t.tsv", sep="\t")
    (first * 1000).to_csv("scaled.tsv", sep="\t")
    first[:6].set_axis(first.columns).to_csv("square.tsv", sep="\t")
    with pd.ExcelWriter("t.xlsx") as book:
        first.join(known).to_excel(book, sheet_name="first")
        other.join(known).to_excel(book, sheet_name="other")
    AnnData(first, known, layers={"other": other.to_numpy()}).write_h5ad("t.h5ad")
    np.save("large.npy", rng.normal(size=(20_000, 2)))
    Path("names.tsv").write_text("cluster\tname\n0\tfirst\n")


def write_genes(rng):
    genes = pd.Index([f"gene{n}" for n in range(120)], name="gene")
    samples = pd.Index([f"s{n}" for n in range(12)], name="sample")
    means = rng.lognormal(5, 1, (120, 1)) * np.tile(rng.lognormal(0, 0.7, (120, 3)), 4)
    counts = pd.DataFrame(rng.poisson(means * rng.lognormal(0, 0.2, means.shape)), genes, samples)
    counts.insert(0, "kind", ["coding", "other"] * 60)
    counts.to_csv("counts.tsv", sep="\t")
    sheet = pd.DataFrame({"group": [*"ABC"] * 4, "site": [*"xy"] * 6}, samples)
    sheet.to_csv("samples.tsv", sep="\t")
    annotated = counts.assign(symbol=rng.permutation(genes))
    annotated.to_csv("annotated.tsv", sep="\t")
    annotated["symbol"].to_csv("symbols.tsv", sep="\t")
    for name, sets in {"ids": [genes[:10], genes[10:50]], "other": [genes[60:]]}.items():
        lines = ["\t".join([f"set{n}", "", *members]) + "\n" for n, members in enumerate(sets)]
        Path(f"{name}.gmt").write_text("".join(lines))


def write_cells():
    sheet = write_study(Path(), patients=4, events=50)[1].rename(columns={"condition": "kind"})
    sheet["site"] = np.where(sheet["patient"] < 2, "x", "y")
    sheet.assign(pool=sheet["kind"] + sheet["site"]).to_csv("files.tsv", sep="\t", index=False)
    Path("spillover.csv").write_text("Nd140Di,Nd141Di\n1,0.3\n0,1\n")


def write_genomes():
    contigs = assembly({"a": (1, [30, 4]), "b": (2, [5, 25])}, size=100_000)
    write(contigs[::2], Path())[0].rename("few.fa")
    write(contigs, Path())


@pytest.fixture(scope="module", autouse=True)
def inputs(tmp_path_factory):
    with chdir(tmp_path_factory.mktemp("inputs")):
        write_tables(np.random.default_rng(0))
        write_genes(np.random.default_rng(0))
        write_cells()
        write_genomes()
        yield


def last_command(line):
    return line.rpartition(" && ")[2].split()[0]


def invoke(line):
    """Run commands joined by &&, as a shell would. All but the last must succeed."""
    first, _, last = line.rpartition(" && ")
    if first:
        assert (before := invoke(first)).exit_code == 0, before.output
    words = []
    for word in last.split():
        words += sorted(map(str, Path().glob(word))) if word.endswith(".fcs") else [word]
    return CliRunner().invoke(main, words, catch_exceptions=False)


def written(line):
    """Return the exit status and the findings in `out`, less the files that record the options."""
    shutil.rmtree("out", ignore_errors=True)
    Path("out").mkdir()
    outcome = invoke(line)
    files = {path.name: path.read_bytes() for path in Path("out").rglob("*") if path.is_file()}
    quality = json.loads(files.get("summary.json", "{}")).get("quality")
    for name in ("summary.json", "report.html", "model.somics", "result.somics"):
        files.pop(name, None)
    return outcome, (files, quality)


written_once = cache(written)


@pytest.mark.parametrize(("line", "option"), CASES)
def test_an_option_changes_what_is_written(line, option):
    outcome, changed = written(f"{line} {option}")
    assert outcome.exit_code == 0, outcome.output
    assert changed != written_once(line)[1]


@pytest.mark.parametrize("line", {last_command(line): line for line in CHANGES}.values())
def test_nothing_changes_without_an_option(line):
    assert written(line)[1] == written_once(line)[1]


@pytest.mark.skipif(not _core.built_with_openmp(), reason="built without OpenMP")
@pytest.mark.parametrize("line", THREADED)
def test_threads_reach_the_kernels(line, monkeypatch):
    def stop(*_, n_jobs=None, **__):
        raise ValueError(f"stopped with {n_jobs or _core.available_threads()} threads")

    monkeypatch.setattr(THREADED[line], stop)
    threads = _core.available_threads() + 1
    assert f"stopped with {threads} threads" in invoke(f"{line} --threads {threads}").stderr


@pytest.mark.parametrize("command", COMMANDS)
def test_every_option_has_a_case(command):
    cases = [*CASES, *((line, "--threads") for line in THREADED)]
    tested = {option.split()[0] for line, option in cases if last_command(line) == command}
    tested |= {"--output", "--scheduler"}  # Every case reads the first; see test_large.py.
    options = [p for p in main.get_command(None, command).params if isinstance(p, click.Option)]
    assert [p.opts for p in options if tested.isdisjoint(p.opts + p.secondary_opts)] == []


@pytest.mark.parametrize(
    ("fit", "new"),
    [
        (f"{MAP} t.tsv --features [abc] --missing 7.5 --scale rows", "t.tsv"),
        (f"{MAP} t.tsv --keep number --missing-above 8 --top 4", "t.tsv"),
        (f"{MAP} t.tsv -k auto && regroup out -k 4", "t.tsv"),
        (f"{MAP} {GENES} --batch site --average group --top 50", "counts.tsv"),
        (f"{MAP} {CELLS} --features CD* --batch site --spillover spillover.csv", CELLS),
        (f"{MAP} few.fa --kmer 3 --window 2000 --step 500 --plain", "few.fa"),
        (f"{CLUSTER} {GENES} --transpose --batch site -k 3", GENES),
        (f"{TRAIN} {GENES} --transpose --labels group --groups site --networks 1", "counts.tsv"),
        ("train t.tsv --target a --model map --batch site --select 3 --folds 2 -o out", "t.tsv"),
    ],
)
def test_predict_repeats_a_fit_without_being_told_its_options(fit, new):
    outcome = invoke(f"{fit} && predict out {new} -o again")
    assert outcome.exit_code == 0, outcome.output
    fitted, again = (somics.Result.load(folder).assignments for folder in ("out", "again"))
    shared = fitted.columns.intersection(["cluster", "distance", "prediction", "probability"])
    assert len(shared)
    pd.testing.assert_frame_equal(again[shared], fitted[shared])
