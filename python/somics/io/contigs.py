"""An assembly from its FASTA file, and its bins back to files."""

from itertools import compress
from pathlib import Path

import numpy as np
import pandas as pd

from somics import _core
from somics._options import thread_count
from somics._text import quoted
from somics.data.contigs import Contigs
from somics.errors import InputError
from somics.io.fasta import Batch, read_records
from somics.io.files import PathLike, reading
from somics.io.genomes import fasta_name
from somics.io.kmers import offsets, vocabulary

PIECE = 10_000
_K = 4
_WORDS, _COLUMNS = vocabulary(_K, canonical=True)
# The share of G and C in each word.
_GC = np.array([(word.count("G") + word.count("C")) / _K for word in _WORDS])


def read_contigs(path: PathLike, min_length: int) -> Contigs:
    """Count the words of the contigs of `min_length` or more, and list all."""
    tables, counts, owners, first = [], [], [], 0
    for batch in read_records(path):
        table, halves, owner = _count(batch, min_length)
        tables.append(table)
        counts.append(halves)
        owners.append(owner + first)
        first += len(table)
    table = pd.concat(tables, ignore_index=True)
    with reading(path):
        # The reader numbers a repeated name, after a space.
        if repeated := [name.partition(" ")[0] for name in table["record"] if " " in name]:
            raise InputError(f"each contig needs a name of its own; repeated: {quoted(repeated)}")
    table = table.sort_values(["length", "record"], ascending=[False, True])
    owner = np.argsort(table.index)[np.concatenate(owners)]
    order = np.argsort(owner, kind="stable")
    return Contigs(table.set_index("record"), np.concatenate(counts)[order], owner[order])


def _count(batch: Batch, min_length: int) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
    """Return the lines of some contigs, the counts of their pieces, and the contig of each."""
    lengths = np.array([len(bases) for bases in batch.sequences])
    parts = 2 * np.maximum(1, (lengths + PIECE // 2) // PIECE)
    owner = np.repeat(np.arange(len(lengths)), parts)
    rank = np.arange(len(owner)) - offsets(parts)[owner]
    starts, ends = (
        offsets(lengths)[owner] + (rank + side) * lengths[owner] // parts[owner] for side in (0, 1)
    )
    frequencies, valid = _core.kmers.frequencies(
        b"".join(batch.sequences), starts, ends, _K, _COLUMNS, thread_count(None)
    )
    words = np.maximum(valid - (_K - 1), 0) * frequencies.any(axis=1)
    with np.errstate(invalid="ignore"):
        gc = np.bincount(owner, words * (frequencies * _GC).sum(axis=1)) / np.bincount(owner, words)
    table = pd.DataFrame({"record": batch.names, "length": lengths, "gc": gc.round(4)})
    table["bytes"] = lengths + [len(header) + len(b">\n\n") for header in batch.headers]

    usable = (2 * words >= ends - starts) & (lengths[owner] >= min_length)
    kept = usable.reshape(-1, 2).all(axis=1)
    counts = np.rint(frequencies * words[:, None]).astype(np.uint16).reshape(-1, 2, len(_WORDS))
    return table, counts[kept], owner[::2][kept]


def write_contigs(path: PathLike, contigs: pd.DataFrame, folder: Path) -> None:
    """Copy each contig to the file of its `bin`, in the order of `contigs`, in one pass.

    Their sizes in `bytes` say where each belongs, so no more than a batch is ever in memory.
    """
    folder.mkdir(parents=True)
    places = contigs[["bin", "bytes"]].copy()
    places["start"] = places.groupby("bin")["bytes"].cumsum() - places["bytes"]
    files = {n: folder / fasta_name(n) for n in places["bin"].unique()}
    for file in files.values():
        file.touch()
    copied = 0
    for batch in read_records(path):
        records = [b">%s\n%s\n" % pair for pair in zip(batch.headers, batch.sequences, strict=True)]
        bins, sizes, starts = places.reindex(batch.names).to_numpy().T
        if not np.array_equal(sizes, list(map(len, records))):
            break
        for number in np.unique(bins):
            with files[number].open("r+b") as output:
                for start, record in compress(zip(starts, records, strict=True), bins == number):
                    output.seek(start)
                    output.write(record)
        copied += len(records)
    if copied != len(places):
        raise InputError(f"{path} has changed since its contigs were binned")


def write_cami(contigs: pd.DataFrame, sample_id: str, path: Path) -> None:
    """Write the binned contigs in the CAMI challenge's format, which AMBER reads."""
    binned = contigs[contigs["bin"] >= 0]
    lines = [f"@Version:0.9.1\n@SampleID:{sample_id}\n\n@@SEQUENCEID\tBINID\t_LENGTH\n"]
    lines += map("{}\tbin_{}\t{}\n".format, binned.index, binned["bin"], binned["length"])
    path.write_text("".join(lines), encoding="utf-8")
