"""Fits a map to many rows: quickly, and with a node for each rare and distinct kind of row."""

from functools import partial

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.base import clone

from somics._threads import map_in_threads
from somics.data import Table, as_blocks
from somics.data.blocks import row_spans
from somics.data.metric import normalized
from somics.data.sample import distinct_positions
from somics.som.batch import BatchSOM, Checkpoint
from somics.som.trainable import Progress

ROWS_PER_NODE = 500  # The epochs see a sample of at most so many.
_WORST_FITTED = 2000  # Rare kinds are looked for among so many rows.
_CLUMP = 10  # The fewest rows that get a node.
_MOST_MOVED = 0.03  # of the nodes


def fit_with_rare_rows(
    som: BatchSOM,
    rows: Table,
    progress: Progress | None = None,
    checkpoint: Checkpoint | None = None,
) -> int:
    """Fit `som` in place, and return how many rows its epochs saw.

    Nodes go where rows abound, so forty rows among a million get none, however distinct they are.
    After the epochs every row is matched, and each tight clump that lies far from all nodes gets a
    node that the map can spare. Hits, member means and clusters are those of all rows.
    """
    sample, shape = rows, som.shape
    enough = ROWS_PER_NODE * shape[0] * shape[1] if isinstance(shape, tuple) else len(rows)
    if som.subsample and len(rows) > enough:
        sample = rows.take(np.sort(distinct_positions(as_blocks(rows.values), enough)))
    trained = clone(som).set_params(grouping="connected")  # quicker; its clusters are not kept
    trained.fit(sample, progress=progress, checkpoint=checkpoint)

    options = som.get_params()
    som.set_params(shape=None, init=_with_nodes_for_clumps(trained, rows), epochs=0).fit(rows)
    som.set_params(**options).convergence_ = trained.convergence_
    return len(sample)


def _with_nodes_for_clumps(som: BatchSOM, rows: Table) -> np.ndarray:
    """Return the weights, with some nodes moved to clumps of the rows that they fit worst."""
    distances = np.nan_to_num(som.match(rows)[1], copy=False)
    rank = max(len(rows) - _WORST_FITTED, 0)
    far = np.flatnonzero(distances >= np.partition(distances, rank)[rank])[:_WORST_FITTED]
    worst = normalized(som.metric, rows.take(far).array().astype(np.float64))
    worst = np.unique(worst[~np.isnan(worst).any(axis=1)], axis=0)  # in an order of their own
    nodes = som.weights_.reshape(som.hits_.size, -1).copy()
    if len(worst) < _CLUMP:
        return som.weights_

    spans = row_spans(len(worst), len(worst), 1 << 18)
    clumps = np.vstack(map_in_threads(partial(_clumps, worst), spans))
    centers = worst[clumps].mean(axis=1)
    scatter = worst[clumps].var(axis=1, ddof=1).sum(axis=1)
    spare, places = som.hits_.ravel().astype(np.float64), som.lattice.positions()
    for _ in range(int(_MOST_MOVED * len(nodes))):
        to_nodes = cdist(centers, nodes, "sqeuclidean")
        gains = to_nodes.min(axis=1) - scatter
        if gains[best := gains.argmax()] <= 0:
            break
        # The node that is least missed, among those around the nearest, keeps the map in order.
        around = np.flatnonzero(cdist(places[[to_nodes[best].argmin()]], places)[0] < 2.5)
        gaps = np.sort(cdist(nodes[around], nodes, "sqeuclidean"))[:, 1]
        losses = spare[around] * gaps
        if np.isinf(losses.min()):
            break
        moved = around[losses.argmin()]
        nodes[moved], spare[moved] = centers[best], np.inf
    return nodes.reshape(som.weights_.shape)


def _clumps(rows: np.ndarray, span: slice) -> np.ndarray:
    """Return the nearest rows of each in `span`, itself included. Ties go to the first."""
    distances = cdist(rows[span], rows)
    reach = np.partition(distances, _CLUMP - 1)[:, _CLUMP - 1 : _CLUMP]
    row, near = np.nonzero(distances <= reach)
    near = near[np.lexsort((distances[row, near], row))]
    firsts = np.searchsorted(row, np.arange(len(distances)))
    return np.asarray(near[firsts[:, None] + np.arange(_CLUMP)])
