"""The manual's examples run, and its links lead somewhere."""

import contextlib
import doctest
import importlib
import pkgutil
import re
import shlex
import subprocess
import tempfile
from pathlib import Path

import pytest
from click.testing import CliRunner
from matplotlib import pyplot

import somics
from somics.cli import main

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
PUBLIC_FILES = re.findall(r"`([\w*.-]+[./]\w*)`", (ROOT / "docs" / "public-data.md").read_text())
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def name_of(page):
    return str(page.relative_to(ROOT))


def examples_in(page):
    """All but the README's commands for installing, which .ci/run and .ci/ship run."""
    return [block for block in BLOCK.findall(page.read_text()) if "pip install" not in block[1]]


def run_line(line):
    """Run somics in this process, which saves a second of imports, and the rest in a shell."""
    words = shlex.split(line, comments=True)
    if words[:1] != ["somics"]:
        subprocess.run(line, shell=True, check=True)
        return
    expanded = [sorted(map(str, Path().glob(w))) if "*" in w else [w] for w in words[1:]]
    result = CliRunner().invoke(main, [w for ws in expanded for w in ws], catch_exceptions=False)
    assert result.exit_code == 0, f"{line}\n{result.output}"


@pytest.mark.parametrize("page", list(filter(examples_in, PAGES)), ids=name_of)
def test_the_examples_run(page, request, tmp_path, monkeypatch):
    if any(name in code for name in PUBLIC_FILES for _, code in examples_in(page)):
        data = request.getfixturevalue("data")
        for name, path in {p.name: p for p in [data / "genomes", *data.glob("**/*.*")]}.items():
            (tmp_path / name).symlink_to(path)
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, code in examples_in(page):
        if language == "python":
            exec(compile(code, name_of(page), "exec"), names)
        else:
            for line in code.replace("\\\n", " ").splitlines():
                run_line(line)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_the_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        assert not anchor or anchor in anchors_of(path), f"{target}#{anchor}"


def modules_with_examples():
    source = ROOT / "python"
    for path in sorted(source.glob("somics/**/*.py")):
        if ">>>" in path.read_text():
            yield ".".join(path.relative_to(source).with_suffix("").parts).removesuffix(".__init__")


def failures_in(module, names, folder):
    """Run each docstring's example in a folder of its own, and count those that fail."""
    runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE)
    for test in doctest.DocTestFinder().find(module, extraglobs=names):
        with contextlib.chdir(tempfile.mkdtemp(dir=folder)):
            runner.run(test)
    return runner.failures


@pytest.fixture(scope="module")
def drawn(tmp_path_factory):
    """The results that the docstring of `somics.plot` makes for its functions' examples."""
    names = {}
    with contextlib.chdir(tmp_path_factory.mktemp("drawn")):
        exec(doctest.script_from_examples(somics.plot.__doc__), names)
    return names


@pytest.mark.parametrize("name", [n for n in modules_with_examples() if n != "somics.plot"])
def test_the_docstrings_examples(name, request, tmp_path):
    names = request.getfixturevalue("drawn") if name.startswith("somics.plot.") else {}
    assert failures_in(importlib.import_module(name), names, tmp_path) == 0
    pyplot.close("all")


REFERENCE = re.findall(r"^::: (\S+)", "".join(map(Path.read_text, ROOT.glob("docs/api/*"))), re.M)
# These serve the package itself. The reference picks the few names in them that users need.
INTERNAL = {"assays", "data", "io", "neighborly", "report"}
# What a function returns, or takes as keywords: the function's example shows it.
RECORDS = {"Comparison", "CountChoice", "CountComparison", "Enrichment", "Granules"}
RECORDS |= {"Overrides", "Preprocessing", "Reading"}


def public_names():
    for name in set(somics.__all__) - INTERNAL:
        inside = getattr(getattr(somics, name), "__all__", None)
        yield from [f"somics.{name}.{n}" for n in inside] if inside else [f"somics.{name}"]


def test_every_public_name_is_in_the_reference():
    absent = set(public_names()) - set(REFERENCE)
    assert not {name for name in absent if name.rpartition(".")[0] not in REFERENCE}


def test_every_public_name_has_an_example():
    public = {name: pkgutil.resolve_name(name) for name in {*public_names(), *REFERENCE}}
    lacking = {name for name, x in public.items() if callable(x) and ">>>" not in x.__doc__}
    assert not {name for name in lacking if name.rpartition(".")[2] not in RECORDS}


@pytest.mark.parametrize(
    ("folder", "index"), [("benchmarks", "benchmarks/README.md"), ("methods", "index.md")]
)
def test_every_page_is_listed(folder, index):
    text = (ROOT / "docs" / index).read_text()
    pages = {page.name for page in (ROOT / "docs" / folder).glob("*.md")} - {"README.md"}
    assert not {name for name in pages if not re.search(rf"\(({folder}/)?{name}", text)}
