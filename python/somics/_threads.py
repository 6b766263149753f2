"""Threads for work that NumPy or Arrow does without the interpreter's lock."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from somics._options import thread_count

Item = TypeVar("Item")
Answer = TypeVar("Answer")

# More would wait for the lock, and each holds its own temporaries.
_MOST_THREADS = 4


def few_threads() -> int:
    """Return how many threads suit work that is partly done in Python."""
    return min(thread_count(None), _MOST_THREADS)


def map_in_threads(
    function: Callable[[Item], Answer], items: Iterable[Item], threads: int | None = None
) -> list[Answer]:
    """Apply `function` to each item, by default on `few_threads`, and list the answers in order."""
    with ThreadPoolExecutor(threads or few_threads()) as pool:
        return list(pool.map(function, items))
