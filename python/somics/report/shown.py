"""The rows that a page or a figure shows, with all that was found of them."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from somics.assignment import assign
from somics.data import align, as_table, column_moments, row_names
from somics.results.examine import examine
from somics.results.findings import Findings
from somics.som.layers import as_fitted
from somics.som.supervised import SupervisedSOM, SupervisedSOMRegressor
from somics.steps.pipeline import final_step, steps_of


def fitted_estimator(model: BaseEstimator) -> BaseEstimator:
    """Return a Pipeline's estimator, or the estimator itself, which must be fitted."""
    estimator = final_step(model)
    if not isinstance(estimator, BaseEstimator):
        raise ValueError(f"model must be a fitted estimator; got {type(estimator).__name__}")
    check_is_fitted(estimator)
    return estimator


def estimator_features(model: BaseEstimator) -> list[str]:
    """Name the features that a model's estimator sees; without names, number them from 0."""
    estimator = fitted_estimator(model)
    names = vars(estimator).get("feature_names_in_")
    if names is None and steps_of(model):
        try:
            names = model[:-1].get_feature_names_out()
        except AttributeError:  # a step need not say what it makes
            names = None
    return [str(name) for name in (range(estimator.n_features_in_) if names is None else names)]


def per_row(what: str, values: Any, names: pd.Index | None, rows: int) -> pd.DataFrame:
    """Make a table of a column or of columns, in the order of the rows and indexed by position."""
    table = pd.DataFrame(align(values, names, what)).reset_index(drop=True)
    if len(table) != rows:
        raise ValueError(f"{what} must have an entry for each of {rows:,} rows; got {len(table):,}")
    return table


def findings_of(
    model: BaseEstimator,
    X: Any,
    annotations: pd.DataFrame | None = None,
    labels: ArrayLike | None = None,
) -> Findings:
    """Apply a fitted model to rows as it takes them, and keep all their values for drawing."""
    estimator = fitted_estimator(model)
    if not steps_of(model):
        X = as_fitted(estimator, X)  # A dict of layers becomes one table.
    names, prepared = row_names(X), X
    for _, step in steps_of(model):
        prepared = step.transform(prepared)
    rows = as_table(prepared)
    info = rows.row_info if names is None else rows.row_info.set_axis(names)
    if annotations is not None:
        info = per_row("annotations", annotations, names, len(rows)).set_axis(info.index)
    elif isinstance(names, pd.MultiIndex):
        info = names.to_frame(allow_duplicates=True)
    if labels is not None:
        known = per_row("labels", labels, names, len(rows)).iloc[:, 0]
        rows = replace(rows, labels=known.rename(getattr(labels, "name", None)))
    if not rows.named:
        rows = replace(rows, column_info=pd.DataFrame(index=estimator_features(model)))
    rows = replace(rows, row_info=info)
    return examine(model, rows, assign(estimator, rows), show_all=True)


class Shown:
    """The rows whose values some Findings hold: all of them, or of a large table a sample.

    `notes` gathers what a page has to leave out. Of a supervised map, `estimator` is the map and
    `predictor` the whole, and the shown rows' `assignments` gain their nodes.
    """

    def __init__(self, findings: Findings) -> None:
        if findings.shown is None:
            raise ValueError("this result holds no values to draw; run its command again")
        self.findings = findings
        self.estimator = None if findings.model is None else final_step(findings.model)
        self.values: NDArray[np.floating] = np.ascontiguousarray(findings.shown.to_numpy())
        self.features: list[str] = findings.shown.columns.tolist()
        self.positions = findings.shown.index.to_numpy()
        self.assignments = findings.assignments.iloc[self.positions]
        self.names = self.assignments.index
        self.labels = None if findings.labels is None else self._of_rows(findings.labels)
        self.notes: list[str] = []
        self.predictor = None
        if isinstance(self.estimator, SupervisedSOM | SupervisedSOMRegressor):
            self.predictor, self.estimator = self.estimator, self.estimator.map_
            named = "feature_names_in_" in vars(self.estimator)
            nodes = self.estimator.assign(findings.shown if named else self.values)
            self.assignments = self.assignments.assign(**nodes.columns())

    def _of_rows(self, column: "pd.Series[Any]") -> "pd.Series[Any]":
        return column.iloc[self.positions].reset_index(drop=True)

    def part_of(self, values: ArrayLike) -> "pd.Series[Any]":
        """Return the shown rows' part of a value per row."""
        column = per_row("labels", values, self.findings.assignments.index, self.total).iloc[:, 0]
        return self._of_rows(column).rename(getattr(values, "name", None))

    @property
    def total(self) -> int:
        """The number of all rows, shown or not."""
        return len(self.findings.assignments)

    @cached_property
    def annotations(self) -> list[tuple[str, "pd.Series[Any]"]]:
        """The annotations that have a value, by name, after the known classes if there are any."""
        named = [(str(n), self._of_rows(c)) for n, c in self.findings.annotations.items()]
        columns = [(name, column) for name, column in named if column.count()]
        if self.labels is None:
            return columns
        title, classes = str(self.labels.name or "class"), pd.factorize(self.labels)[0]
        others = [
            (f"{name} (2)" if name == title else name, column)
            for name, column in columns
            if name != title or (pd.factorize(column)[0] != classes).any()  # else it is the labels
        ]
        return [(title, self.labels), *others]

    @cached_property
    def moments(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Each feature's mean and standard deviation, over its observed values."""
        _, mean, variance = column_moments(self.values)
        return mean, np.sqrt(variance)

    @cached_property
    def captions(self) -> list[str]:
        """The features' names for a reader: a cytometer's channels have short ones."""
        known = self.findings.feature_annotations
        short = known["display"].dropna().to_dict() if "display" in known else {}
        return [str(short.get(name, name)) for name in self.features]

    @property
    def layers(self) -> dict[str, NDArray[np.intp]]:
        """The positions of each layer's features, if the estimator scales them by layer."""
        return {} if self.estimator is None else vars(self.estimator).get("layers_", {})

    def most_variable(self, limit: int) -> NDArray[np.intp]:
        """Return the positions of at most `limit` features, in their own order.

        Layers have units of their own, so they take turns.
        """
        ranks = np.zeros(len(self.features), np.intp)
        for layer in self.layers.values() or [np.arange(len(ranks))]:
            ranks[layer[np.argsort(-self.moments[1][layer], kind="stable")]] = range(len(layer))
        return np.sort(np.argsort(ranks, kind="stable")[:limit])
