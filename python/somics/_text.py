"""What somics says: its log, and how names and numbers read there and in errors."""

import logging
from collections.abc import Iterable, Sequence

#: Workflows say here, at the level INFO, what they read, choose and write.
log = logging.getLogger("somics")


def listing(names: Sequence[str], most: int) -> str:
    """Join the first few names."""
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def quoted(names: Iterable[object]) -> str:
    """Quote the first three names."""
    return listing([repr(str(name)[:60]) for name in names], 3)


def count_of(count: int, noun: str) -> str:
    """Write "1 row", or "2,000 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
