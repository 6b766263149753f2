"""Kohonen's online self-organizing map."""

from functools import partial
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from somics import _core
from somics._options import RandomStateLike, check_choice, check_integer, check_real, draw_seed
from somics.data import Blocks, Ranges
from somics.data.gate import MAX_ROWS
from somics.som.layers import Layered, Layers, LayerWeights, as_fitted
from somics.som.members import find_members, pool
from somics.som.sampling import is_tall
from somics.som.start import Shape
from somics.som.trainable import Progress, TrainableSOM

_LAST_RATE = 0.01
_MAX_STEPS = 10**18
_ROWS_PER_NODE = 500  # in an epoch. At the last rate, a node remembers about 100.


class OnlineSOM(TrainableSOM):
    """Kohonen's self-organizing map, which learns from one row at a time.

    Each row, in random order, pulls its nearest node and that node's neighbours towards it. Use
    this for data that arrive in pieces (`partial_fit`); otherwise `BatchSOM` is faster, and does
    not depend on the order of the rows. One seed gives the same weights on any number of threads.

    `X` may have missing values (NaN). Features are never rescaled. Each call holds its `X` in
    memory, and a sparse matrix as it is.

    `shape`, `n_clusters`, `grouping`, `topology`, `toroidal`, `metric`, `init`, `final_radius` and
    `n_jobs` are as in `BatchSOM`.

    Parameters
    ----------
    epochs : int, default 10
        The passes of `fit` over the rows.
    layers, layer_weights : dict or list, optional
        As in `BatchSOM`. With `partial_fit`, the first piece sets the scales.
    neighborhood : {"gaussian", "square"}, default "gaussian"
        The Gaussian narrows quickly at first and slowly later. The square narrows evenly, and holds
        only the winner for the second half of the steps.
    radius : float, optional
        The first width in cells. By default a quarter of the long side.
    learning_rate : float, default 0.5
        The share of the way to a row that its winner moves at first. It ends at 0.01.
    total_steps : int, optional
        The rows that will be presented in all, over which the radius and the rate shrink; after
        that they stay as they are. By default `epochs` times the rows of the first call.
    subsample : bool, default True
        With 10,000 rows or more and no `total_steps`, an epoch of `fit` presents at most 500 random
        rows for each node. `partial_fit` presents every row.
    random_state : int, RandomState or None, default 0
        Draws the order of the rows.

    Attributes
    ----------
    weights_, labels_, winners_, node_clusters_, hits_, member_means_
        As in `BatchSOM`. After `partial_fit`, `labels_` and `winners_` are those of the last piece,
        and `hits_` and `member_means_` count each row where it fell at the end of its own call.
    convergence_ : ndarray of shape (passes,)
        The sum of squared distances to the winners, each as its row was presented. An epoch on a
        sample estimates it.
    steps_, total_steps_ : int
        The rows presented so far, and the length of the schedule.

    Examples
    --------
    >>> pieces = np.random.default_rng(0).normal(size=(20, 500, 3))
    >>> som = OnlineSOM(shape=(6, 10), total_steps=10_000)
    >>> for piece in pieces:
    ...     som = som.partial_fit(piece)
    >>> som.steps_
    10000
    """

    def __init__(
        self,
        shape: Shape = None,
        *,
        epochs: int = 10,
        n_clusters: int | None = None,
        grouping: str = "connected",
        topology: str = "rectangular",
        toroidal: bool = False,
        neighborhood: str = "gaussian",
        metric: str = "euclidean",
        layers: Layers = None,
        layer_weights: LayerWeights = None,
        init: str | ArrayLike = "pca",
        radius: float | None = None,
        final_radius: float = 0.5,
        learning_rate: float = 0.5,
        total_steps: int | None = None,
        subsample: bool = True,
        random_state: RandomStateLike = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.shape = shape
        self.epochs = epochs
        self.n_clusters = n_clusters
        self.grouping = grouping
        self.topology = topology
        self.toroidal = toroidal
        self.neighborhood = neighborhood
        self.metric = metric
        self.layers = layers
        self.layer_weights = layer_weights
        self.init = init
        self.radius = radius
        self.final_radius = final_radius
        self.learning_rate = learning_rate
        self.total_steps = total_steps
        self.subsample = subsample
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(
        self,
        X: Layered,
        y: Any = None,
        sample_weight: ArrayLike | None = None,
        *,
        progress: Progress | None = None,
    ) -> Self:
        """Train a new map on the rows of `X`.

        The arguments are those of `BatchSOM.fit`. An epoch presents each row as often as its
        `sample_weight` says, so the time grows with the sum of the weights.
        """
        self._check_schedule()
        self._fit(X, sample_weight, partial(self._train, self.epochs, progress, self.subsample))
        return self

    def partial_fit(
        self, X: Layered, y: Any = None, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Present each row of `X` once, and go on with the schedule from where it stands.

        The first call starts the map from its own rows, so each piece should be a fair sample.
        `sample_weight` is as in `fit`, and is scaled for each piece on its own.
        """
        self._check_schedule()
        if not hasattr(self, "weights_"):
            self._fit(X, sample_weight, partial(self._train, 1, None, False))
            return self
        table = as_fitted(self, X)
        blocks = self._weighted(self._blocks(table, reset=False), table, sample_weight)
        ranges = self._ranges(blocks)
        if not hasattr(self, "steps_"):  # a map from `from_weights`
            self._begin(ranges.count)
        weights, errors = self._present(ranges.blocks, self._scaled(self.weights_), 1, None)
        weights = self._unscaled(weights)
        members = find_members(ranges, self._nodes(weights))
        self._settle(weights, pool(members, self.hits_.ravel(), self.member_means_))
        self.convergence_ = np.r_[self.convergence_, errors]
        return self

    def _check_schedule(self) -> None:
        check_choice("subsample", self.subsample, (False, True))
        check_real("final_radius", self.final_radius, 1e-6, 1e6)
        if self.radius is not None:
            check_real("radius", self.radius, 0 if self.neighborhood == "square" else 1e-6, 1e6)
        check_real("learning_rate", self.learning_rate, 0, 1, above=True)
        if self.total_steps is not None:
            check_integer("total_steps", self.total_steps, 1, _MAX_STEPS)

    def _begin(self, rows: float) -> None:
        self.steps_ = 0
        self.total_steps_ = int(self.total_steps or max(1, self.epochs) * round(rows))

    def _train(
        self,
        passes: int,
        progress: Progress | None,
        subsample: bool,
        ranges: Ranges,
        start: np.ndarray,
    ) -> tuple[np.ndarray, np.ndarray]:
        blocks, draws = ranges.blocks, _ROWS_PER_NODE * start.shape[0] * start.shape[1]
        may_sample = subsample and self.total_steps is None and is_tall(blocks)
        if not may_sample or draws >= ranges.count:
            self._begin(ranges.count)
            return self._present(blocks, start, passes, progress)
        self._begin(draws)
        weights, errors = self._present(blocks, start, passes, progress, draws)
        return weights, errors * (ranges.count / draws)

    def _present(
        self,
        blocks: Blocks,
        weights: np.ndarray,
        passes: int,
        progress: Progress | None,
        draws: int | None = None,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the weights after some passes, and each pass's sum of squared distances.

        A pass presents `draws` random rows, or by default each row as often as its weight says.
        """
        lattice, state = self._lattice(weights.shape).for_kernels(), self.random_state
        # Seeding NumPy's generator would be a sixth of a small fit.
        if isinstance(state, Integral) and 0 <= int(state) < 2**32:
            seed = int(state)
        else:
            seed = draw_seed(state)
        radius = max(*weights.shape[:2], 4 * self.final_radius) / 4
        schedule = _core.online.Schedule(
            gaussian=self.neighborhood == "gaussian",
            steps=self.total_steps_,
            radii=(radius if self.radius is None else self.radius, self.final_radius),
            rates=(self.learning_rate, min(self.learning_rate, _LAST_RATE)),
        )
        rows, nodes = blocks.whole(), weights.reshape(-1, weights.shape[2])
        errors = np.empty(passes)
        for done in range(passes):
            picks = _picks(blocks, seed, self.steps_, draws)
            nodes, errors[done] = _core.online.online_pass(
                rows,
                nodes,
                lattice,
                schedule,
                blocks.threads,
                first_step=self.steps_,
                seed=seed,
                picks=picks,
            )
            self.steps_ += len(blocks if picks is None else picks)
            if progress:
                progress(done + 1, passes)
        # Steps on rows with missing values leave a node slightly off centre.
        return self._directed(nodes, blocks.metric).reshape(weights.shape), errors


def _picks(blocks: Blocks, seed: int, step: int, draws: int | None) -> np.ndarray | None:
    """Return the rows that the pass from this step presents, or None for each row once."""
    if draws is not None:
        places = np.random.default_rng([seed, step]).random(draws)
        if blocks.weights is None:
            return (places * len(blocks)).astype(np.int32)
        ends = np.cumsum(blocks.weights.units)
        return np.asarray(np.searchsorted(ends, places * ends[-1], side="right"), np.int32)
    if blocks.weights is None:
        return None
    if blocks.weights.total > MAX_ROWS:
        raise ValueError(
            f"`sample_weight` adds up to more than {MAX_ROWS:,} rows to present; scale it down"
        )
    return blocks.weights.repeats(np.random.default_rng([seed, step]).random())
