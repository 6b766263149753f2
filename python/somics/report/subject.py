"""What a page or a figure is about: a fitted estimator, its rows, and what is known of them."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.validation import check_is_fitted

from somics.data import column_moments
from somics.preprocessing import final_step, preprocess


def fitted_estimator(model: Any) -> Any:
    """Return a Pipeline's estimator, or the estimator itself, which must be fitted."""
    estimator = final_step(model)
    if not hasattr(estimator, "fit"):
        raise ValueError(f"model must be a fitted estimator; got {type(estimator).__name__}")
    check_is_fitted(estimator)
    return estimator


def is_map(estimator: Any) -> bool:
    return hasattr(estimator, "u_matrix")


def feature_names(model: Any, count: int) -> list[str]:
    """Name the features that a model's estimator sees; without names, number them from 0."""
    names = getattr(fitted_estimator(model), "feature_names_in_", None)
    if names is None and len(getattr(model, "steps", [])) > 1:
        with suppress(AttributeError):  # A step may not say what it makes.
            names = model[:-1].get_feature_names_out()
    return [str(name) for name in (range(count) if names is None else names)]


@dataclass(frozen=True)
class Rows:
    """Named rows of numbers, as an estimator sees them."""

    values: NDArray[np.floating]
    names: pd.Index
    features: list[str]

    @cached_property
    def moments(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Each feature's mean and standard deviation, over its observed values."""
        _, mean, variance = column_moments(self.values)
        return mean, np.sqrt(variance)

    def most_variable(self, limit: int) -> NDArray[np.intp]:
        """Return the positions of at most `limit` features, in their own order."""
        return np.sort(np.argsort(-self.moments[1], kind="stable")[:limit])


@dataclass(frozen=True)
class Subject(Rows):
    """The rows after a model's preprocessing, and the estimator that follows it."""

    estimator: Any
    prepared: Any  # The rows in the container that the estimator expects.
    steps: list[str]

    @classmethod
    def of(cls, model: Any, X: ArrayLike) -> Self:
        steps = getattr(model, "steps", [])[:-1]
        _, prepared = preprocess(model, X)
        values = np.asarray(prepared)
        if values.ndim != 2 or values.size == 0:
            raise ValueError(f"X must be a table of rows and features; its shape is {values.shape}")
        if values.dtype not in (np.float32, np.float64):
            values = pd.DataFrame(prepared).to_numpy(np.float64, na_value=np.nan)
        if isinstance(prepared, pd.DataFrame):
            features = [str(name) for name in prepared.columns.tolist()]
        else:
            features = feature_names(model, values.shape[1])
        names = X.index if isinstance(X, pd.DataFrame) else pd.RangeIndex(len(values))
        done = [name for name, step in steps if hasattr(step, "transform")]
        return cls(values, names, features, fitted_estimator(model), prepared, done)


def per_row(name: str, values: Any, rows: int) -> pd.DataFrame:
    """Make a table of a column or of columns, numbered by position, and check its length."""
    table = pd.DataFrame(values).reset_index(drop=True)
    if len(table) != rows:
        raise ValueError(f"{name} must have an entry for each of {rows:,} rows; got {len(table):,}")
    return table


def _same(first: "pd.Series[Any]", second: "pd.Series[Any]") -> bool:
    return first.dropna().astype(str).equals(second.dropna().astype(str))


@dataclass
class Context:
    """What the caller adds to a page, and the notes on what the page leaves out."""

    columns: list[tuple[str, "pd.Series[Any]"]]  # Annotations, after the known classes if any.
    labels: "pd.Series[Any] | None"
    tables: Mapping[str, pd.DataFrame]
    quality: Mapping[str, Any] | None
    title: str | None
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of(
        cls,
        rows: int,
        annotations: pd.DataFrame | None = None,
        labels: ArrayLike | None = None,
        tables: Mapping[str, pd.DataFrame] | None = None,
        quality: Mapping[str, Any] | None = None,
        title: str | None = None,
    ) -> Self:
        columns, known = [], None
        if annotations is not None:
            table = per_row("annotations", annotations, rows)
            columns = [(str(name), column) for name, column in table.items() if column.count()]
        if labels is not None:
            known = per_row("labels", labels, rows).iloc[:, 0]
            name = str(getattr(labels, "name", None) or "class")
            # The labels often are one of the annotations.
            others = [(n, c) for n, c in columns if n != name or not _same(c, known)]
            columns = [(name, known), *others]
        return cls(columns, known, tables or {}, quality, title)
