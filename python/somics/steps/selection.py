"""Steps that keep some of the features, without looking at any label."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from somics._options import check_integer, check_real
from somics._text import count_of, quoted
from somics.data import Values, as_blocks, column_moments
from somics.steps.base import Selector


class MostVariable(Selector):
    """Keep the `k` features of highest variance, whose positions are `selected_`.

    Examples
    --------
    >>> MostVariable(1).fit_transform([[1, 10], [2, 30]]).tolist()
    [[10.0], [30.0]]
    """

    def __init__(self, k: int = 1000) -> None:
        self.k = k

    def _fit(self, X: Values) -> None:
        k = check_integer("k", self.k, 1)
        self.selected_ = np.sort(np.argsort(-column_moments(X)[2], kind="stable")[:k])

    def _support(self) -> np.ndarray:
        return self.selected_


class ExpressedFeatures(Selector):
    """Keep the features that reach `least` in `rows` rows or more, whose positions are `selected_`.

    Examples
    --------
    >>> ExpressedFeatures(least=10, rows=2).fit_transform([[0, 20], [50, 30]])
    array([[20.],
           [30.]])
    """

    def __init__(self, least: float = 10.0, rows: int = 2) -> None:
        self.least = least
        self.rows = rows

    def _fit(self, X: Values) -> None:
        least = check_real("least", self.least, -math.inf)
        rows = min(check_integer("rows", self.rows, 1), X.shape[0])
        reach = as_blocks(X).reduce(lambda block: (block.rows.values >= least).sum(axis=0), np.add)
        self.selected_ = np.flatnonzero(reach >= rows)
        if not self.selected_.size:
            raise ValueError(f"no feature reaches {least:g} in {count_of(rows, 'row')}")

    def _support(self) -> np.ndarray:
        return self.selected_


class NamedFeatures(Selector):
    """Keep the features that have these `names`, whose positions are `selected_`.

    Examples
    --------
    >>> import pandas as pd
    >>> NamedFeatures(["CD4"]).fit(pd.DataFrame({"CD3": [1.0], "CD4": [2.0]})).selected_
    array([1])
    """

    def __init__(self, names: Sequence[str] = ()) -> None:
        self.names = names

    def _fit(self, X: Values) -> None:
        known = pd.Index(vars(self).get("feature_names_in_", []))
        if absent := [name for name in self.names if name not in known]:
            raise ValueError(f"X has no feature named {quoted(absent)}")
        self.selected_ = np.flatnonzero(known.isin(self.names))

    def _support(self) -> np.ndarray:
        return self.selected_
