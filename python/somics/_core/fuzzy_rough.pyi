from enum import Enum

import numpy as np

class Relation(Enum):
    order = 0
    triangular = 1

class Connectives(Enum):
    lukasiewicz = 0
    godel = 1
    product = 2

def approximations(
    X: np.ndarray,
    membership: np.ndarray,
    relation: Relation,
    connectives: Connectives,
    pairwise: bool,
    threads: int,
    /,
) -> tuple[np.ndarray, np.ndarray]: ...
def granules(
    X: np.ndarray, labels: np.ndarray, count: int, relation: Relation, threads: int, /
) -> tuple[np.ndarray, np.ndarray, np.ndarray]: ...
