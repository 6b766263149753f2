"""Checks of the options that all estimators share. Each failure is a ValueError that names one."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any, TypeAlias

import numpy as np

from somics import _core

RandomStateLike: TypeAlias = int | np.random.RandomState | None

MAX_THREADS = 1024
MAX_NODES = 1_000_000  # of a map


def check_choice(name: str, value: Any, choices: Collection[Any]) -> None:
    """Require one of a few strings, booleans or None."""
    if not (value is None or np.isscalar(value)) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}; got {value!r}")


def check_integer(name: str, value: Any, low: int, high: float = math.inf) -> int:
    """Require a whole number from `low` to `high`."""
    if isinstance(value, Integral) and not isinstance(value, bool) and low <= int(value) <= high:
        return int(value)
    bounds = f"of at least {low:,}" if high == math.inf else f"from {low:,} to {high:,}"
    raise ValueError(f"{name} must be a whole number {bounds}; got {value!r}")


def check_real(
    name: str, value: Any, low: float, high: float = math.inf, *, above: bool = False
) -> float:
    """Require a finite number from `low` to `high`; with `above`, `low` itself is refused."""
    number = float(value) if isinstance(value, Real) and not isinstance(value, bool) else math.nan
    if math.isfinite(number) and low <= number <= high and not (above and number == low):
        return number
    bounds = f"above {low:g}" if above else f"of at least {low:g}"
    if high != math.inf:
        bounds += f" and at most {high:g}"
    raise ValueError(f"{name} must be a number {bounds}; got {value!r}")


def thread_count(n_jobs: int | None) -> int:
    """Turn `n_jobs` into threads: None and -1 are all that OpenMP allows now, -2 one fewer."""
    if n_jobs is None:
        return _core.available_threads()
    if check_integer("n_jobs", n_jobs, -MAX_THREADS, MAX_THREADS) == 0:
        raise ValueError("n_jobs must not be 0; use None for all threads")
    return int(n_jobs if n_jobs > 0 else max(1, _core.available_threads() + 1 + n_jobs))


def draw_seed(random_state: RandomStateLike) -> int:
    """Turn `random_state` into the seed of a kernel."""
    from sklearn.utils import check_random_state  # `somics kmers` needs no scikit-learn

    return int(check_random_state(random_state).randint(2**63, dtype=np.uint64))
