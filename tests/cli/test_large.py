"""`somics map` on files that stay on disk, on a cluster, and after a kill."""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from distributed import LocalCluster

import somics
from somics.data import blocks
from somics.io import checkpoint
from somics.steps import pipeline

ROWS = 3000


@pytest.fixture
def table():
    random = np.random.default_rng(0)
    kind = random.integers(3, size=ROWS)
    values = (random.normal(size=(ROWS, 4)) + 6 * np.eye(4)[kind]) * [1, 50, 2000, 1]
    values[random.random(values.shape) < 0.05] = np.nan
    table = pd.DataFrame(values.astype(np.float32), columns=list("abcd"))
    table["rare"] = np.where(np.arange(ROWS) == 1234, 1.0, np.nan)
    return table.assign(empty=np.nan, kind=kind)


@pytest.fixture
def make_large(monkeypatch):
    def shrink_limits():
        monkeypatch.setattr(pipeline, "HELD_VALUES", 1000)
        monkeypatch.setattr(blocks, "BLOCK_VALUES", 5000)

    return shrink_limits


def assert_same_result(first, second):
    for name in ("assignments.tsv", "model.somics", "summary.json", "report.html"):
        assert Path(first, name).read_bytes() == Path(second, name).read_bytes(), name


NAMES = [f"=cell {number}" for number in range(ROWS)]
WRITERS = {
    "plain": lambda table: table,
    "column of names": lambda table: table.assign(name=NAMES),
    "index": lambda table: table.set_axis(NAMES),
    "named range": lambda table: table.set_axis(pd.RangeIndex(5, 5 + ROWS, name="event")),
    "cytometry": lambda table: table.assign(
        **{"FSC-A": 1.0, "SSC-A": 2.0, "file": ["x", "y"] * 1500}
    ),
}


@pytest.mark.parametrize("form", WRITERS)
def test_parquet_in_blocks_gives_what_it_gives_whole(run, table, make_large, form):
    WRITERS[form](table).to_parquet("t.parquet", row_group_size=256)
    line = "map t.parquet --shape 5x6 -k 3 --epochs 3 --labels kind -o"
    assert "in blocks" not in run(line, "whole")
    make_large()
    assert "in blocks" in run(line, "blocks")
    assert_same_result("whole", "blocks")
    if form == "cytometry":
        assert Path("blocks/abundance.tsv").read_text() == Path("whole/abundance.tsv").read_text()


@pytest.mark.parametrize(
    "options",
    ["--ignore 7", "--labels 7 --top 2 --metric cosine", "--missing-above 9000 --scale rows"],
)
def test_npy_in_blocks_gives_what_it_gives_whole(run, table, make_large, assignments, options):
    np.save("t.npy", table.to_numpy(np.float32))
    run(f"map t.npy --epochs 3 {options} -o whole")
    make_large()
    assert "in blocks" in run(f"map t.npy --epochs 3 {options} -o blocks")
    assert_same_result("whole", "blocks")
    assert "in blocks" in run("predict blocks t.npy -o again")
    assert assignments("again").equals(assignments("whole"))


def test_a_cluster_gives_the_same_result(run, table, make_large):
    table.to_parquet("t.parquet", row_group_size=500)
    line = "map t.parquet --shape 4x5 --epochs 2 --labels kind -o"
    run(line, "local")
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster:
        run(line, "sent", "--scheduler", cluster.scheduler_address)
        make_large()
        assert "2 workers" in run(line, "read", "--scheduler", cluster.scheduler_address)
        assert cluster.scheduler.n_tasks > 30
    assert_same_result("local", "sent")
    assert_same_result("local", "read")


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (np.zeros(5), "no table of numbers"),
        (np.array([["a"]]), "no table of numbers"),
        (np.array([[{}]]), "cannot be read as a NumPy array"),
        (np.full((600, 2), np.inf), "infinity"),
    ],
)
def test_a_bad_array_is_named(fail, make_large, array, cause):
    np.save("t.npy", array)
    make_large()
    message = fail("map t.npy -o out")
    assert "t.npy" in message
    assert cause in message


def test_a_killed_fit_resumes_to_the_same_bytes(run):
    np.save("t.npy", np.random.default_rng(0).normal(size=(3000, 4)))
    line = "map t.npy --shape 6x6 --epochs 40 -o"
    # The program itself, with epochs so slow that it is still training at its first checkpoint.
    slowed = """
import time, somics.cli, somics.io.checkpoint as c
keep = c.FileCheckpoint.keep
c.FileCheckpoint.keep = lambda *state: (keep(*state), time.sleep(0.3))
somics.cli.main()
"""
    kept = Path("killed", checkpoint.NAME)
    with subprocess.Popen([sys.executable, "-c", slowed, *line.split(), "killed"]) as program:
        while not kept.exists():
            assert program.poll() is None
            time.sleep(0.02)
        program.kill()
    state = kept.read_bytes()

    assert "Resuming after epoch" in run(line, "killed")
    assert not kept.exists()
    run(line, "straight")
    assert_same_result("straight", "killed")

    for other, content in [("--epochs 41", state), ("--epochs 40", state[:100])]:
        kept.write_bytes(content)
        assert "Resuming" not in run(line, "killed", *other.split())
    kept.write_bytes(state)
    np.save("t.npy", np.load("t.npy")[1:])
    assert "Resuming" not in run(line, "killed")
    assert len(somics.load("killed/model.somics")[-1].labels_) == 2999
