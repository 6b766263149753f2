"""BatchSOM beside its peers: whole fits, and winners on new data.

    python bench/maps.py [--chart docs/images/speed.png] [CASE ...]

A speed counts where our quantization error is at most 1% above the peer's, and our topographic
error at most 0.05 above it. The peers always run on the CPU's best instruction set, and learn from
all rows: `subsample=False` is the like for like.
"""

import argparse
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

import batch_peers
from cases import CASES, PRESENT, Case
from somics import BatchSOM, _core
from somics.som.sampling import LEAST_TABLE
from timing import best_of, print_table

# The best instruction set, and AVX2 too where that is another.
TARGETS = _core.supported_instruction_sets()[:0:-1] or ["baseline"]
TIMES = ["Peer, ms", *(f"somics {target}, ms" for target in TARGETS)]
QUALITY = ["Quantization error", "Topographic error, ours / peer's"]


@dataclass
class Race:
    peer: str
    seconds: float
    ours: dict[str, float] = field(default_factory=dict)

    def cells(self) -> list[str]:
        ours = [f"{milliseconds(t)} (**{self.seconds / t:.1f}x**)" for t in self.ours.values()]
        return [f"{self.peer} {milliseconds(self.seconds)}", *ours]


def milliseconds(seconds: float) -> str:
    return f"{1000 * seconds:,.0f}" if seconds >= 0.1 else f"{1000 * seconds:.3g}"


def clock(job: Callable[[], Any]) -> tuple[float, Any]:
    """Return the best of three runs, or of as many as take half a second."""
    time.sleep(0.3)  # until the last contender's threads stop spinning
    seconds, _ = best_of(job, 1)
    again, result = best_of(job, max(2, int(0.5 / seconds)))
    return min(seconds, again), result


def clock_ours(race: Race, job: Callable[[], Any]) -> None:
    for target in TARGETS:
        _core.use_instruction_set(target)
        race.ours[target] = clock(job)[0]


def compare_maps(ours: np.ndarray, theirs: np.ndarray, X: np.ndarray) -> tuple[bool, list[str]]:
    """Say whether our weights are as good as the peer's, and return the cells of `QUALITY`."""
    a, b = (BatchSOM.from_weights(weights).assign(X).quality() for weights in (ours, theirs))
    excess = a["quantization_error"] / b["quantization_error"] - 1
    torn = a["topographic_error"], b["topographic_error"]
    equal = excess <= 0.01 and torn[0] <= torn[1] + 0.05
    verdict = "" if equal else " (not equal)"
    return equal, [f"{excess:+.1%}", f"{torn[0]:.2f} / {torn[1]:.2f}{verdict}"]


def race_fits(case: Case, X: np.ndarray) -> Iterator[tuple[bool, Race, list[str]]]:
    """Yield a race and the maps' quality, by default and, where that samples, without sampling."""
    peers = [batch_peers.fastersom] + [batch_peers.xpysom] * (case.name == "tiny")
    runs = [(*clock(partial(peer, X, case)), peer.__name__) for peer in peers]
    seconds, weights, name = min(runs, key=lambda run: run[0])
    for subsample in (True, False) if len(X) >= LEAST_TABLE else (False,):
        race = Race(name, seconds)
        som = BatchSOM(case.shape, epochs=case.epochs, subsample=subsample)
        clock_ours(race, partial(som.fit, X))
        yield subsample, race, compare_maps(som.weights_, weights, X)[1]


def race_winners(case: Case, X: np.ndarray) -> Race:
    """Train on a random half of the rows, and time the search for the other half."""
    known, new = np.array_split(np.random.default_rng(1).permutation(X), 2)
    som = BatchSOM(case.shape, epochs=case.epochs).fit(known)
    nodes = som.weights_.reshape(-1, X.shape[1]).astype(np.float32)
    race = Race("faiss", clock(partial(batch_peers.faiss_winners, new, nodes))[0])
    clock_ours(race, partial(som.winners, new))
    return race


def draw_chart(races: dict[str, Race], path: str) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 0.4 * len(races) + 0.9), layout="constrained")
    axes = figure.subplots()
    labels = [
        f"{name}: {CASES[name].rows:,} x {CASES[name].features:,}, "
        + "{} x {} nodes".format(*CASES[name].shape)
        for name in races
    ]
    bars = axes.barh(labels, [r.seconds / r.ours[TARGETS[0]] for r in races.values()], 0.65)
    axes.bar_label(bars, fmt="%.1fx", padding=3)
    axes.axvline(1, color="0.3", linewidth=1, linestyle="--")
    axes.set_xlabel("Speed of a whole fit; the fastest peer is 1")
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=130, metadata={"Software": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=PRESENT)
    parser.add_argument("--chart", metavar="PNG")
    options = parser.parse_args()

    fits, fit_rows, winner_rows = {}, [], []
    for name in options.cases:
        case = CASES[name]
        X = case.table()
        for sampled, race, notes in race_fits(case, X):
            fits.setdefault(name, race)
            fit_rows.append([name, "yes" if sampled else "no", *race.cells(), *notes])
        winner_rows.append([name, *race_winners(case, X).cells()])

    print_table(["Case", "Sampled", *TIMES, *QUALITY], fit_rows)
    print_table(["Case", *TIMES], winner_rows)
    if options.chart:
        draw_chart(fits, options.chart)


if __name__ == "__main__":
    main()
