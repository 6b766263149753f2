"""Genome signatures: the frequencies of short words in windows of DNA."""

import os
import warnings
from collections.abc import Iterable
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from somics import _core
from somics._options import check_choice, check_integer, thread_count
from somics.data.table import check_size
from somics.errors import InputError
from somics.io.fasta import read_records
from somics.io.files import PathLike, name_files, reading
from somics.io.genomes import PLACE

WINDOW = 5000

_COMPLEMENT = str.maketrans("ACGT", "TGCA")
_LONGEST_WINDOW = 10**12


def kmer_profiles(
    paths: PathLike | Iterable[PathLike],
    k: int = 4,
    window: int | None = WINDOW,
    *,
    step: int | None = None,
    canonical: bool = True,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Count the k-mers in each window of some DNA sequences.

    Pieces of one genome use short words at much the same rates, and pieces of different genomes
    do not, so a map of these signatures sorts sequences by their origin without any alignment.

    Parameters
    ----------
    paths : path or iterable of paths
        FASTA files, compressed or not. Case does not matter, U is T, and no k-mer spans an N or
        another ambiguity code.
    k : int, default 4
        The length of the words, from 2 to 6.
    window : int or None, default 5000
        The bases in a window. Only whole windows count. 0 or None takes each record whole.
    step : int, optional
        The bases from the start of one window to the next; by default, `window`.
    canonical : bool, default True
        Whether a k-mer and its reverse complement count as one, so that the strand does not matter.
    n_jobs : int, optional
        Threads; by default, all that OpenMP allows.

    Returns
    -------
    DataFrame
        A row per window, which sums to 1, and a column per k-mer. The index has the levels `file`,
        `record` and `position` (of the window's first base, from 0). Records shorter than a window
        and windows with under half of their bases valid are left out, with a warning;
        `attrs["left_out"]` counts these `records` and `windows`, and the `bases` in no row.

    Examples
    --------
    >>> import somics
    >>> somics.simulate("genomes", "input")
    >>> kmer_profiles("input/contigs.fa", window=None).shape[1]
    136
    """
    k = check_integer("k", k, 2, 6)
    check_choice("canonical", canonical, (True, False))
    if window is not None and check_integer("window", window, 0, _LONGEST_WINDOW) == 0:
        window = None
    if window is not None:
        window = check_integer("window", window, k, _LONGEST_WINDOW)
        step = window if step is None else check_integer("step", step, 1, _LONGEST_WINDOW)
    elif step is not None:
        raise ValueError("step needs a window; it has no meaning for whole records")
    threads = thread_count(n_jobs)
    files = name_files(paths)
    words, columns = vocabulary(k, canonical)

    blocks, places = [], []
    rows = lost = 0
    left_out = {"records": 0, "windows": 0, "bases": 0}
    for file, path in files.items():
        for batch in read_records(path):
            lengths = np.array([len(sequence) for sequence in batch.sequences])
            counts = np.ones_like(lengths)
            if window and step:
                counts = np.maximum(0, (lengths - window) // step + 1)
            rows += int(counts.sum())
            with reading(path):
                check_size(rows, len(words), "; use a larger window or step, or a smaller k")

            records = np.repeat(np.arange(len(lengths)), counts)
            positions = (np.arange(len(records)) - offsets(counts)[records]) * (step or 0)
            starts = offsets(lengths)[records] + positions
            ends = starts + (window or lengths)
            frequencies, valid = _core.kmers.frequencies(
                b"".join(batch.sequences), starts, ends, k, columns, threads
            )
            kept = (2 * valid >= ends - starts) & frequencies.any(axis=1)
            absent = np.bincount(records[kept], minlength=len(lengths)) == 0
            spoiled = ~kept & ~absent[records]
            lost += int(lengths[absent].sum()) + _covered(starts[spoiled], ends[spoiled])
            left_out["records"] += int(absent.sum())
            left_out["windows"] += int((~kept).sum())
            left_out["bases"] += int(lengths.sum()) - _covered(starts[kept], ends[kept])
            blocks.append(frequencies if kept.all() else frequencies[kept])
            names = np.array(batch.names, dtype=object)[records[kept]]
            places.append(
                (np.array([file], dtype=object).repeat(len(names)), names, positions[kept])
            )

    _report(left_out | {"bases": lost}, rows, window, list(files.values()))
    index = _index([np.concatenate(level) for level in zip(*places, strict=True)])
    profiles = pd.DataFrame(np.concatenate(blocks), index=index, columns=words, copy=False)
    profiles.attrs["left_out"] = left_out
    return profiles


def profile_options(**given: Any) -> dict[str, Any]:
    """Turn the options `kmer`, `window`, `step` and `canonical` into those of `kmer_profiles`."""
    options = {"k" if name == "kmer" else name: v for name, v in given.items() if v is not None}
    return options | ({"window": None} if options.get("window") == 0 else {})


def _index(arrays: list[NDArray[Any]]) -> pd.MultiIndex:
    """Build the index without sorting its levels, which takes long for a million contigs."""
    codes, levels = zip(*map(pd.factorize, arrays), strict=True)
    return pd.MultiIndex(levels, codes, names=PLACE, verify_integrity=False)


def vocabulary(k: int, canonical: bool) -> tuple[list[str], NDArray[np.int64]]:
    """Return the names of the columns, and the column of each word in alphabetical order."""
    words = ["".join(letters) for letters in product("ACGT", repeat=k)]
    if canonical:
        words = [min(word, word.translate(_COMPLEMENT)[::-1]) for word in words]
    names, columns = np.unique(words, return_inverse=True)
    return names.tolist(), columns


def offsets(sizes: NDArray[np.int64]) -> NDArray[np.int64]:
    """Return where each of some runs starts, if they are laid end to end."""
    return np.cumsum(sizes) - sizes


def _covered(starts: NDArray[np.int64], ends: NDArray[np.int64]) -> int:
    """Count the bases in some windows, which are in order and may overlap."""
    return int((ends - starts).sum() - np.maximum(0, ends[:-1] - starts[1:]).sum())


def _report(left_out: dict[str, int], rows: int, window: int | None, paths: list[PathLike]) -> None:
    where = os.fspath(paths[0]) + (f" and {len(paths) - 1} more" if len(paths) > 1 else "")
    if rows == 0:
        raise InputError(
            f"{where}: no record is as long as a window ({window:,} bases); "
            "`window=0` takes each record whole"
        )
    if rows == left_out["windows"]:
        raise InputError(f"{where}: no window is at least half A, C, G and T; is this DNA?")
    if left_out["records"] or left_out["windows"]:
        warnings.warn(
            "left out {records:,} records and {windows:,} windows, {bases:,} bases in all: "
            "shorter than a window, or under half A, C, G and T".format(**left_out),
            stacklevel=3,
        )
