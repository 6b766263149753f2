import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from somics import _core
from somics.cli import main

settings.register_profile(
    "somics",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.register_profile("brief", settings.get_profile("somics"), max_examples=10)
settings.load_profile("somics")


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets, which is not part of the project."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data sets are not in ../shared/data")
    return folder


@pytest.fixture(params=_core.supported_instruction_sets())
def instruction_set(request):
    """Run the test once on each build of the kernels that this CPU has."""
    before = _core.instruction_set()
    _core.use_instruction_set(request.param)
    yield request.param
    _core.use_instruction_set(before)


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run a command line, which must succeed, in a scratch folder. Returns what it printed."""
    monkeypatch.chdir(tmp_path)

    def invoke(line, *more, status=0):
        result = CliRunner().invoke(main, [*line.split(), *map(str, more)], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.stderr if status else result.output

    return invoke


@pytest.fixture
def fail(run):
    """Run a command line that must end in one line of error, and return that line."""

    def invoke(line, *more):
        (message,) = run(line, *more, status=2).splitlines()
        return message

    return invoke


@pytest.fixture
def blobs(tmp_path):
    """blobs.tsv: three classes, coded as numbers in `kind`, on features of different scales."""
    kind = np.arange(60) % 3
    values = (np.random.default_rng(0).normal(size=(60, 4)) + 9 * np.eye(4)[kind]) * [1, 30, 900, 1]
    ids = pd.Index([f"s{number}" for number in range(60)], name="id")
    table = pd.DataFrame(values.round(3), ids, list("abcd")).assign(kind=kind)
    table.to_csv(tmp_path / "blobs.tsv", sep="\t")
    return table


@pytest.fixture
def summary():
    return lambda folder: json.loads(Path(folder, "summary.json").read_text())


@pytest.fixture
def assignments():
    """Read a folder's assignments, in the columns that fitting and predicting have in common."""
    return lambda folder: pd.read_csv(
        Path(folder, "assignments.tsv"), sep="\t", index_col="id"
    ).drop(columns=["outside", "genome", "spot"], errors="ignore")
