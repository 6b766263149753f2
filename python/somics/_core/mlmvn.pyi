from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

_Encoding: TypeAlias = tuple[NDArray[np.float64], NDArray[np.float64], float | None]

class RuleOptions:
    def __init__(
        self, paper: bool, output_sectors: int, margin: float, initial_scale: float
    ) -> None: ...

class TrainOptions:
    def __init__(
        self,
        hidden_sizes: Sequence[int],
        hidden_sectors: int,
        rule: RuleOptions,
        least_squares: bool,
        ridge: float,
        learning_rate: float,
        tolerance: float | None,
        max_iterations: int,
        networks: int,
        seed: int,
    ) -> None: ...

def train(
    X: NDArray[np.float64],
    encoding: _Encoding,
    targets: NDArray[np.complex128],
    held_out_by: NDArray[np.int64],
    options: TrainOptions,
    threads: int,
) -> list[tuple[list[NDArray[np.complex128]], NDArray[np.float64], bool]]: ...
def output_sums(
    X: NDArray[np.float64],
    encoding: _Encoding,
    weights: Sequence[Sequence[NDArray[np.complex128]]],
    hidden_sectors: int,
    threads: int,
) -> NDArray[np.complex128]: ...
