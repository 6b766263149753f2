"""Time whole commands, from the start of Python to the finished report."""

import subprocess
import sys
import tempfile
from functools import partial

from timing import DATA, best_of, print_table

SPELLMAN = DATA / "yeast" / "spellman-combined.txt.gz"
GENOMES = sorted(DATA.glob("genomes/*.fna.gz"))
SOMICS = ["-m", "somics"]
MAP = [*SOMICS, "map", "-o", "result"]
COMMANDS = {
    "`somics --help`": [*SOMICS, "--help"],
    "Python, only importing pandas and scikit-learn": ["-c", "import pandas, sklearn.pipeline"],
    "`somics demo`": [*SOMICS, "demo"],
    "`somics map`, 6,178 yeast genes x 77 arrays": [*MAP, SPELLMAN],
    "`somics map`, 19,225 cells x 11 channels": [*MAP, DATA / "tables" / "flowsom_68983.tsv.gz"],
    "`somics map --shape 17x44`, 11 gzipped genomes": [*MAP, "--shape", "17x44", *GENOMES],
}


def seconds(arguments, folder):
    run = partial(subprocess.run, [sys.executable, *arguments], cwd=folder, capture_output=True)
    return f"{best_of(partial(run, check=True))[0]:.2f}"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        rows = ((name, seconds(arguments, folder)) for name, arguments in COMMANDS.items())
        print_table(["Command", "Seconds"], rows)
