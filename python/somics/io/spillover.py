"""Spillover matrices: a file's own or the user's, and how one applies to a file's channels."""

import csv
import io
import os
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from somics._text import quoted
from somics.errors import InputError
from somics.io.channels import COMPENSATED, NO_STAIN, plain
from somics.io.files import PathLike, decoding, read_lines, reading

#: The path of a matrix, the matrix itself, or "none". None stands for each file's own.
Spillover: TypeAlias = PathLike | pd.DataFrame | None

_KEYWORDS = ("$SPILLOVER", "SPILL", "SPILLOVER", "$SPILL", "$COMP")
_WAY_OUT = "give a matrix to `spillover`, or use `spillover=none`"


class Compensation(NamedTuple):
    """What is done to a file, in words, and the matrix that its `columns` are multiplied by."""

    what: str
    columns: np.ndarray = np.empty(0, np.intp)
    inverse: np.ndarray = np.empty((0, 0))


def read_spillover(spillover: Spillover) -> pd.DataFrame | str | None:
    """Return the user's matrix, with a row per dye and a column per detector; or None, or "none".

    A file is delimited text with the channels as headings, and perhaps as the names of the rows.
    """
    if spillover is None or (isinstance(spillover, str) and spillover == "none"):
        return spillover
    if isinstance(spillover, pd.DataFrame):
        return _square(spillover)
    with reading(spillover), decoding("a spillover matrix"):
        lines = [line for line in read_lines(os.fspath(spillover)) if line.strip()]
        separator = csv.Sniffer().sniff(lines[-1], ",\t;").delimiter
        matrix = pd.read_csv(io.StringIO("\n".join(lines)), sep=separator, skipinitialspace=True)
        named = matrix.shape[1] == len(matrix) + 1
        return _square(matrix.set_index(matrix.columns[0]) if named else matrix)


def compensation(
    keywords: dict[str, str],
    channels: pd.DataFrame,
    given: pd.DataFrame | str | None,
    transformed: bool,
) -> Compensation:
    """Decide how to compensate a file, whose `channels` are as `describe_channels` gives them."""
    if isinstance(given, str):
        return Compensation("not compensated, as asked")
    if given is not None:
        if transformed:
            raise InputError("its values are already transformed, so `spillover` cannot apply")
        return _fitted(given, channels, "the given spillover matrix")
    keyword = next((name for name in _KEYWORDS if keywords.get(name)), None)
    if keyword is None:
        return Compensation("not compensated: there is no spillover matrix")
    if transformed or keywords.get("TRANSFORMATION") == "custom":
        return Compensation("not compensated again: the values were processed before export")
    matrix = _from_keyword(keyword, keywords[keyword], channels)
    if matrix is None:
        return Compensation(f"not compensated: {keyword} holds no spillover matrix")
    if any(COMPENSATED.match(name) for name in matrix.columns):
        return Compensation("not compensated again: the channels are named as compensated")
    return _fitted(matrix, channels, f"the file's own matrix ({keyword})")


def _square(matrix: pd.DataFrame) -> pd.DataFrame:
    names = [str(name).split(" :: ")[0].strip() for name in matrix.columns]
    rows = [plain(str(name).split(" :: ")[0]) for name in matrix.index]
    if len(rows) != len(names):
        raise InputError("`spillover` must be a square matrix, with channels as its headings")
    values = matrix.to_numpy(float)
    if sorted(rows) == sorted(map(plain, names)):
        values = values[[rows.index(plain(name)) for name in names]]
    if np.allclose(np.diag(values), 100):
        values = values / 100
    if not np.allclose(np.diag(values), 1):
        raise InputError("`spillover` must have 1, or 100%, all along its diagonal")
    return pd.DataFrame(values, names, names)


def _from_keyword(keyword: str, text: str, channels: pd.DataFrame) -> pd.DataFrame | None:
    """Read a count, that many channels (which $COMP leaves out), and a matrix by rows."""
    with decoding(f"FCS, for its {keyword}; {_WAY_OUT}"):
        count, *fields = (field.strip() for field in text.rstrip(", ").split(","))
        size = int(count)
        if not size or len(fields) == size:  # MACSQuant lists channels even with no matrix
            return None
        names = fields[: -size * size]
        values = np.array(fields[len(names) :], float).reshape(size, size)
        # In the standard's own sense, $COMP lists percentages that the instrument has subtracted.
        if keyword == "$COMP" and ((np.diag(values) != 1).any() or values.min() < -0.05):
            return None
        if not names:
            stains = channels["channel"][~channels["role"].isin(NO_STAIN)]
            names = list(stains if len(stains) == size else channels["channel"][:size])
        return pd.DataFrame(values, names, names)


def _fitted(matrix: pd.DataFrame, channels: pd.DataFrame, source: str) -> Compensation:
    """Find the matrix's channels in a file: by name, else by marker or by number."""
    values, names = matrix.to_numpy(), list(channels["channel"])
    if np.array_equal(values, np.eye(len(values))):
        return Compensation(f"not compensated: {source} is the identity")
    place: dict[str, int] = {}
    for known in map(str, range(1, len(names) + 1)), channels["marker"].fillna(""), names:
        place |= {plain(name): at for at, name in enumerate(known) if name}
    place |= {name: at for at, name in enumerate(names)}
    columns = np.array([place.get(name, place.get(plain(name), -1)) for name in matrix.columns])
    found = columns >= 0
    done = {plain(COMPENSATED.sub("", name)) for name in names if COMPENSATED.match(name)}
    if any(plain(name) in done for name in matrix.columns[~found]):
        return Compensation("not compensated again: the channels are named as compensated")
    # A channel that was not saved matters only if its dye spills into one that was.
    if not found.any() or values[~found][:, found].any():
        absent = quoted(matrix.columns[~found])
        raise InputError(f"{source} names channels that the file lacks ({absent}); {_WAY_OUT}")
    values, columns = values[found][:, found], columns[found]
    usable = np.isfinite(values).all() and len(set(columns)) == len(columns)
    if not usable or np.linalg.matrix_rank(values) < len(values):
        raise InputError(f"{source} cannot be inverted; {_WAY_OUT}")
    what = f"compensated in {len(columns)} channels by {source}"
    return Compensation(what, columns, np.linalg.inv(values))
