"""The batch-learning self-organizing map."""

import hashlib
from functools import partial
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import ArrayLike

from somics import _core
from somics._options import RandomStateLike, check_choice, check_real
from somics.data import Blocks, Ranges
from somics.data.metric import normalized
from somics.data.sample import fingerprint
from somics.data.sums import EXACT_SUM_UNIT
from somics.som import schedule
from somics.som.layers import Layered, Layers, LayerWeights
from somics.som.members import node_totals
from somics.som.sampling import Sampler, is_tall
from somics.som.start import Shape, check_shape, most_nodes
from somics.som.trainable import Progress, TrainableSOM


class Checkpoint(Protocol):
    """Where a fit keeps its state. `key` stands for the data, the start and the options."""

    def restore(self, key: str) -> tuple[np.ndarray, list[float]] | None:
        """Return the nodes and the Q of each finished epoch, if they were kept under this key."""

    def keep(self, key: str, nodes: np.ndarray, convergence: list[float]) -> None:
        """Take the state after an epoch."""


class BatchSOM(TrainableSOM):
    """The batch-learning self-organizing map (BL-SOM) of Kanaya, Abe and others.

    The nodes start on the plane of the first two principal components. Each epoch finds every
    row's nearest node, then moves each node to the mean of the rows won in its neighbourhood. The
    weights are the same to the bit for any row order, thread count and chunking.

    `X` may have missing values (NaN), and may be sparse, memory-mapped or on Dask. Features are
    never rescaled: z-score them first if their units differ. A row with a value over 1,000 times
    all others is only assigned, with a warning.

    Parameters
    ----------
    shape : (int, int), int or None, default None
        Rows and columns. An int is the columns, and the rows follow from PCA. None gives about
        5 sqrt(len(X)) nodes in PCA's proportions, at most 4 to 1.
    epochs : int, default 30
        Passes over the data. 0 leaves the initial weights.
    n_clusters : int, optional
        Group the nodes into this many clusters. By default each node is a cluster.
    grouping : {"connected", "density"}, default "connected"
        "connected" gives regions of the map, of like size; "density" suits populations of very
        unlike size, such as cells.
    topology : {"rectangular", "hexagonal"}, default "rectangular"
    toroidal : bool, default False
        Join opposite borders. A hexagonal torus needs an even number of rows.
    neighborhood : {"gaussian", "square"}, default "gaussian"
        "square" is the paper's rule. It ends as k-means, with a slightly lower quantization error
        and a much less orderly map.
    metric : {"euclidean", "cosine", "correlation"}, default "euclidean"
        Under the last two, rows and weights are normalised, so only a profile's shape counts.
    layers : dict or list, default None
        Groups of features, such as `{"rna": names, "protein": names}`; positions, slices and masks
        do too. Each is scaled as a whole, so that its share in the distances follows its weight,
        and not its width or units. Or give `X` as a dict of tables, which are joined by the names
        of their rows. A row may lack a layer, and new data may lack a table.
    layer_weights : dict or list, default None
        Each layer's weight; by default 1.
    init : "pca", "random" or array of shape (rows, columns, features), default "pca"
    radius : float, optional
        The Gaussian's first width in cells, or the paper's beta(1). By default about a quarter of
        the long side.
    final_radius : float, default 0.5
        The Gaussian's last width. Larger gives a smoother map, smaller a closer fit.
    learning_rate : float, optional
        The paper's alpha(1). By default the Gaussian takes full steps, and the square rule's steps
        fall from 1.
    subsample : bool, default True
        With 10,000 rows or more, let each epoch learn from a weighted sample that grows as the
        Gaussian narrows, and that favours rare rows. The labels and hits are always those of all
        rows. The square rule never samples.
    random_state : int, RandomState or None, default 0
        Only `init="random"` draws.
    n_jobs : int, optional
        Threads. By default all that OpenMP allows.

    Attributes
    ----------
    weights_ : ndarray of shape (rows, columns, features)
    labels_, winners_ : ndarray of shape (training rows,)
        Each training row's cluster and node, or -1 if it is unassigned.
    node_clusters_, hits_ : ndarray of shape (rows, columns)
        Each node's cluster, and the number of training rows that it wins, or their weight.
    member_means_ : ndarray of shape (nodes with hits, features)
        The mean of those rows in the metric's space, in the order of `weights_[hits_ > 0]`.
    layers_, feature_scales_ : dict of ndarray, and ndarray of shape (features,)
        Only with layers: the positions of each one's features, and the factors that take features
        to the metric's space. `weights_` stays in the units of `X`.
    convergence_ : ndarray of shape (epochs,)
        The paper's Q: the sum of squared distances to the winners that each epoch found. An
        epoch on a sample estimates it.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> som = BatchSOM(shape=(6, 10), n_clusters=3).fit(load_iris().data)
    >>> som.weights_.shape
    (6, 10, 4)
    """

    def __init__(
        self,
        shape: Shape = None,
        *,
        epochs: int = 30,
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
        learning_rate: float | None = None,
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
        checkpoint: Checkpoint | None = None,
    ) -> Self:
        """Train the map on the rows of `X`.

        Parameters
        ----------
        X : table of shape (training rows, features), or dict of tables
        y : ignored
        sample_weight : array or Series of shape (training rows,), default None
            How many rows each one counts as, for the automatic shape too. A row of weight 0 is only
            assigned. Positive weights that average below 1 are scaled up to 1. A Series is joined
            to the rows by its index.
        progress : callable, default None
            `progress(done, total)` is called after each epoch.
        checkpoint : Checkpoint, default None
            A fit that was stopped goes on from the last state kept, and ends with the same bytes.
        """
        check_choice("subsample", self.subsample, (False, True))
        check_real("final_radius", self.final_radius, 0, above=True)
        if self.radius is not None:
            check_real("radius", self.radius, 0, above=self.neighborhood != "square")
        if self.learning_rate is not None:
            check_real("learning_rate", self.learning_rate, 0, 1, above=True)
        self._fit(X, sample_weight, partial(self._train, progress, checkpoint))
        return self

    def _measure(self, blocks: Blocks) -> Ranges:
        may_sample = self.subsample and self.neighborhood == "gaussian" and self.epochs > 0
        if not (may_sample and is_tall(blocks)):
            return Ranges(blocks)
        if not isinstance(self.init, str):
            return Sampler(blocks, np.size(self.init) // blocks.shape[1])
        count = len(blocks) if blocks.weights is None else blocks.weights.total
        return Sampler(blocks, most_nodes(check_shape(self.shape), count))

    def _schedule(self, side: int) -> list[tuple[float, float]]:
        """Return each epoch's radius and rate."""
        rates = schedule.falling_rates(self.epochs, self.learning_rate)
        if self.neighborhood == "square":
            radii = schedule.square_radii(self.epochs, side, self.radius)
        else:
            radii = schedule.gaussian_radii(self.epochs, side, self.radius, self.final_radius)
            rates = rates if self.learning_rate else [1.0] * self.epochs
        return list(zip(radii, rates, strict=True))

    def _train(
        self,
        progress: Progress | None,
        checkpoint: Checkpoint | None,
        ranges: Ranges,
        start: np.ndarray,
    ) -> tuple[np.ndarray, np.ndarray]:
        blocks, lattice = ranges.blocks, self._lattice(start.shape)
        steps = self._schedule(max(lattice.rows, lattice.columns))
        nodes = start.reshape(lattice.nodes, -1)
        convergence: list[float] = []
        sampler = ranges if isinstance(ranges, Sampler) else None
        if checkpoint is not None:
            data = ("sampled", sampler.fingerprint) if sampler else fingerprint(blocks)
            course = (lattice, self.neighborhood, blocks.metric, steps, data)
            key = hashlib.sha256(repr(course).encode() + nodes.tobytes()).hexdigest()
            nodes, convergence = checkpoint.restore(key) or (nodes, convergence)

        update = partial(_core.som.batch_update, gaussian=self.neighborhood == "gaussian")
        geometry = lattice.for_kernels()
        for radius, rate in steps[len(convergence) :]:
            last = len(convergence) + 1 == len(steps)
            rows = sampler.for_epoch(lattice.nodes, radius, last) if sampler else ranges
            sums, squares, _ = node_totals(rows, nodes)
            fixed = rows.for_values
            moved = update(nodes, sums, *fixed, geometry, blocks.threads, radius=radius, rate=rate)
            nodes = normalized(blocks.metric, moved, fallback=nodes)
            convergence.append(squares / EXACT_SUM_UNIT * rows.unit)
            if checkpoint is not None:
                checkpoint.keep(key, nodes, convergence)
            if progress:
                progress(len(convergence), len(steps))
        return nodes.reshape(start.shape), np.array(convergence)
