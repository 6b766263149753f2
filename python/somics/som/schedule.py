"""The neighbourhood radius and the learning rate of each batch epoch."""

import math

_LEAST_RATE = 0.01
_FASTEST_SHRINKING = 3  # per epoch


def gaussian_radii(epochs: int, side: int, first: float | None, last: float) -> list[float]:
    """Shrink geometrically, by default from a quarter of the map's long side.

    A very short run starts narrower: the nodes cannot follow if the width drops too fast.
    """
    if first is None:
        first = max(last, min(side / 4, last * _FASTEST_SHRINKING ** min(epochs - 1, 20)))
    return [last * (first / last) ** (left / max(1, epochs - 1)) for left in range(epochs)][::-1]


def square_radii(epochs: int, side: int, first: float | None) -> list[float]:
    """Return BL-SOM's beta(r) = max(0, beta1 - r).

    By default the first epoch reaches a quarter of the long side, or less if that would leave
    under half of the epochs at radius 0.
    """
    first = min(math.ceil(side / 4) + 1, (epochs + 1) // 2) if first is None else first
    return [max(0, first - epoch) for epoch in range(1, epochs + 1)]


def falling_rates(epochs: int, first: float | None) -> list[float]:
    """Return BL-SOM's alpha(r) = max(0.01, alpha1 (1 - r / T)).

    With T = 1 that is 0.01 for any alpha1, so the default follows the line for alpha1 = 1 an epoch
    late: its first step is a full one.
    """
    if first is None:
        return [max(_LEAST_RATE, 1 - epoch / epochs) for epoch in range(epochs)]
    return [max(_LEAST_RATE, first * (1 - epoch / epochs)) for epoch in range(1, epochs + 1)]
