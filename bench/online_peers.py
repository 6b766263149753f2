"""OnlineSOM beside the faster of chi-som and numbasom, at equal quality.

    python bench/online_peers.py [--python PYTHON] [--peer NAME] [CASE ...]

chi-som needs Python 3.13, so `--python` names an interpreter that has it. Peers end at different
neighbourhood widths, so ours is the first of `FINAL_RADII` that gives as good a map.
"""

import argparse
import contextlib
import io
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from cases import CASES, PRESENT, Case
from maps import QUALITY, TARGETS, TIMES, Race, compare_maps
from somics import OnlineSOM, _core
from timing import best_of, print_table

FINAL_RADII = (0.5, 0.7, 1.0, 0.3)
FASTER_PEER = {
    "genomes": "chi-som",
    "medium": "chi-som",
    "large": "chi-som",
    "tall": "numbasom",
    "wide": "chi-som",  # numbasom fails on a 2 x 2 map
    "tiny": "numbasom",
    "noise": "chi-som",
}
FEWER_EPOCHS = {"genomes": 4, "large": 4}

# Returns the seconds that a fit took, once compiled, and its weights.
Peer = Callable[[np.ndarray, Case, int], tuple[float, np.ndarray]]


def numbasom(X: np.ndarray, case: Case, repeats: int) -> tuple[float, np.ndarray]:
    from numbasom import SOM

    with contextlib.redirect_stdout(io.StringIO()):
        SOM(case.shape).train(X, 10)
        return best_of(lambda: SOM(case.shape).train(X, case.epochs * len(X)), repeats)


def chisom(python: str, X: np.ndarray, case: Case, repeats: int) -> tuple[float, np.ndarray]:
    with tempfile.TemporaryDirectory() as folder:
        table, result = Path(folder, "table.npy"), Path(folder, "result.npz")
        np.save(table, X)
        script = Path(__file__).with_name("online_chisom.py")
        numbers = map(str, (*case.shape, case.epochs, repeats))
        subprocess.run([python, script, table, result, *numbers], check=True, capture_output=True)
        with np.load(result) as saved:
            return float(saved["seconds"]), saved["weights"]


def compare(case: Case, name: str, peer: Peer) -> Iterator[list[str]]:
    """Yield a line for the default and, if that samples, one for all rows."""
    X = case.table()
    work = X.size * np.prod(case.shape) * case.epochs
    repeats = 30 if work < 1e7 else 3 if work < 1e10 else 1
    seconds, theirs = peer(X, case, repeats)
    for subsample in (True, False):
        som, race = (
            OnlineSOM(case.shape, epochs=case.epochs, subsample=subsample),
            Race(name, seconds),
        )
        for radius in FINAL_RADII:
            som.set_params(final_radius=radius)
            _core.use_instruction_set(TARGETS[0])
            race.ours[TARGETS[0]] = best_of(partial(som.fit, X), repeats)[0]
            equal, quality = compare_maps(som.weights_, theirs, X)
            if equal:
                break
        for target in TARGETS[1:]:
            _core.use_instruction_set(target)
            race.ours[target] = best_of(partial(som.fit, X), repeats)[0]
        sampled = som.steps_ < case.epochs * len(X)
        yield [case.name, "yes" if sampled else "no", *race.cells(), *quality, str(radius)]
        if not sampled:
            break


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=[n for n in FASTER_PEER if n in PRESENT])
    parser.add_argument("--python", default=sys.executable, help="one that has chi-som")
    parser.add_argument("--peer", choices=["numbasom", "chi-som"], help="in place of the faster")
    options = parser.parse_args()
    peers = {"numbasom": numbasom, "chi-som": partial(chisom, options.python)}

    def lines() -> Iterator[list[str]]:
        for name in options.cases:
            case = replace(CASES[name], epochs=FEWER_EPOCHS.get(name, CASES[name].epochs))
            peer = options.peer or FASTER_PEER.get(name, "chi-som")
            yield from compare(case, peer, peers[peer])

    print_table(["Case", "Sampled", *TIMES, *QUALITY, "`final_radius`"], lines())


if __name__ == "__main__":
    main()
