"""A study's design: the groups and the time axis that a sample sheet gives its samples."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from somics._text import quoted

MAX_GROUPS = 48  # A column with more values is no grouping, unless the user says so.
MAX_SERIES = 6  # More lines than these cannot be told apart on one axis.
_MAX_FACTORS = 3
_MAX_NUMBERS = 12  # More different numbers than these are a measurement.

_UNIT = r"(?:time(?:[\W_]?point)?|sec(?:ond)?|min(?:ute)?|h|hr|hour|day|week|month|[hd]p[if]|zt)s?"
_TIME = re.compile(rf"(?i)[\W_]*(?:{_UNIT}[\W_]*){{1,2}}")
_QUANTITY = r"^(\D*?)(-?\d+(?:\.\d+)?)(\D*)$"
# These say how a sample was got, and not what was done to it.
_INCIDENTAL = re.compile(
    r"(?i)(?<![a-z])(?:(?:bio|tech)?rep(?:licate)?|batch|block|lane|run|flowcell|plate|date|library"
    r"|donor|patient|subject|individual|animal|mouse|pair)s?(?![a-z])"
)


@dataclass(frozen=True, eq=False)
class Design:
    """Samples in groups, and each group's place on a chart: on one of some lines, at a tick.

    Attributes
    ----------
    columns : list of str
        The sheet's columns whose combinations are the groups.
    codes : ndarray of shape (samples,)
        Each sample's group, or -1 if the sheet does not say.
    groups : DataFrame
        A row per group, under its name. It lies on the line `series`, at the label `tick`, whose
        position is `x`.
    axis : str
        What the ticks are values of.
    """

    columns: list[str]
    codes: np.ndarray
    groups: pd.DataFrame
    axis: str

    @classmethod
    def of_samples(cls, names: Sequence[str]) -> Self:
        """Make each sample a group of its own."""
        order, index = np.arange(len(names)), pd.Index(list(names))
        return cls([], order, pd.DataFrame({"series": "", "tick": index, "x": order}, index), "")

    @classmethod
    def of(cls, sheet: pd.DataFrame, columns: str | Sequence[str], option: str = "by") -> Self:
        """Group by some columns. The axis is the time among them, or the one with most values."""
        names = list(dict.fromkeys([columns] if isinstance(columns, str) else columns))
        if absent := [name for name in names if name not in sheet]:
            known = f"it has {quoted(sheet.columns)}"
            advice = known if sheet.shape[1] else "give `metadata`, with the samples as columns"
            raise ValueError(f"`{option}={absent[0]}` is no column of the sample sheet; {advice}")
        order = {name: (is_time(sheet[name]), sheet[name].nunique()) for name in names}
        names.sort(key=order.__getitem__)
        levels = [_levels(sheet[name]) for name in names]
        places = np.column_stack([level.codes for level in levels])
        complete = (places >= 0).all(axis=1)
        codes = np.full(len(sheet), -1)
        combined, codes[complete] = np.unique(places[complete], axis=0, return_inverse=True)
        if len(combined) < 2:
            raise ValueError(f"`{option}` makes fewer than two groups of {quoted(names)}")

        words = [_worded(n, level.categories) for n, level in zip(names, levels, strict=True)]
        parts = [[word[code] for word, code in zip(words, row, strict=True)] for row in combined]
        titles, series = ([", ".join(part[:end]) for part in parts] for end in (None, -1))
        if len(set(series)) > MAX_SERIES:
            return cls(names, codes, cls.of_samples(titles).groups, ", ".join(names))
        ticks, steps = levels[-1].categories, combined[:, -1]
        amounts = _quantities(ticks)
        x = steps if amounts is None or not is_time(sheet[names[-1]]) else amounts[steps]
        groups = pd.DataFrame({"series": series, "tick": ticks[steps], "x": x}, titles)
        return cls(names, codes, groups, names[-1])

    @property
    def names(self) -> list[str]:
        """The names of the groups."""
        return self.groups.index.tolist()

    def means(self, values: np.ndarray) -> np.ndarray:
        """Average the observed values of each row over each group's columns."""
        return group_means(values, self.codes, len(self.groups))

    def explained(self, centered: np.ndarray) -> float:
        """Return the sum of squares between the groups, of rows whose means are 0."""
        return float(
            np.nansum(np.bincount(self.codes[self.codes >= 0]) * self.means(centered) ** 2)
        )


def group_means(values: np.ndarray, codes: np.ndarray, count: int) -> np.ndarray:
    """Average each row's observed values over the columns of each code, below `count`."""
    sums, seen = np.zeros((2, count, len(values)))
    for column in np.flatnonzero(codes >= 0):  # in one order, whatever the rows around
        observed = ~np.isnan(values[:, column])
        sums[codes[column]] += np.where(observed, values[:, column], 0)
        seen[codes[column]] += observed
    return np.ascontiguousarray((sums / np.where(seen > 0, seen, np.nan)).T)


def factors(sheet: pd.DataFrame) -> list[str]:
    """Name the columns that could group the samples; those of their origin come last."""
    found = []
    for name in sheet.columns.drop_duplicates(keep=False):
        column = sheet[name]
        most = MAX_GROUPS
        if not is_time(column):
            measured = pd.to_numeric(column.dropna(), "coerce").notna().all()
            most = min(_MAX_NUMBERS if measured else most, 3 * column.count() // 4)
        if 2 <= column.nunique() <= most:
            found.append(name)
    return sorted(found, key=lambda name: bool(_INCIDENTAL.search(str(name))))


def evident_columns(sheet: pd.DataFrame) -> list[str]:
    """Return the columns that make the groups, or none if the sheet leaves a doubt.

    There is no doubt if all the conditions together leave replicates, make a few time courses, or
    are two that cross in full, as in a paired design.
    """
    kept = [name for name in factors(sheet) if not _INCIDENTAL.search(str(name))]

    def sizes(names: list[str]) -> "pd.Series[int]":
        return sheet[names].value_counts(dropna=False)

    # A column that the others imply adds nothing.
    order = {name: (is_time(sheet[name]), -sheet[name].nunique()) for name in kept}
    for name in sorted(kept, key=order.__getitem__):
        others = [other for other in kept if other != name]
        if others and len(sizes(others)) == len(sizes(kept)):
            kept = others
    if not 1 <= len(kept) <= _MAX_FACTORS or len(sizes(kept)) > MAX_GROUPS:
        return []
    if sheet[kept].isna().any(axis=None):
        return []
    untimed = [name for name in kept if not is_time(sheet[name])]
    courses = len(untimed) == len(kept) - 1 and (not untimed or len(sizes(untimed)) <= MAX_SERIES)
    counts = sheet[kept].nunique()
    paired = len(kept) == 2 and counts.prod() == len(sizes(kept)) and counts.min() <= MAX_SERIES
    return kept if courses or paired or sizes(kept).median() >= 2 else []


def is_time(column: "pd.Series[Any]") -> bool:
    """Say whether a column holds amounts of one unit, which its name or its values call a time."""
    values = pd.Index(column.dropna().unique()).astype(str)
    if _quantities(values) is None:
        return False
    return any(map(_TIME.fullmatch, (str(column.name), re.sub(r"[\d.]", "", values[0]))))


def _quantities(values: pd.Index) -> np.ndarray | None:
    """Return the numbers in texts that differ in nothing else, such as Day0 and Day4."""
    before, numbers, after = (part for _, part in values.str.extract(_QUANTITY).items())
    if numbers.empty or numbers.hasnans or before.nunique() > 1 or after.nunique() > 1:
        return None
    amounts = numbers.to_numpy(float)
    # After a word, as in day-2, a dash is a hyphen unless some values lack it.
    return -amounts if before.iloc[0] and numbers.str.startswith("-").all() else amounts


def _levels(column: "pd.Series[Any]") -> pd.Categorical:
    """Return the values as text: amounts in rising order, and others as they first come."""
    texts = pd.Index(column.convert_dtypes().astype("string"), dtype=object)
    levels = texts.dropna().unique()
    amounts = _quantities(levels)
    return pd.Categorical(texts, levels if amounts is None else levels[amounts.argsort()])


def _worded(name: str, levels: pd.Index) -> list[str]:
    """A bare number says nothing without its column's name."""
    return [f"{name} {level}" if re.fullmatch(r"[-\d.]+", level) else level for level in levels]
