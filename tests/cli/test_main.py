import inspect
import subprocess
import sys
from pathlib import Path

import pytest

import somics
from somics import _core
from somics.cli import COMMANDS, main


def test_help_imports_no_heavy_library():
    script = (
        "import sys; from somics.cli import COMMANDS, main\n"
        "for name in [[], *zip(COMMANDS)]: main([*name, '--help'], standalone_mode=False)\n"
        "sys.exit(bool({'numpy', 'tqdm', 'jinja2'} & sys.modules.keys()))"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0
    assert done.stdout.count("Usage:") == 1 + len(COMMANDS)


def test_version_names_the_kernels_and_openmp():
    text = subprocess.check_output([sys.executable, "-m", "somics", "--version"], text=True)
    assert _core.instruction_set() in text
    assert ("no OpenMP" in text) != _core.built_with_openmp()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("mop", "No such command"),
        ("--verbose", "No such option"),
        ("map blobs.tsv", "--output"),
        ("map absent.tsv -o out", "absent.tsv"),
        ("map blobs.tsv -o blobs.tsv", "is a file"),
        ("map blobs.tsv -o blobs.tsv/out", "cannot write here"),
        ("map blobs.tsv -o out --shape big", "ROWSxCOLUMNS"),
        ("map blobs.tsv -o out --shape 100000x100000", "nodes"),
        ("map blobs.tsv -o out --shape 2x2 -k 5", "n_clusters is 5"),
        ("map blobs.tsv -o out --init blobs.tsv", "not a somics model"),
        ("map blobs.tsv -o out --labels tissue", "blobs.tsv: --labels tissue"),
        ("map blobs.tsv -o out --labels kind --keep kind", "holds the labels"),
        ("map blobs.tsv -o out --labels kind --transpose", "--transpose"),
        ("map blobs.tsv -o out --ignore z", "no column 'z'"),
        ("map blobs.tsv -o out --counts", "--samples"),
        ("map blobs.tsv -o out --bins", "FASTA"),
        ("map blobs.tsv -o out --kmer 3", "--kmer applies to FASTA files only"),
        ("map blobs.tsv -o out --plain", "--canonical applies to FASTA"),
        ("map blobs.tsv -o out --sheet one", "--sheet applies to workbooks"),
        ("map blobs.tsv -o out --neighborhood square --final-radius 1", "--final-radius is the"),
        ("cluster blobs.tsv -o out -k 2 --resamples 3", "so -k must be auto or a range"),
        ("predict blobs.tsv blobs.tsv -o out --window 9", "--window applies to FASTA"),
        ("predict blobs.tsv blobs.tsv -o out", "not a somics model"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_nothing(fail, blobs, line, cause):
    assert cause in fail(line)
    assert [path.name for path in Path().iterdir()] == ["blobs.tsv"]


def test_a_warning_is_one_plain_line(run):
    Path("t.tsv").write_text("id\ta\tb\n1-Mar\t1.5\t2\nx\t3\t4.5\n")
    (warning,) = [line for line in run("map t.tsv -o out").splitlines() if "1-Mar" in line]
    assert warning.startswith("Warning: ")


def test_a_closed_output_does_not_cost_the_result(run, blobs):
    line = [sys.executable, "-m", "somics", "map", "blobs.tsv", "-o", "out"]
    with subprocess.Popen(line, stdout=subprocess.PIPE) as program:
        program.stdout.close()
    assert program.returncode == 0
    assert len(somics.Result.load("out").assignments) == 60


@pytest.mark.parametrize(
    ("name", "workflow"),
    [
        ("map", "map_table"),
        ("cluster", "cluster_table"),
        ("train", "train"),
        ("predict", "predict"),
    ],
)
def test_a_command_has_the_names_and_defaults_of_its_workflow(name, workflow):
    keywords = inspect.signature(getattr(somics, workflow)).parameters
    command = main.get_command(None, name)
    defaults = command.make_context(name, [], resilient_parsing=True).params
    assert set(keywords) - set(defaults) <= ({"keep"} if name == "predict" else set())
    for option, default in defaults.items():
        if keywords[option].default is not inspect.Parameter.empty:
            assert default == keywords[option].default, option
