"""Read a command's input and choose its preprocessing, saying what was found and why."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import click
import pandas as pd

from somics.data.table import Table
from somics.errors import InputError
from somics.io.annotations import some
from somics.io.fasta import is_fasta
from somics.io.labels import read_labels
from somics.io.large import LargeTable
from somics.io.read import read_tables
from somics.preprocessing import (
    Preprocessing,
    choose_preprocessing,
    match_features,
    select_features,
)
from somics.preprocessing.diagnose import could_be_counts
from somics.preprocessing.features import kmer_options


@dataclass(frozen=True)
class Input:
    """A table as a command works on it: a row per object, and only features in `X`."""

    name: str
    table: Table
    labels: "pd.Series[str] | None" = None  #: text, and missing where the class is unknown
    transposed: bool = False
    set_aside: dict[str, list[str]] = field(default_factory=dict)
    reading: dict[str, Any] = field(default_factory=dict)  #: what `predict` must repeat
    large: LargeTable | None = None  #: the whole, if `table` and `labels` are only its sample

    @property
    def X(self) -> pd.DataFrame:
        return self.table.data

    @property
    def shape(self) -> tuple[int, int]:
        return self.large.stored.shape[0] if self.large else len(self.X), self.X.shape[1]

    @property
    def has_files(self) -> bool:
        """Whether the rows are events or windows that know the file that they are from."""
        return self.table.kind in ("fcs", "kmers") and "file" in self.table.row_info.columns

    def announce(self) -> None:
        """Say what was read."""
        facts = ["{:,} objects x {:,} features".format(*self.shape)]
        if self.large:
            facts.append(f"in blocks; a sample of {len(self.X):,} decides the preprocessing")
        elif missing := self.X.isna().to_numpy().sum():
            facts.append(f"{missing:,} missing values")
        if self.labels is not None and not self.large:
            facts.append(f"{self.labels.nunique():,} classes")
        click.echo(f"Read {self.name}: {', '.join(facts)}")
        explained = {name for names in self.set_aside.values() for name in names}
        others = [str(name) for name in self.table.row_info.columns if name not in explained]
        for reason, names in ({"annotations": others} | self.set_aside).items():
            if names:
                click.echo(f"Set aside ({reason}): {listing(names, 8)}")


def listing(names: Sequence[str], most: int) -> str:
    """Join the first few names."""
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def _name(paths: Sequence[Path]) -> str:
    """Name the input in a few words."""
    return listing([path.name for path in paths], 1)


@contextmanager
def blaming(name: str) -> Iterator[None]:
    """Name the input in any ValueError that does not yet name a file."""
    try:
        yield
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"{name}: {error}") from error


def read_input(
    paths: Sequence[Path],
    transpose: bool = False,
    labels: str | None = None,
    ignore: Sequence[str] = (),
    keep: Sequence[str] = (),
    in_blocks: bool = False,
    **reading: Any,
) -> Input:
    """Read what `options.source` describes. Further options go to `_read`.

    With `in_blocks`, a large file is left on disk, unless an option needs all of it at once.
    """
    name = _name(paths)
    whole = transpose or reading.get("missing_above") is not None or Path(labels or "").is_file()
    large = None
    if in_blocks and len(paths) == 1 and not whole:
        with blaming(name):
            large = LargeTable.open(paths[0], [*ignore, *filter(None, [labels])])
    table = large.sample if large else _read(paths, [*ignore, labels], **reading)
    keep = [*keep, *large.sparse_features()] if large else keep
    repeated = ["missing_above"] if reading.get("missing_above") is not None else []
    if is_fasta(paths[0]):
        repeated += [option for option in ("k", "window", "step", "canonical") if option in reading]
        if labels is None and len(paths) > 1 and not transpose:
            labels = "file"
    with blaming(name):
        if labels in keep:
            raise ValueError(f"{labels!r} holds the labels, so it cannot be kept as a feature")
        if transpose and labels is not None and labels in table.data.index:
            ignore = [*ignore, labels]
        table, set_aside = select_features(table, transpose=transpose, ignore=ignore, keep=keep)
        known = _find_labels(table, labels)
    stored = {key: reading[key] for key in repeated}
    data = Input(name, table, known, transpose, set_aside, stored, large)
    data.announce()
    return data


def read_for_model(
    model: Any,
    paths: Sequence[Path],
    transpose: bool,
    labels: str | None,
    ignore: Sequence[str],
    **reading: Any,
) -> Input:
    """Read the features of a fitted model, from the file's columns or else from its rows."""
    name = _name(paths)
    features = getattr(model, "feature_names_in_", None)
    if features is None:
        warnings.warn("the model holds no feature names; columns are taken in order", stacklevel=2)
        return read_input(paths, transpose, labels, ignore, **reading)
    table = _read(paths, [*ignore, labels], **kmer_options(features) | reading)
    found = [names.isin(features).sum() for names in (table.data.columns, table.data.index)]
    if not transpose and found[0] == 0 < found[1]:
        click.echo("The model's features name the file's rows, so its columns are the objects.")
        transpose = True
    if transpose:
        table = table.transposed().set_aside([labels] if labels else [])
    with blaming(name):
        table = match_features(table, features.tolist())
        data = Input(name, table, _find_labels(table, labels), transpose)
    data.announce()
    return data


def _read(
    paths: Sequence[Path],
    annotations: Sequence[str | None],
    missing_above: float | None = None,
    **options: Any,
) -> Table:
    table = read_tables(paths, annotations=[name for name in annotations if name], **options)
    if missing_above is None:
        return table
    return replace(table, values=table.data.mask(table.data > missing_above))


def _find_labels(table: Table, labels: str | None) -> "pd.Series[str] | None":
    """Resolve `--labels`: an annotation of the rows, or else a file."""
    if labels is None:
        return None
    if labels in table.row_info.columns:
        column = table.row_info.loc[:, [labels]].iloc[:, 0]
        text = column.astype(object).map(_as_text, na_action="ignore")
    elif Path(labels).is_file():
        text = read_labels(labels, table.data.index)
    elif labels in table.column_info.columns:
        raise ValueError(f"{labels!r} describes the other axis; add or drop --transpose")
    else:
        known = some(table.row_info.columns) or "none"
        raise ValueError(f"--labels {labels} is no file and no annotation (it has: {known})")
    if text.isna().all():
        raise ValueError(f"--labels {labels} holds no labels")
    return text.set_axis(table.data.index)


def _as_text(label: object) -> str:
    return f"{label:.15g}" if isinstance(label, float) else str(label)


def choose_steps(
    data: Input,
    purpose: str = "map",
    counts: bool | None = None,
    samples: str | None = None,
    automatic: bool = True,
    **overrides: Any,
) -> Preprocessing:
    """Choose what `options.preprocessing` leaves open, for "map", "cluster" or "train".

    Unless `automatic`, what it leaves open is not done.
    """
    if not automatic and not counts:
        counts = False
        overrides |= {key: "none" for key in ("transform", "scale") if overrides[key] == "auto"}
    kind: str = data.table.kind
    if counts is not None and counts != (kind == "counts"):
        kind = "counts" if counts else "values"
    if samples is not None and data.transposed:  # the option speaks of the file
        samples = "rows" if samples == "columns" else "columns"
    with blaming(data.name):
        choice = choose_preprocessing(
            data.X, kind=kind, samples=samples or data.table.samples, purpose=purpose, **overrides
        )
    click.echo(f"Preprocessing: {'; '.join(choice.reasons)}")
    if kind == "values" and counts is None and could_be_counts(data.X):
        click.echo("These are whole numbers. If they are read counts, add --counts and --samples.")
    return choice
