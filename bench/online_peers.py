"""OnlineSOM beside the other online maps, at equal quality.

    python bench/online_peers.py [--peer NAME ...] [--python PYTHON] [--epochs N] [CASE ...]

chi-som needs Python 3.13, so `--python` names an interpreter that has it. A speed counts where our
quantization error is at most 1% above the peer's and our topographic error at most 0.05 above it.
Peers end at different neighbourhood widths, so ours is the first of `FINAL_RADII` that meets both.
Both sides present every row in each epoch, unless `--subsample` leaves us our default.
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
from somics import OnlineSOM
from timing import best_of, print_table

FINAL_RADII = (0.5, 0.7, 1.0, 0.3)

# Returns the seconds that a fit took, once compiled, and its weights.
Peer = Callable[[np.ndarray, Case, int], tuple[float, np.ndarray]]


def numbasom(X: np.ndarray, case: Case, repeats: int) -> tuple[float, np.ndarray]:
    from numbasom import SOM

    with contextlib.redirect_stdout(io.StringIO()):
        SOM(case.shape).train(X, 10)
        return best_of(lambda: SOM(case.shape).train(X, case.epochs * len(X)), repeats)


def minisom(X: np.ndarray, case: Case, repeats: int) -> tuple[float, np.ndarray]:
    from minisom import MiniSom

    def fit() -> np.ndarray:
        som = MiniSom(*case.shape, X.shape[1], sigma=max(1, max(case.shape) / 4), random_seed=0)
        som.train(X, case.epochs * len(X), random_order=True)
        return som.get_weights()

    return best_of(fit, repeats)


def chisom(python: str, X: np.ndarray, case: Case, repeats: int) -> tuple[float, np.ndarray]:
    with tempfile.TemporaryDirectory() as folder:
        table, result = Path(folder, "table.npy"), Path(folder, "result.npz")
        np.save(table, X)
        script = Path(__file__).with_name("online_chisom.py")
        numbers = map(str, (*case.shape, case.epochs, repeats))
        subprocess.run([python, script, table, result, *numbers], check=True, capture_output=True)
        with np.load(result) as saved:
            return float(saved["seconds"]), saved["weights"]


def errors(weights: np.ndarray, X: np.ndarray) -> tuple[float, float]:
    som = OnlineSOM.from_weights(weights)
    return som.quantization_error(X), som.topographic_error(X)


def compare(case: Case, peers: dict[str, Peer], subsample: bool) -> Iterator[list[str]]:
    X = case.table()
    work = X.size * np.prod(case.shape) * case.epochs
    repeats = 30 if work < 1e7 else 3 if work < 1e9 else 1
    ours: dict[float, tuple[float, float, float]] = {}
    for name, peer in peers.items():
        try:
            seconds, weights = peer(X, case, repeats)
        except ZeroDivisionError:  # numbasom, on a 2 x 2 map
            yield [case.name, name, "fails", *[""] * 5]
            continue
        quantization, topographic = errors(weights, X)
        for radius in FINAL_RADII:
            if radius not in ours:
                som = OnlineSOM(
                    case.shape, epochs=case.epochs, final_radius=radius, subsample=subsample
                )
                time, _ = best_of(partial(som.fit, X), repeats)
                ours[radius] = (time, *errors(som.weights_, X))
            time, our_quantization, our_topographic = ours[radius]
            equal = (
                our_quantization <= 1.01 * quantization and our_topographic <= topographic + 0.05
            )
            if equal:
                break
        yield [
            case.name,
            name,
            f"{1000 * seconds / case.epochs:.5g}",
            f"{1000 * time / case.epochs:.5g}",
            f"{seconds / time:.1f}x" + ("" if equal else " (at lower quality)"),
            f"{our_quantization / quantization - 1:+.1%}",
            f"{our_topographic:.2f} / {topographic:.2f}",
            f"{radius:g}",
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=PRESENT)
    parser.add_argument("--peer", action="append", choices=["numbasom", "chi-som", "MiniSom"])
    parser.add_argument("--python", default=sys.executable, help="one that has chi-som")
    parser.add_argument("--epochs", type=int, help="for both sides, in place of the case's own")
    parser.add_argument("--subsample", action="store_true", help="on our side alone")
    options = parser.parse_args()
    known = {"numbasom": numbasom, "chi-som": partial(chisom, options.python), "MiniSom": minisom}
    peers = {name: known[name] for name in options.peer or ["numbasom"]}
    cases = [replace(CASES[n], epochs=options.epochs or CASES[n].epochs) for n in options.cases]
    header = ["Case", "Peer", "Peer, ms per epoch", "somics", "Speed-up", "Quantization error"]
    header += ["Topographic error, ours / peer's", "`final_radius`"]
    print_table(header, (row for case in cases for row in compare(case, peers, options.subsample)))


if __name__ == "__main__":
    main()
