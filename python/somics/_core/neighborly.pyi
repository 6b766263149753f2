import numpy as np
from numpy.typing import NDArray

from somics.neighborly.networks import Network

def reduce(
    values: NDArray[np.float64],
    classes: NDArray[np.int32],
    class_count: int,
    subsets: int,
    min_attributes: int,
    max_attributes: int,
    rows: int,
    candidates: int,
    seed: int,
    threads: int,
) -> list[list[int]]: ...
def train(
    scaled: NDArray[np.float32],
    classes: NDArray[np.int32],
    class_count: int,
    subsets: list[list[int]],
    reach: float,
    firing: int,
    past_memory: bool,
    epochs: int,
    learning_rate: float,
    decay: float,
    min_dilution: float,
    min_size: int,
    deduplicate: bool,
    balance: bool,
    seed: int,
    threads: int,
) -> list[Network]: ...
def ranges(
    values: NDArray[np.float64], region_of_row: NDArray[np.int32], regions: int
) -> NDArray[np.float64]: ...
def poll(
    scaled: NDArray[np.float32],
    networks: list[
        tuple[NDArray[np.intp], NDArray[np.float32], NDArray[np.int32], NDArray[np.int32]]
    ],
    reach: float,
    by_degree: bool,
    threads: int,
) -> tuple[NDArray[np.float64], NDArray[np.intp], NDArray[np.intp], NDArray[np.float32]]: ...
def search(
    values: NDArray[np.float64],
    queries: NDArray[np.float64],
    radius: NDArray[np.float64],
    max_pairs: int,
    threads: int,
) -> tuple[NDArray[np.int32], NDArray[np.int32]]: ...
