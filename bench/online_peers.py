"""OnlineSOM beside the other online maps, at equal quality.

    python bench/online_peers.py [--chisom PYTHON] [--minisom] [CASE ...]

chi-som needs Python 3.13, so `--chisom` names an interpreter that has it. A speed counts where our
quantization error is at most 1% above the peer's and our topographic error at most 0.05 above it.
Peers end at different neighbourhood widths, so ours is the first of `FINAL_RADII` that meets both.
"""

import argparse
import contextlib
import io
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from cases import CASES, Case
from somics import OnlineSOM
from timing import best_of, print_table

FINAL_RADII = (0.5, 0.7, 1.0, 0.3)

# Returns the seconds that a fit took, once compiled, and its weights.
Peer = Callable[[np.ndarray, Case, int], tuple[float, np.ndarray]]


def numbasom(X: np.ndarray, case: Case, repeats: int) -> tuple[float, np.ndarray]:
    from numbasom import SOM

    # Its radius starts at half the long side, and divides by 0 if that is 1.
    if max(case.shape) <= 2:
        raise ZeroDivisionError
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


def compare(case: Case, peers: dict[str, Peer]) -> Iterator[list[str]]:
    X = case.table()
    work = X.size * np.prod(case.shape) * case.epochs
    repeats = 30 if work < 1e7 else 3 if work < 1e9 else 1
    ours: dict[float, tuple[float, float, float]] = {}
    for name, peer in peers.items():
        try:
            seconds, weights = peer(X, case, repeats)
        except ZeroDivisionError:
            yield [case.name, name, "fails", *[""] * 5]
            continue
        quantization, topographic = errors(weights, X)
        for radius in FINAL_RADII:
            if radius not in ours:
                som = OnlineSOM(case.shape, epochs=case.epochs, final_radius=radius)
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
            f"{1000 * seconds / case.epochs:,.4g}",
            f"{1000 * time / case.epochs:,.4g}",
            f"{seconds / time:.1f}x" + ("" if equal else " (at lower quality)"),
            f"{our_quantization / quantization - 1:+.1%}",
            f"{our_topographic:.2f} / {topographic:.2f}",
            f"{radius:g}",
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES))
    parser.add_argument("--chisom", metavar="PYTHON")
    parser.add_argument("--minisom", action="store_true", help="it takes minutes per case")
    parser.add_argument("--no-numbasom", action="store_true")
    options = parser.parse_args()
    peers: dict[str, Peer] = {} if options.no_numbasom else {"numbasom": numbasom}
    if options.chisom:
        peers["chi-som"] = partial(chisom, options.chisom)
    if options.minisom:
        peers["MiniSom"] = minisom
    header = ["Case", "Peer", "Peer, ms per epoch", "somics", "Speed-up", "Quantization error"]
    header += ["Topographic error, ours / peer's", "`final_radius`"]
    print_table(header, (row for name in options.cases for row in compare(CASES[name], peers)))


if __name__ == "__main__":
    main()
