"""From a workflow's `data` to a Table with a row per object, and only features as its values."""

import os
import re
import warnings
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, is_regressor

from somics._text import listing, log, quoted
from somics.assays import ASSAYS, match_features, select_features
from somics.assays.columns import missing_counts, select_columns
from somics.assays.patterns import Patterns, as_list
from somics.assays.signatures import kmer_options
from somics.assays.strays import answers_with_missing, require_computable
from somics.data import Blocks, Table, TableLike, align
from somics.data.table import as_text
from somics.io.fasta import is_fasta
from somics.io.fcs import named_as
from somics.io.files import PathLike
from somics.io.kmers import profile_options
from somics.io.labels import read_labels
from somics.io.read import open_table, take_table
from somics.io.sheets import Sheet
from somics.steps.pipeline import feature_names, final_step, held, needed_features
from somics.workflows.running import naming, paths_in

Data: TypeAlias = PathLike | Sequence[PathLike] | TableLike


@dataclass(frozen=True)
class Reading:
    """How to take the input.

    Parameters
    ----------
    sheet : str, optional
        The sheet of a workbook.
    layer : str, optional
        The layer or embedding of an AnnData to use, in place of its X.
    spillover : path or "none", optional
        For FCS files: a spillover matrix in place of their own, or no compensation.
    transpose : bool, default False
        Work on the input's columns, not its rows.
    labels : str, path or array-like, optional
        The known classes: a column or annotation, a CLS or two-column file, or a class per row.
        A Series is joined to the rows by its index.
    metadata : path or DataFrame, optional
        A sample sheet, joined by name to the columns, rows or FCS files that it lists.
    features, ignore, keep : names, globs or files of names
        The only columns to use, columns to set aside, and columns to use though they would be
        set aside.
    missing : numbers, words or globs
        What stands for a missing value. With "none", codes and extreme cells are not looked for.
    missing_above : float, optional
        Larger values are missing.
    """

    sheet: str | None = None
    layer: str | None = None
    spillover: PathLike | None = None
    transpose: bool = False
    labels: Any = None
    metadata: Sheet | None = None
    features: Patterns = ()
    ignore: Patterns = ()
    keep: Patterns = ()
    missing: Patterns = ()
    missing_above: float | None = None

    def __post_init__(self) -> None:
        for option in ("features", "ignore", "keep", "missing"):
            patterns = getattr(self, option)
            object.__setattr__(self, option, [] if patterns is None else as_list(patterns))

    @property
    def of_columns(self) -> dict[str, Any]:
        """The options that say which columns and cells are data."""
        names = ("metadata", "features", "ignore", "keep", "missing", "missing_above")
        return {name: getattr(self, name) for name in names}

    @property
    def of_format(self) -> dict[str, Any]:
        """The options that only some formats have."""
        return {"sheet": self.sheet, "layer": self.layer, "spillover": self.spillover}

    @property
    def label_column(self) -> list[str]:
        """The name that `labels` is, if it is one."""
        return [os.fspath(self.labels)] if isinstance(self.labels, str | os.PathLike) else []


def are_sequences(data: Data) -> bool:
    """Say whether the input is FASTA files."""
    return bool(paths := paths_in(data)) and all(map(is_fasta, paths))


def signature_options(data: Data, **given: Any) -> dict[str, Any]:
    """Return the arguments of `kmer_profiles` among those `given`, which need FASTA input."""
    named = [name for name, value in given.items() if value is not None]
    if named and not are_sequences(data):
        raise ValueError(f"`{named[0]}` applies to FASTA files only")
    return profile_options(**given)


def file_name(data: Data) -> str | None:
    """Name the input's files in a few words, if it has any."""
    return listing([path.name for path in paths_in(data)], 1) or None


def load_table(
    data: Data,
    reading: Reading,
    signature: Mapping[str, Any] | None = None,
    annotations: Collection[str] = (),
    supervised: bool = False,
) -> Table:
    """Take the input of a workflow that fits a model, and say what it holds.

    `annotations` are further names that are never features. Those that the table or its sample
    sheet has end up in `row_info`. The rows of a `supervised` workflow have known answers.
    """
    annotations = [*reading.label_column, *annotations]
    table = _open(data, reading, signature or {}, annotations)
    with naming(file_name(data)):
        table, _ = select_features(
            table,
            transpose=reading.transpose,
            annotations=annotations,
            labelled=supervised and not reading.transpose,
            **reading.of_columns,
        )
        labels = reading.labels
        if labels is None and len(paths_in(data)) > 1:
            labels = ASSAYS[table.kind].default_labels(table)
        used = table.chosen or table.features
        if table.named and table.kind != "kmers":
            what = "Features" if reading.transpose else "Columns"
            said = [f"{what} used ({len(used):,}): {listing(used, 12)}"]
            if reading.transpose:
                names = as_text(table.row_info.index).tolist()
                said.insert(0, f"Columns used, as rows ({len(table):,}): {listing(names, 12)}")
            table = replace(table, history=(*table.history, *said))
        return _announced(_labelled(table, labels, reading.missing, data))


def load_for_model(
    model: BaseEstimator,
    data: Data,
    reading: Reading,
    signature: Mapping[str, Any],
    annotations: Collection[str] = (),
) -> Table:
    """Take the features of a fitted model, from the input's columns or else from its rows."""
    features = feature_names(model)
    annotations = [*reading.label_column, *annotations]
    table = _open(data, reading, {**kmer_options(features or [""]), **signature}, annotations)
    if features and table.kind == "fcs":
        table = named_as(table, features)
    transpose = reading.transpose
    if features and not transpose and not table.column_info.index.isin(features).any():
        transpose = bool(table.row_info.index.isin(features).any())
        if transpose:
            log.info("The model's features name the input's rows, so its columns are the objects.")
    with naming(file_name(data)):
        # The model knows its features, so none of them is set aside for how it looks here.
        table = select_columns(
            table,
            transpose=transpose,
            annotations=annotations,
            known=features or table.features,
            **reading.of_columns,
        )
        ignored = {*as_list(reading.ignore), *table.unused.get("ignored", ())}
        if needed := [name for name in features or () if name in ignored]:
            raise ValueError(f"`ignore` names features of the model: {quoted(needed)}")
        if features and (table.named or table.shape[1] != len(features)):
            table = match_features(table, features, needed_features(model))
        elif features:
            table = replace(table, column_info=pd.DataFrame(index=features), named=True)
        elif table.named:
            warnings.warn(
                "the model holds no feature names; columns are taken in order", stacklevel=2
            )
        require_computable(table)
        table = _labelled(table, reading.labels, reading.missing, data)
        return _announced(_as_answers_of(model, table))


def _open(
    data: Data, reading: Reading, signature: Mapping[str, Any], annotations: Collection[str]
) -> Table:
    aside = [*as_list(reading.ignore), *annotations]
    if paths := paths_in(data):
        table = open_table(paths, annotations=aside, **reading.of_format, **signature)
        with naming(table.name):
            return held(table)
    table = take_table(data, annotations=aside, **reading.of_format)
    return table.set_aside(aside)


def _labelled(table: Table, labels: Any, missing: Patterns, data: Data) -> Table:
    """Resolve `labels`: an annotation of the rows, a file, or the classes themselves."""
    if labels is None:
        return table
    if not isinstance(labels, str | os.PathLike):
        known = pd.Series(align(labels, table.row_info.index, "labels"))
        if len(known) != len(table):
            raise ValueError(f"`labels` has {len(known):,} entries, for {len(table):,} rows")
    elif (name := os.fspath(labels)) in table.row_info.columns:
        known = table.row_info.loc[:, [name]].iloc[:, 0]
    elif Path(name).is_file():
        known = read_labels(name, as_text(table.row_info.index))
    elif name in table.column_info.columns:
        raise ValueError(f"{name!r} describes the other axis; add or drop `transpose`")
    else:
        annotations = quoted(table.row_info.columns) or "none"
        raise ValueError(f"`labels={name}` is no file and no annotation (it has: {annotations})")
    known = answers_with_missing(known, as_list(missing))
    if known.isna().all():
        raise ValueError("`labels` holds no labels")
    # A program that passes whole numbers gets them back. All else is text, as in a file.
    if paths_in(data) or known.dtype.kind not in "iub" or known.hasnans:
        codes, classes = pd.factorize(known)
        merged, names = pd.factorize(np.array(list(map(_class_name, classes)), object), sort=True)
        codes = np.concatenate([merged, [-1]])[codes]
        known = pd.Series(pd.Categorical.from_codes(codes, pd.Index(names)), name=known.name)
    return replace(table, labels=known.set_axis(table.row_info.index))


def target_numbers(answers: "pd.Series[Any]", option: str) -> "pd.Series[float]":
    """Return the known values of a target, which must all be numbers."""
    given = answers.astype(object)
    numbers = pd.to_numeric(given, errors="coerce").astype(np.float64)
    if (wrong := given[given.notna() & ~np.isfinite(numbers)]).size:
        advice = "; for classes, use `labels`" if option == "target" else ""
        raise ValueError(
            f"`{option}` must hold finite numbers, not {quoted(wrong.unique())}{advice}"
        )
    return numbers


def _class_name(label: object) -> str:
    """Spell 1.0, as a number or as text, as 1."""
    text = f"{label:.15g}" if isinstance(label, float) else str(label)
    return whole[1] if (whole := re.fullmatch(r"(-?\d+)\.0*", text)) else text


def _as_answers_of(model: BaseEstimator, table: Table) -> Table:
    """Make the labels a regressor's numbers, or spell them as a classifier spells its classes."""
    if table.labels is not None and is_regressor(final_step(model)):
        return replace(table, labels=target_numbers(table.labels, "labels"))
    classes = vars(final_step(model)).get("classes_")
    if classes is None or table.labels is None:
        return table
    spellings = {_class_name(name): str(name) for name in classes.tolist()}
    own = table.labels.dropna().unique()
    if not any(_class_name(label) in spellings for label in own):
        raise ValueError(f"none of the `labels` ({quoted(own)}) is a class ({quoted(classes)})")
    if table.labels.dtype != "category":
        return table
    return replace(table, labels=table.labels.cat.rename_categories(spellings))


def _announced(table: Table) -> Table:
    facts = ["{:,} objects x {:,} features".format(*table.shape)]
    if isinstance(table.values, Blocks):
        facts.append("in blocks")
    elif missing := missing_counts(table).sum():
        facts.append(f"{missing:,} missing values")
    if table.labels is not None and table.labels.dtype.kind != "f":
        facts.append(f"{table.labels.nunique():,} classes")
    log.info("Read %s: %s", table.name, ", ".join(facts))
    for done in table.history:
        log.info(done)
    if table.metadata:
        log.info("Sample sheet: %s", listing(table.metadata, 8))
    explained = {*table.metadata, *(name for names in table.unused.values() for name in names)}
    explained |= {*ASSAYS[table.kind].origins(table)}
    others = [str(name) for name in table.row_info.columns if name not in explained]
    for reason, names in {"annotations": others, **table.unused}.items():
        if names:
            log.info("Set aside (%s): %s", reason, listing(names, 8))
    return table
