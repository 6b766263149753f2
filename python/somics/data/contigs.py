"""An assembly, as the binner takes it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass(frozen=True, eq=False)
class Contigs:
    """Contigs, and the words in the pieces into which those of some length are cut.

    Attributes
    ----------
    table : DataFrame
        A line per contig, under its name, with its `length` and its share of `gc`. The longest is
        first, and then the names decide, so nothing is left of the order of the file.
    counts : ndarray of shape (pieces, 2, words)
        The canonical 4-mers in each half of each piece.
    owners : ndarray of shape (pieces,)
        The position of each piece's contig, ascending.
    """

    table: pd.DataFrame
    counts: np.ndarray
    owners: np.ndarray
