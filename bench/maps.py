"""BatchSOM beside its peers: whole fits, and winners on new data.

    python bench/maps.py [--chart docs/images/speed.png] [CASE ...]

A speed counts where our quantization error is at most 1% above the peer's, and our topographic
error at most 0.05 above it. The peers always run on the CPU's best instruction set.
"""

import argparse
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

import batch_peers
from cases import CASES, Case
from somics import BatchSOM, _core
from timing import DATA, best_of, print_table

# The best instruction set, and AVX2 too where that is another.
TARGETS = _core.supported_instruction_sets()[:0:-1] or ["baseline"]


@dataclass
class Race:
    peer: str
    seconds: float
    ours: dict[str, float] = field(default_factory=dict)

    def cells(self) -> list[str]:
        ours = [f"{1000 * t:,.3g} (**{self.seconds / t:.1f}x**)" for t in self.ours.values()]
        return [f"{self.peer} {1000 * self.seconds:,.5g}", *ours]


def clock(job: Callable[[], Any]) -> tuple[float, Any]:
    """Return the best of three runs, or of as many as take two seconds."""
    time.sleep(0.3)  # until the last contender's threads stop spinning
    seconds, _ = best_of(job, 1)
    again, result = best_of(job, max(2, int(2 / seconds)))
    return min(seconds, again), result


def clock_ours(race: Race, job: Callable[[], Any]) -> Any:
    for target in TARGETS:
        _core.use_instruction_set(target)
        race.ours[target], result = clock(job)
    return result


def race_fits(case: Case, X: np.ndarray) -> tuple[Race, BatchSOM, list[str]]:
    peers = [batch_peers.fastersom] + [batch_peers.xpysom] * (case.name == "tiny")
    runs = [(*clock(partial(peer, X, case)), peer.__name__) for peer in peers]
    seconds, weights, name = min(runs, key=lambda run: run[0])
    products, _ = clock(partial(batch_peers.bare_products, X, case))
    race = Race(name, seconds)
    som = clock_ours(race, partial(BatchSOM(case.shape, epochs=case.epochs).fit, X))

    theirs = BatchSOM.from_weights(weights)
    excess = som.quantization_error(X) / theirs.quantization_error(X) - 1
    torn = som.topographic_error(X), theirs.topographic_error(X)
    verdict = "" if excess <= 0.01 and torn[0] <= torn[1] + 0.05 else " (not equal)"
    share = race.ours[TARGETS[0]] / products
    return race, som, [f"{share:.2f}", f"{excess:+.1%}", f"{torn[0]:.2f} / {torn[1]:.2f}{verdict}"]


def race_winners(X: np.ndarray, som: BatchSOM) -> Race:
    """Time rows that the map has not seen: the training rows, each value off by a little."""
    X = X * np.random.default_rng(1).uniform(0.95, 1.05, X.shape).astype(np.float32)
    nodes = som.weights_.reshape(-1, X.shape[1]).astype(np.float32)
    race = Race("faiss", clock(partial(batch_peers.faiss_winners, X, nodes))[0])
    clock_ours(race, partial(som.winners, X))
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
    present = [name for name in CASES if name != "genomes" or DATA.is_dir()]
    parser.add_argument("cases", nargs="*", default=present)
    parser.add_argument("--chart", metavar="PNG")
    options = parser.parse_args()

    fits, fit_rows, winner_rows = {}, [], []
    for name in options.cases:
        case = CASES[name]
        X = case.table()
        fits[name], som, notes = race_fits(case, X)
        fit_rows.append([name, *fits[name].cells(), *notes])
        winner_rows.append([name, *race_winners(X, som).cells()])

    header = ["Case", "Peer, ms", *(f"somics {target}, ms" for target in TARGETS)]
    quality = ["Quantization error", "Topographic error, ours / peer's"]
    print_table([*header, "Share of the bare products' time", *quality], fit_rows)
    print_table(header, winner_rows)
    if options.chart:
        draw_chart(fits, options.chart)


if __name__ == "__main__":
    main()
