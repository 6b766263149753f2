"""The data and map files of SOM_PAK and the SOM Toolbox: a dimension, then a vector per line."""

import re
from collections.abc import Collection, Iterator
from itertools import islice, zip_longest

import numpy as np
import pandas as pd

from somics.data import Table
from somics.errors import InputError
from somics.io.annotations import numbered
from somics.io.frames import assemble_frame
from somics.io.limits import check_expansion
from somics.io.stored import counted_from_one

_HEADER = re.compile(r"[1-9]\d{0,7}( (hexa|rect)( \d+ \d+( \w+)?)?)?")
_VALUE = re.compile(r"x|nan|[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.IGNORECASE)


def is_sompak(lines: list[str]) -> bool:
    start = [words for _, words in islice(_filled(lines), 2)]
    if len(start) < 2 or not _HEADER.fullmatch(" ".join(start[0])):
        return False
    # A lone column of numbers can start with a 1 too.
    dimension, first = int(start[0][0]), start[1]
    plain = len(first) == 1 and not _names(lines, "#n")
    return not plain and len(first) >= dimension and all(map(_VALUE.fullmatch, first[:dimension]))


def parse_sompak(lines: list[str], annotations: Collection[str]) -> Table:
    """Read the vectors, in which x is missing, and the labels that follow them."""
    rows = _filled(lines)
    dimension = int(next(rows)[1][0])
    features = _names(lines, "#n") or numbered(dimension)
    if len(features) != dimension:
        raise InputError(f"the line #n has {len(features)} names, for {dimension} components")
    vectors, labels = [], []
    for number, words in rows:
        vector = words[:dimension]
        if len(vector) < dimension or not all(map(_VALUE.fullmatch, vector)):
            raise InputError(f"line {number} does not start with {dimension} numbers")
        vectors.append(np.array(["nan" if word in "xX" else word for word in vector], float))
        labels.append([word for word in words[dimension:] if not re.match("weight=|fixed=", word)])
    check_expansion(8 * len(labels) * max(map(len, labels)), sum(map(len, lines)))
    info = pd.DataFrame(dict(enumerate(zip_longest(*labels))), range(len(labels)), dtype=object)
    named = dict(enumerate(_names(lines, "#l")))
    info = info.rename(columns=lambda i: named.get(i, f"label {i + 1}" if i else "label"))
    return counted_from_one(assemble_frame(info, features, annotations, lambda: np.array(vectors)))


def _filled(lines: list[str]) -> Iterator[tuple[int, list[str]]]:
    return ((n, line.split()) for n, line in enumerate(lines, 1) if line.strip()[:1] not in "#")


def _names(lines: list[str], mark: str) -> list[str]:
    comments = (line.split() for line in lines if mark in line)
    return next((words[1:] for words in comments if words[0] == mark), [])
