from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

_Values: TypeAlias = NDArray[np.float32]
_Choices: TypeAlias = NDArray[np.int32]
_Sums: TypeAlias = NDArray[np.float64]

def nearest(values: _Values, centers: _Values, count: int, threads: int, /) -> _Choices: ...
def squared_distances(
    values: _Values, choices: _Choices, centers: _Values, whiteners: _Values, threads: int, /
) -> _Values: ...
def moments(
    values: _Values, choices: _Choices, weights: _Values, groups: int, threads: int, /
) -> tuple[_Sums, _Sums, _Sums]: ...
