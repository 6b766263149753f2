import numpy as np

from .som import Lattice
from .stats import Rows

class Schedule:
    def __init__(
        self, gaussian: bool, steps: int, radii: tuple[float, float], rates: tuple[float, float]
    ) -> None: ...
    def at(self, step: int, /) -> tuple[float, float]: ...

def online_pass(
    rows: Rows,
    weights: np.ndarray,
    lattice: Lattice,
    schedule: Schedule,
    threads: int,
    *,
    first_step: int,
    seed: int,
    picks: np.ndarray | None = None,
) -> tuple[np.ndarray, float]: ...
