"""FASTA files, streamed a megabyte of whole records at a time."""

import codecs
from collections.abc import Iterator
from typing import IO, NamedTuple

from somics.errors import InputError
from somics.io.files import PathLike, decoding, first_bytes, open_bytes, reading

_BLOCK_BYTES = 1 << 20


class Batch(NamedTuple):
    """Some records. A name is the header's first word, numbered if the file repeats it."""

    names: list[str]
    headers: list[bytes]
    sequences: list[bytes]


def is_fasta(path: PathLike) -> bool:
    """Say whether a file starts as FASTA does, whatever its name."""
    with reading(path):
        return _from_first_record(first_bytes(path)).startswith(b">")


def read_records(path: PathLike) -> Iterator[Batch]:
    seen: dict[str, int] = {}
    with reading(path), decoding("FASTA"), open_bytes(path) as file:
        for block in _blocks(file):
            names, headers, sequences = [], [], []
            for header, lines in _split_records(block):
                name = header.lstrip().partition(b" ")[0].decode() or "unnamed"
                if not lines.endswith(b"\n"):
                    raise InputError(f"record {name!r} has a '>' that does not start a line")
                seen[name] = count = seen.get(name, 0) + 1
                names.append(name if count == 1 else f"{name} ({count})")
                headers.append(header)
                sequences.append(lines.replace(b"\n", b"").replace(b" ", b""))
            yield Batch(names, headers, sequences)


def _split_records(block: bytes) -> Iterator[tuple[bytes, bytes]]:
    """Yield each header, and what follows up to the next '>'. `find` is quicker than `split`."""
    end = 0
    while end < len(block):
        start, below = end + 1, block.find(b"\n", end)
        end = found if (found := block.find(b">", below)) >= 0 else len(block)
        yield block[start:below], block[below:end]


def _from_first_record(start: bytes) -> bytes:
    return start.removeprefix(codecs.BOM_UTF8).lstrip()


def _blocks(file: IO[bytes]) -> Iterator[bytes]:
    """Yield runs of whole records, with their line ends. Line by line is several times slower."""
    block = _from_first_record(file.read(_BLOCK_BYTES) + file.readline())
    if not block.startswith(b">"):
        raise InputError("is not FASTA: it does not start with '>'")
    pending: list[bytes] = []
    while block:
        block = block.replace(b"\r", b"\n").replace(b"\t", b" ")
        start = block.rfind(b"\n>") + 1
        if block.startswith(b">", start):
            if whole := b"".join([*pending, block[:start]]):
                yield whole
            pending, block = [], block[start:]
        pending.append(block)
        block = file.read(_BLOCK_BYTES) + file.readline()
    yield b"".join([*pending, b"\n"])
