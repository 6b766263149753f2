"""The limit on what a small file may expand to."""

import io
from pathlib import Path
from typing import IO, Any

from somics.errors import InputError

# Counts that are 99% zeros shrink some 100 times, and one repeated byte 1,000 times or more.
MAX_RATIO = 500
FREE_BYTES = 2**28
TEXT_BYTES = 64  # what Python spends on a line or a name, beyond its characters


def check_expansion(expanded: int, stored: int | Path) -> None:
    """Refuse to make `expanded` bytes of a file, or of `stored` bytes of one."""
    size = stored.stat().st_size if isinstance(stored, Path) else stored
    if expanded > max(FREE_BYTES, MAX_RATIO * size):
        raise InputError(
            f"{size:,} bytes of it would expand to {expanded:,}, past the limit of "
            f"{FREE_BYTES >> 20} MiB or {MAX_RATIO} times their size"
        )


class LimitedText(io.RawIOBase):
    """The bytes that `unpacked` makes of the file `stored`, checked as they come."""

    def __init__(self, unpacked: IO[bytes], stored: IO[bytes]) -> None:
        self._unpacked, self._stored, self._expanded = unpacked, stored, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        chunk = self._unpacked.read(len(buffer))
        self._expanded += len(chunk) + TEXT_BYTES * max(chunk.count(b"\n"), chunk.count(b"\r"))
        if self._expanded > FREE_BYTES and self._stored.seekable():
            check_expansion(self._expanded, self._stored.tell())
        buffer[: len(chunk)] = chunk
        return len(chunk)
