import numpy as np
from numpy.typing import NDArray

def frequencies(
    sequence: bytes,
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    k: int,
    columns: NDArray[np.int64],
    threads: int,
    /,
) -> tuple[NDArray[np.float64], NDArray[np.int64]]: ...
