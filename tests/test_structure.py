"""Imports follow the flow of the data, and the manual's names need no import of their own."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
PACKAGE = ROOT / "python" / "somics"

# A part may import from its own line and from those above it, but no cycle may form.
FLOW = [
    "_core _options _text _threads errors",
    "data",
    "io",
    "steps simulated",
    "assays",
    "preprocessing",
    "assignment supervised",
    "som granular neighborly mlmvn fuzzy_rough metrics evaluation enrich domain binning",
    "results",
    "report",
    "plot workflows",
    "cli __main__",
]
LEVEL = {part: level for level, line in enumerate(FLOW) for part in line.split()}
PARTS = sorted(
    {p.stem for p in PACKAGE.iterdir() if p.suffix in ("", ".py")} - {"__init__", "__pycache__"}
)


def imports_of(part):
    found = set()
    for path in [*PACKAGE.glob(f"{part}.py"), *PACKAGE.glob(f"{part}/**/*.py")]:
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom | ast.Import):
                start = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                names = (start + alias.name for alias in node.names)
                found |= {name.split(".")[1] for name in names if name.startswith("somics.")}
    return found - {part}


@pytest.mark.parametrize("part", PARTS)
def test_no_import_runs_against_the_flow(part):
    assert [other for other in imports_of(part) if LEVEL[other] > LEVEL[part]] == []
    reached, frontier = set(), imports_of(part)
    while frontier:
        reached |= frontier
        frontier = {far for near in frontier for far in imports_of(near)} - reached
    assert part not in reached


@pytest.mark.parametrize("part", ["steps", *FLOW[7].split()])
def test_steps_and_estimators_know_no_files_and_no_assays(part):
    assert not imports_of(part) & ({"assays", "io"} - ({"io"} if part == "enrich" else set()))


def test_every_name_in_the_manual_works_after_a_plain_import():
    text = "".join(page.read_text() for page in [ROOT / "README.md", *ROOT.glob("docs/**/*.md")])
    names = set(re.findall(r"(?<![\w./-])(?<!::: )somics(?:\.[A-Za-z]\w*)+", text))
    assert "somics.io.checkpoint.FileCheckpoint" in names
    # Each in a fresh child, so that no name works only because another was used before it.
    script = f"""
import os, sklearn.base, pandas, somics
for name in {sorted(names)}:
    if not os.fork():
        eval(name), os._exit(0)
    assert os.wait()[1] == 0, name
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("script", sorted(ROOT.glob("bench/*.py")), ids=lambda path: path.stem)
def test_a_benchmark_imports_only_what_somics_has(script):
    for node in ast.walk(ast.parse(script.read_text())):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("somics"):
            exec(ast.unparse(node), {})
