"""Weka's ARFF, dense or sparse. SciPy's reader takes neither sparse rows nor strings."""

import re
from array import array
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from somics.data import Table
from somics.errors import InputError
from somics.io.frames import assemble_frame, holds_values
from somics.io.limits import check_expansion
from somics.io.stored import counted_from_one

# Quoted text, a comment, a brace or a word. Commas and blanks only stand between them.
_TOKEN = re.compile(r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+"|%.*|[{}]|[^\s,{}%]+""")
_NUMERIC = ("numeric", "real", "integer")

_Lines = Iterator[tuple[int, list[str]]]


class _Attribute(NamedTuple):
    name: str
    numeric: bool
    omitted: str | None  # what a sparse row means by leaving it out


def is_arff(lines: list[str]) -> bool:
    first = next((line for line in lines if line.strip()[:1] not in "%"), "")
    return first.lstrip().lower().startswith("@relation")


def parse_arff(lines: list[str], annotations: Collection[str]) -> Table:
    """Read numeric attributes as values, and all others as annotations."""
    tokens = _tokens(lines)
    attributes = _attributes(tokens)
    heading = pd.DataFrame(
        {i: np.empty(0, float if a.numeric else object) for i, a in enumerate(attributes)}
    )
    held = holds_values(heading.set_axis([a.name for a in attributes], axis=1), annotations)
    features = {int(i): place for place, i in enumerate(np.flatnonzero(held))}
    if not features:
        raise InputError("none of its attributes is a numeric measurement")
    omitted = {i: a.omitted for i, a in enumerate(attributes) if i not in features}
    check_expansion(16 * len(lines) * len(omitted), sum(map(len, lines)))

    numbers, places, ends, text, is_sparse = array("d"), array("i"), [0], [], False
    for number, words in tokens:
        is_sparse |= words[0] == "{"
        others = omitted.copy()
        try:
            for i, word in _cells(words, len(attributes)).items():
                if i in features:
                    numbers.append(np.nan if word == "?" else float(_unquoted(word)))
                    places.append(features[i])
                else:
                    others[i] = None if word == "?" else _unquoted(word)
        except ValueError as error:
            raise InputError(f"line {number}: {error}") from None
        text.append(list(others.values()))
        ends.append(len(numbers))

    def values() -> np.ndarray | sparse.csr_array:
        parts = np.asarray(numbers), np.asarray(places), np.asarray(ends)
        matrix = sparse.csr_array(parts, shape=(len(text), len(features)))
        return matrix.sorted_indices() if is_sparse else matrix.toarray()

    info = pd.DataFrame(text, pd.RangeIndex(len(text)), [attributes[i].name for i in omitted])
    table = assemble_frame(info, [attributes[i].name for i in features], annotations, values)
    return replace(counted_from_one(table), samples="rows")


def _tokens(lines: list[str]) -> _Lines:
    for number, line in enumerate(lines, 1):
        if words := [word for word in _TOKEN.findall(line) if word[0] != "%"]:
            yield number, words


def _attributes(tokens: _Lines) -> list[_Attribute]:
    """Read the header, up to and with the line @data."""
    attributes: list[_Attribute] = []
    for number, (keyword, *words) in tokens:
        if keyword.lower() == "@data" and attributes:
            return attributes
        if keyword.lower() == "@relation":
            continue
        kind = words[1].lower() if keyword.lower() == "@attribute" and len(words) > 1 else ""
        if kind == "{" and len(words) > 2:
            attributes.append(_Attribute(_unquoted(words[0]), False, _unquoted(words[2])))
        elif kind in (*_NUMERIC, "string", "date"):
            numeric = kind in _NUMERIC
            attributes.append(_Attribute(_unquoted(words[0]), numeric, "0" if numeric else None))
        else:
            raise InputError(
                f"line {number} declares no numeric, nominal, string or date attribute"
            )
    raise InputError("the file is cut short: it lacks the line @data")


def _cells(words: list[str], count: int) -> dict[int, str]:
    """Return a row's words by attribute."""
    if len(words) > 3 and words[-3] == "{" and words[-1] == "}":
        words = words[:-3]  # the row's weight
    if words[0] != "{":
        if len(words) != count:
            raise ValueError(f"it has {len(words)} values, for {count} attributes")
        return dict(enumerate(words))
    cells = dict(zip(map(int, words[1:-1:2]), words[2:-1:2], strict=False))
    if words[-1] != "}" or 2 * len(cells) != len(words) - 2:
        raise ValueError("a sparse row is {index value, ...}, with each index once")
    if not all(0 <= i < count for i in cells):
        raise ValueError(f"its indices must be from 0 to {count - 1}")
    return cells


def _unquoted(word: str) -> str:
    in_quotes = len(word) > 1 and word[0] == word[-1] and word[0] in "'\""
    return re.sub(r"\\([\\'\"%])", r"\1", word[1:-1]) if in_quotes else word
