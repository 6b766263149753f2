"""Names and annotations: text that goes with the numbers."""

import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence

import pandas as pd

from somics._text import quoted
from somics.io.numbers import MISSING_TEXT

_MONTH = "Jan|Feb|Mar|Apr|Sep|Oct|Nov|Dec"
_DATE = re.compile(rf"\n(\d\d?-({_MONTH})|({_MONTH})-\d\d|20\d\d-(03|09|12)-\d\d)\n")
_MOST_CLASSES = 50


def numbered(count: int) -> list[str]:
    """Name rows or columns that have no names."""
    return [str(number) for number in range(1, count + 1)]


def name_index(names: Sequence[str], what: str, title: str | None = None) -> pd.Index:
    """Make an index of the names as they are, and warn of those that look wrong."""
    index = pd.Index(list(names), dtype=object, name=title or None)
    if date := _DATE.search("\n".join(["", *names, ""])):
        warnings.warn(
            f"a {what} is named {date[1]!r}: a spreadsheet may have turned gene names into dates",
            stacklevel=2,
        )
    if index.has_duplicates:
        repeated = quoted(index[index.duplicated()].unique())
        warnings.warn(f"duplicate {what} names, all kept: {repeated}", stacklevel=2)
    return index


def annotation_frame(columns: Iterable[tuple[str, Sequence[str]]], index: pd.Index) -> pd.DataFrame:
    """Collect named columns of text. Names that repeat are numbered, so that each can be chosen."""
    seen: Counter[str] = Counter()
    frame = {}
    for name, cells in columns:
        seen[name] += 1
        _warn_of_spellings(name, set(cells) - MISSING_TEXT)
        values = [None if cell in MISSING_TEXT else cell for cell in cells]
        frame[name if seen[name] == 1 else f"{name} ({seen[name]})"] = values
    return pd.DataFrame(frame, index=index, dtype=object)


def _warn_of_spellings(name: str, classes: set[str]) -> None:
    if len(classes) > _MOST_CLASSES:
        return
    spellings: dict[str, str] = {}
    for label in sorted(classes):
        first = spellings.setdefault(
            unicodedata.normalize("NFKC", label).lower().rstrip("."), label
        )
        if first != label and len(label) > 1:
            warnings.warn(
                f"{name!r} holds both {first!r} and {label!r}, which differ", stacklevel=2
            )
            return
