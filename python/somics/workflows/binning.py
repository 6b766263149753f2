"""Sort the contigs of a metagenome into genomes."""

import re
import warnings
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from somics._options import check_integer
from somics._text import count_of, listing, log
from somics.binning import Binning, find_bins
from somics.data import Table
from somics.data.contigs import Contigs
from somics.errors import InputError
from somics.io.contigs import read_contigs, write_cami, write_contigs
from somics.io.depths import read_depths
from somics.io.fasta import is_fasta
from somics.io.files import PathLike, name_files
from somics.results.findings import Findings
from somics.workflows.fitting import describe
from somics.workflows.running import paths_in, workflow

_LISTED = 40_000


@workflow("bin")
def bin_contigs(
    data: PathLike,
    depth: PathLike | Sequence[PathLike] | None = None,
    *,
    min_length: int = 1000,
    min_bin: int = 200_000,
    sample_id: str = "assembly",
    threads: int | None = None,
    output: PathLike | None = None,
) -> Findings:
    """Sort the contigs of an assembly into genomes, as `somics bin` does.

    The number of bins is found. Nothing is drawn at random, and the order of the contigs does not
    matter.

    `threads` and `output` are as in `map_table`.

    Parameters
    ----------
    data : path
        The contigs, as a FASTA file, compressed or not.
    depth : path or paths, optional
        Their depths, from jgi_summarize_bam_contig_depths, CoverM or samtools coverage, or as a
        table with the names and then a column per sample. Without any, only the words count.
    min_length : int, default 1000
        Shorter contigs get no bin. At least 500.
    min_bin : int, default 200000
        The fewest bases in a bin.
    sample_id : str, default "assembly"
        The name of the assembly in bins.cami.

    Returns
    -------
    Result
        `tables["bins"]` has a line per contig, longest first; `tables["bin_summary"]`, per bin.

    Examples
    --------
    >>> import somics
    >>> somics.simulate("genomes", "input")
    >>> len(bin_contigs("input/contigs.fa", depth="input/depth.tsv").tables["bin_summary"])
    8
    """
    check_integer("min_length", min_length, 500)
    check_integer("min_bin", min_bin, 1)
    if not re.fullmatch(r"[\w.-]+", sample_id, re.ASCII):
        raise ValueError("`sample_id` may hold only letters, digits, '.', '_' and '-'")
    path, contigs = _read(data, min_length)
    depths = _depths(depth, contigs)
    found = find_bins(contigs, None if depths is None else depths.to_numpy(), min_bin)

    table = contigs.table.assign(bin=found.bins, probability=found.probabilities.round(4))
    if depths is not None:
        table["depth"] = depths.sum(axis=1, skipna=False).round(4)
    columns = [name for name in ("bin", "probability", "length", "gc", "depth") if name in table]
    summary = _sum_up_bins(table, depths)
    binned = float(summary["bases"].sum() / table["length"].sum())
    log.info(f"Found {count_of(len(summary), 'bin')}, with {binned:.1%} of the bases")
    if summary.empty:
        warnings.warn(f"no group of contigs makes a bin of {min_bin:,} bases", stacklevel=3)
    findings = _on_the_map(found, table, path.name)
    return replace(
        findings,
        quality={"bins": len(summary), "binned_bases": binned},
        tables={"bins": table[columns].reset_index(), "bin_summary": summary},
        summary={**findings.summary, "samples": [] if depths is None else list(depths.columns)},
        files={
            "bins": partial(write_contigs, path.resolve(), table),
            "bins.cami": partial(write_cami, table, sample_id),
        },
    )


def _read(data: PathLike, min_length: int) -> tuple[Path, Contigs]:
    paths = paths_in(data)
    if len(paths) != 1 or (paths[0].exists() and not is_fasta(paths[0])):
        raise ValueError("the contigs must be one FASTA file, which can be read twice: not a pipe")
    contigs = read_contigs(paths[0], min_length)
    if not len(contigs.owners):
        raise InputError(f"{paths[0]}: no contig is DNA of `min_length={min_length}` bases or more")
    lengths, used = contigs.table["length"], len(np.unique(contigs.owners))
    log.info(f"Read {paths[0].name}: {count_of(len(lengths), 'contig')}, {lengths.sum():,} bases")
    if used < len(lengths):
        log.info(f"{len(lengths) - used:,} get no bin: under {min_length:,} bases, or mostly N")
    return paths[0], contigs


def _depths(depth: PathLike | Sequence[PathLike] | None, contigs: Contigs) -> pd.DataFrame | None:
    if depth is None:
        log.info("Without `depth` only the words count, so close relatives may share a bin")
        return None
    if not (paths := paths_in(depth)):
        raise ValueError(f"`depth` must be a path or several; got a {type(depth).__name__}")
    lengths, needed = contigs.table["length"], np.unique(contigs.owners)
    tables = [
        read_depths(path, lengths, needed).add_prefix(f"{name}: " if len(paths) > 1 else "")
        for name, path in name_files(paths).items()
    ]
    depths = pd.concat(tables, axis=1)
    log.info(f"Depths of {count_of(depths.shape[1], 'sample')}: {listing(list(depths.columns), 6)}")
    return depths


def _sum_up_bins(contigs: pd.DataFrame, depths: pd.DataFrame | None) -> pd.DataFrame:
    """Give each bin its size, and its means over the bases. The longest contig comes first."""
    amounts = contigs.filter(["gc", "depth"])
    if depths is not None and depths.shape[1] > 1:
        amounts = amounts.join(depths.add_prefix("depth "))
    binned = contigs[contigs["bin"] >= 0]
    lengths, bins = binned["length"], binned["bin"]
    grouped = lengths.groupby(bins)
    past_half = 2 * grouped.cumsum() >= grouped.transform("sum")
    sizes = {"bases": grouped.sum(), "contigs": grouped.size()}
    table = pd.DataFrame({**sizes, "n50": lengths[past_half].groupby(bins[past_half]).first()})
    sums = amounts.loc[binned.index].mul(lengths, axis=0).groupby(bins).sum()
    return table.join(sums.div(table["bases"], axis=0).round(4)).reset_index()


def _on_the_map(found: Binning, contigs: pd.DataFrame, name: str) -> Findings:
    """Place the contigs on the map, with their bins as its clusters and its colours."""
    rows = Table(found.values, contigs[[]], pd.DataFrame(index=found.features), name=name)
    assignment = replace(found.som.assign(found.values), clusters=found.bins)
    model = Pipeline([("model", found.som)])
    model.assembly_ = name  # whose own axes these are
    findings = describe(model, rows, rows, assignment)
    # A page has room for the figures of so many contigs, whatever their names.
    listed = np.flatnonzero((assignment.winners >= 0) | (len(contigs) < _LISTED))
    listed = listed[:: 1 + len(listed) // _LISTED]
    shown = pd.DataFrame(found.values[listed], listed, found.features)
    annotations = contigs.filter(["gc", "depth", "length"]).rename(columns={"gc": "GC"})
    if "depth" in annotations:
        annotations["log10(depth + 1)"] = np.log10(annotations["depth"] + 1).round(3)
    names = [f"bin {number}" for number in range(found.bins.max() + 1)]
    labels = pd.Series(pd.Categorical.from_codes(found.bins, pd.Index(names)), name="bin")
    return replace(
        findings, annotations=annotations.reset_index(drop=True), labels=labels, shown=shown
    )
