"""What the classifier and the regressor share: the options, the encoding and the committee."""

import math
import warnings
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags

from somics import _core
from somics._options import (
    RandomStateLike,
    check_choice,
    check_integer,
    check_real,
    draw_seed,
    thread_count,
)
from somics.data import Blocks, TableLike
from somics.data.sums import ordinary_ranges
from somics.supervised import answer_rows

Floats: TypeAlias = NDArray[np.float64]
Complexes: TypeAlias = NDArray[np.complex128]

MAX_WEIGHTS = 2**28  # 4 GB
MAX_NETWORKS = 1000
MAX_SECTORS = 4096
MAX_SOLVED_INPUTS = 5000  # least squares factors a square matrix of this side


class BaseMLMVN(BaseEstimator):
    """A committee of networks. Subclasses turn their targets into phases, and sums into answers."""

    hidden_layer_sizes: int | Sequence[int] | None
    solver: str
    rule: str
    hidden_sectors: int | None
    phase_range: float | None
    n_networks: int | None
    init_scale: float | None
    learning_rate: float | None
    alpha: float
    max_iter: int
    tol: float | str | None
    random_state: RandomStateLike
    n_jobs: int | None

    def _train(
        self,
        X: Floats,
        targets: Complexes,
        held_out_by: NDArray[np.int64],
        output_sectors: int,
        margin: float,
    ) -> None:
        options = self._options(X, targets.shape[1], output_sectors, margin)
        threads, by_range = thread_count(self.n_jobs), self._arc() is not None
        self.input_center_, self.input_scale_ = center_and_scale(X, threads, by_range)
        committee = _core.mlmvn.train(X, self._encoding(), targets, held_out_by, options, threads)
        self.weights_, self.loss_curves_, converged = map(list, zip(*committee, strict=True))
        self.n_iter_ = max(map(len, self.loss_curves_))
        self.converged_ = all(converged)
        if not self.converged_:
            warnings.warn(
                f"{converged.count(False)} of {len(converged)} networks had not converged after "
                f"max_iter={self.max_iter} iterations; raise max_iter, margin or tol",
                ConvergenceWarning,
                stacklevel=3,
            )

    def _options(
        self, X: Floats, outputs: int, output_sectors: int, margin: float
    ) -> _core.mlmvn.TrainOptions:
        check_choice("solver", self.solver, ("backprop", "least_squares"))
        check_choice("rule", self.rule, ("least_change", "paper"))
        paper, least_squares = self.rule == "paper", self.solver == "least_squares"
        networks = self._networks(len(X))
        given = (
            _default_width(len(X)) if self.hidden_layer_sizes is None else self.hidden_layer_sizes
        )
        hidden = [
            check_integer("hidden_layer_sizes", size, 1)
            for size in (given if np.iterable(given) else [given])
        ]
        weights = networks * sum((a + 1) * b for a, b in pairwise([X.shape[1], *hidden, outputs]))
        if weights > MAX_WEIGHTS:
            raise ValueError(
                f"hidden_layer_sizes and n_networks ask for {weights:,} weights on "
                f"{X.shape[1]:,} features; the limit is {MAX_WEIGHTS:,}"
            )
        if least_squares and max([min(X.shape), *hidden]) > MAX_SOLVED_INPUTS:
            raise ValueError(
                f"solver='least_squares' takes at most {MAX_SOLVED_INPUTS:,} inputs to a layer; "
                "use 'backprop'"
            )
        rate = self.learning_rate
        if rate is None:
            rate = 1.0 if paper or least_squares else 0.3
        init_scale = _default_start(*X.shape) if self.init_scale is None else self.init_scale
        init_scale = check_real("init_scale", init_scale, 0, 1e6, above=True)
        return _core.mlmvn.TrainOptions(
            hidden_sizes=hidden,
            hidden_sectors=self._hidden_sectors(),
            rule=_core.mlmvn.RuleOptions(paper, output_sectors, margin, init_scale),
            least_squares=least_squares,
            ridge=check_real("alpha", self.alpha, 0, above=True),
            learning_rate=check_real(
                "learning_rate", rate, 0, 100 if least_squares else 2, above=True
            ),
            tolerance=self._tolerance(len(X)),
            max_iterations=check_integer("max_iter", self.max_iter, 1, 10**9),
            networks=networks,
            seed=draw_seed(self.random_state),
        )

    def _networks(self, rows: int) -> int:
        if self.n_networks is None:
            return 256 // _default_width(rows)
        return check_integer("n_networks", self.n_networks, 1, MAX_NETWORKS)

    def _tolerance(self, rows: int) -> float | None:
        if self.tol == "auto":  # the noise in an epoch's error falls with the root of its rows
            return min(max(1.5 / math.sqrt(rows), 0.01), 0.05)
        return None if self.tol is None else check_real("tol", self.tol, 0, 1)

    def _hidden_sectors(self) -> int:
        if self.hidden_sectors is None:
            return 0
        return check_integer("hidden_sectors", self.hidden_sectors, 2, MAX_SECTORS)

    def _arc(self) -> float | None:
        if self.phase_range is None:
            return None
        # The ends of a full circle meet, so the largest value would look like the smallest.
        return check_real("phase_range", self.phase_range, 0, math.tau - 0.01, above=True)

    def _encoding(self) -> tuple[Floats, Floats, float | None]:
        return self.input_center_, self.input_scale_, self._arc()

    def _output_sums(
        self, X: Floats, networks: slice = slice(None), threads: int | None = None
    ) -> Complexes:
        """The output neurons' weighted sums, shaped (rows, networks, outputs)."""
        weights, threads = self.weights_[networks], threads or thread_count(self.n_jobs)
        return _core.mlmvn.output_sums(
            X, self._encoding(), weights, self._hidden_sectors(), threads
        )

    def _answers(self, X: TableLike, decode: Callable[[Complexes], Floats]) -> Floats:
        """Decode the networks' sums for each row. A row with no value gets NaN."""

        def answer(rows: Floats, threads: int) -> list[Floats]:
            answers = decode(self._output_sums(rows, threads=threads))
            answers[np.isnan(rows).all(axis=1)] = np.nan
            return [answers]

        return answer_rows(self, X, answer)[0]

    def __sklearn_is_fitted__(self) -> bool:
        return "weights_" in vars(self)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags


def _default_width(rows: int) -> int:
    """Few rows gain most from averaging many small networks, and many rows from a few wide ones."""
    return 32 if rows < 3000 else 64 if rows < 10_000 else 128


def _default_start(rows: int, features: int) -> float:
    """Only many rows to a feature show how a border bends, and only many networks cancel noise."""
    return min(max(rows / features / 4, 0.1), 1.0 if rows < 3000 else 0.3)


def center_and_scale(X: Floats, threads: int, by_range: bool = False) -> tuple[Floats, Floats]:
    """Each column's mean and twice its standard deviation, or its midpoint and half its range.

    A constant or empty column gets an infinite scale, so that any value in it comes to 0.
    """
    ranges = ordinary_ranges(Blocks([X], X.shape, n_jobs=threads))
    if by_range:
        center, scale = (ranges.low + ranges.high) / 2, (ranges.high - ranges.low) / 2
    else:
        center, scale = ranges.mean, 2 * np.sqrt(ranges.counts_and_variances()[1])
    return center, np.where(scale > 0, scale, np.inf)
