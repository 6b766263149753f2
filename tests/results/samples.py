"""Sample models of one format version, from tables that are built by formula.

`python tests/results/samples.py` adds to models/vN what it lacks, where N is the version that the
installed somics writes. It rewrites nothing. The tests build the tables again, so keep them as
they are.
"""

import hashlib
import json
import shutil
import tempfile
import zipfile
from contextlib import chdir
from pathlib import Path

import flowio
import numpy as np
import pandas as pd
from click.testing import CliRunner
from sklearn.pipeline import make_pipeline

import somics
from somics.cli import main

MODELS = Path(__file__).resolve().with_name("models")
KIND = np.arange(45) % 3
TABLE = pd.DataFrame(
    np.arange(180).reshape(45, 4) ** 2 % 17 + 40.0 * np.eye(4)[KIND], columns=list("abcd")
)

_MAP = "--shape 2x3 --epochs 5"
_TRAIN = "--labels kind --networks 2 --folds 2"
#: By the model's name: the command, its input, and its options.
COMMANDS = {
    "counts_in_rows": f"map counts.tsv {_MAP} --counts --samples rows",
    "counts_in_columns": f"map counts.tsv {_MAP} --counts --samples columns",
    "log2": f"map values.tsv {_MAP} --transform log -k 3",
    "arcsinh": f"map values.tsv {_MAP} --cofactor 20 --topology hexagonal",
    "top": f"map values.tsv {_MAP} --top 3 --metric cosine",
    "scale_features": f"map values.tsv {_MAP} --scale features",
    "scale_rows": f"map values.tsv {_MAP} --scale rows",
    "scale_center": f"map values.tsv {_MAP} --scale center --metric correlation",
    "missing_above": f"map spiked.tsv {_MAP} --missing-above 500 --scale features",
    "simplesom": f"map spiked.tsv {_MAP} --simplesom --missing-above 10000",
    "fasta_windows": f"map contigs.fasta {_MAP} --kmer 2 --window 500 --step 300 --plain",
    "fasta_records": f"map contigs.fasta {_MAP} --kmer 3 --window 0",
    "fcs_spillover": f"map events.fcs {_MAP} -k 3",
    "fcs_scatter": f"map events.fcs {_MAP} --keep FSC-A",
    "cluster": "cluster values.tsv -k 3 --transform log --top 4 --scale features",
    "cluster_counts": "cluster counts.tsv -k 3 --counts --samples rows --metric correlation",
    "neighborly": f"train classes.tsv {_TRAIN} --model neighborly --select 3",
    "mlmvn": f"train classes.tsv {_TRAIN} --model mlmvn --hidden 4 --select 4 --transform log",
}
#: Those that format version 1 could not hold.
SINCE_2 = {
    "batch": "cluster batched.tsv -k 3 --transform log --batch run",
    "missing": f"map spiked.tsv {_MAP} --missing 99999",
    "average": f"map counts.tsv {_MAP} --counts --metadata sheet.tsv --average group",
    "references": f"map contigs.fasta {_MAP} --kmer 2 --window 100 --labels record",
    "lineage": f"map events.fcs {_MAP} -k 3 --features CD3 --features CD4",
    "named": f"map values.tsv {_MAP} -k 3 --grouping density",
    "supervised_map": "train classes.tsv --labels kind --folds 2 --model map",
    "regression": "train values.tsv --target a --folds 2 --networks 2 --select 3",
    "regression_map": "train values.tsv --target a --folds 2 --model map",
}
COMMANDS |= SINCE_2


def _noise(seed, *shape):
    """Numbers in [0, 1) that no version of NumPy can change."""
    stream = hashlib.shake_128(seed.encode()).digest(int(np.prod(shape)))
    return np.frombuffer(stream, np.uint8).reshape(shape) / 256


def write_inputs(folder, *, new):
    """Write the tables that the models learn from or, if `new`, other rows of the same kinds."""
    rows, seed = (18, "new") if new else (36, "old")
    kind = np.arange(rows) % 3
    values = (8 + 30 * _noise(seed, rows, 6) + 24 * np.eye(6)[kind]) * [1, 2, 3, 1, 0.5, 2]
    ids = pd.Index([f"{seed}{number}" for number in range(rows)], name="id")
    table = pd.DataFrame(values, ids, list("abcdef"))
    tables = {
        "values": table,
        "counts": (table * (1 + np.arange(rows) % 4)[:, None]).astype(int),
        "spiked": table.mask(np.arange(table.size).reshape(table.shape) % 17 == 3, 99_999),
        "classes": table if new else table.assign(kind=np.array(["x", "y", "z"])[kind]),
        "batched": table.assign(run=["first", "second"] * (rows // 2)),
        "sheet": pd.DataFrame({"group": list("xxyyzz")}, table.columns.rename("sample")),
    }
    for name, content in tables.items():
        content.to_csv(folder / f"{name}.tsv", sep="\t")

    with (folder / "contigs.fasta").open("w") as file:
        for number, draws in enumerate(_noise(seed, rows // 3, 1200)):
            alphabet = np.array(list(("AAACGTTT", "ACCCGGGT", "AAAACCGT")[number % 3]))
            file.write(f">{seed}{number}\n{''.join(alphabet[(8 * draws).astype(int)])}\n")

    spillover = np.array([[1, 0.25, 0], [0.125, 1, 0.5], [0, 0.25, 1]])
    light = (values[:, :3] - 20) ** 2 @ spillover
    events = np.column_stack([np.arange(rows), 1000 * values[:, 3], light])
    keywords = {"spillover": ",".join(["3,B-A,G-A,R-A", *map(str, spillover.ravel())])}
    with (folder / "events.fcs").open("wb") as file:
        channels = ["Time", "FSC-A", "B-A", "G-A", "R-A"]
        markers = ["", "", "CD3", "CD4", "CD8"]
        flowio.create_fcs(file, events.ravel().tolist(), channels, markers, keywords)
    return folder


def _run(*arguments):
    done = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output


def predict(model, inputs, output):
    """Run `somics predict` on the model's kind of input, and return its assignments.tsv."""
    _run("predict", model, inputs / COMMANDS[model.stem].split()[1], "-o", output)
    return output / "assignments.tsv"


def _add_commands(folder, scratch):
    old = write_inputs(Path(tempfile.mkdtemp(dir=scratch)), new=False)
    new = write_inputs(Path(tempfile.mkdtemp(dir=scratch)), new=True)
    for name, line in COMMANDS.items():
        if not (model := folder / f"{name}.somics").exists():
            command, table, *options = line.split()
            with chdir(old):
                _run(command, table, *options, "-o", name)
            if name == "named":
                somics.Result.load(old / name).regroup(names={0: "a", 2: "a"}).save(old / name)
            shutil.copyfile(old / name / "model.somics", model)
            shutil.copyfile(predict(model, new, new / name), model.with_suffix(".tsv"))


def _add_estimators(folder):
    models = {
        "BatchSOM": make_pipeline(
            somics.preprocessing.StandardizeFeatures(), somics.BatchSOM((2, 3))
        ),
        "OnlineSOM": somics.OnlineSOM((2, 3)),
        "GranularSOM": somics.GranularSOM(3),
        "NeighborlySOM": make_pipeline(
            somics.fuzzy_rough.DependencySelector(k=3), somics.NeighborlySOM(n_networks=3)
        ),
        "MLMVNClassifier": somics.MLMVNClassifier(n_networks=2),
        "MLMVNRegressor": somics.MLMVNRegressor(n_networks=2),
        "layers": somics.BatchSOM((2, 3), layers={"first": ["a"], "rest": ["b", "c", "d"]}),
        "SupervisedSOM": somics.SupervisedSOM((2, 3)),
        "SupervisedSOMRegressor": somics.SupervisedSOMRegressor((2, 3)),
    }
    record = folder / "answers.json"
    answers = json.loads(record.read_text()) if record.exists() else {}
    for name, model in models.items():
        if not (path := folder / f"{name}.somics").exists():
            somics.save(model.fit(TABLE, KIND), path)
            answers[name] = model.predict(TABLE).tolist()
            record.write_text(json.dumps(answers) + "\n")


def _add_samples(scratch):
    somics.save(somics.BatchSOM(), scratch / "probe")
    description = json.loads(zipfile.Path(scratch / "probe", "model.json").read_text())
    folder = MODELS / f"v{description['format_version']}"
    (folder / "commands").mkdir(parents=True, exist_ok=True)
    _add_estimators(folder)
    _add_commands(folder / "commands", scratch)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        _add_samples(Path(scratch))
