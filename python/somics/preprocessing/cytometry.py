"""Know a cytometer's channels by their names, also in a table that was exported as text."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from somics.io.fcs import NOT_A_MARKER

_SCATTER = re.compile(r"(FSC|SSC)\b")
_METAL_TAG = re.compile(r"[A-Z][a-z]?\d{2,3}\)?D[id]\b|\b\d{2,3}[A-Z][a-z]_")  # Nd142Di, 142Nd_CD19


def is_cytometry(names: Collection[str]) -> bool:
    """Say whether these columns have forward and side scatter, or mostly metal tags."""
    return len({name[:3] for name in names if _SCATTER.match(name)}) == 2 or _is_mass(names)


def time_and_scatter(names: Collection[str]) -> list[str]:
    """List the channels that measure no marker."""
    return list(filter(NOT_A_MARKER.fullmatch, names))


def usual_cofactor(X: pd.DataFrame) -> float:
    """Return 150 for an 18-bit flow cytometer; 5 for mass cytometry, and for 4-decade scales."""
    return 5.0 if _is_mass(X.columns.astype(str)) or np.nanmax(X) <= 10_000 else 150.0


def _is_mass(names: Collection[str]) -> bool:
    return 2 * sum(1 for name in names if _METAL_TAG.search(name)) > len(names)
