from enum import Enum

import numpy as np

class NodeDistance(Enum):
    fuzzy = 0
    lower = 1
    lattice = 2

def find_centers(
    X: np.ndarray,
    threads: int,
    *,
    clusters: int,
    starts: int,
    condense: bool,
    epochs: int,
    learning_rate: float,
    fuzzy_init: bool,
    node_distance: NodeDistance,
    unit: bool,
    seed: int,
) -> np.ndarray: ...
