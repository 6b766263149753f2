import numpy as np

from .stats import Rows

class Lattice:
    def __init__(self, rows: int, columns: int, hexagonal: bool, toroidal: bool, /) -> None: ...

def find_winners(
    rows: Rows,
    weights: np.ndarray,
    threads: int,
    *,
    hints: np.ndarray | None = None,
    excluded: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray]: ...
def squared_distances(rows: Rows, weights: np.ndarray, threads: int, /) -> np.ndarray: ...
def batch_totals(
    rows: Rows,
    weights: np.ndarray,
    hints: np.ndarray | None,
    center: np.ndarray,
    scale: np.ndarray,
    missing: bool,
    threads: int,
    /,
) -> tuple[np.ndarray, np.ndarray, int]: ...
def batch_update(
    weights: np.ndarray,
    sums: np.ndarray,
    center: np.ndarray,
    scale: np.ndarray,
    lattice: Lattice,
    threads: int,
    *,
    gaussian: bool,
    radius: float,
    rate: float,
) -> np.ndarray: ...
def cluster_nodes(
    weights: np.ndarray, hits: np.ndarray, edges: np.ndarray, clusters: int, /
) -> np.ndarray: ...
