"""What a figure is drawn from: a Result, or a model and some rows."""

from typing import TypeAlias

from sklearn.base import BaseEstimator

from somics.data import TableLike
from somics.report.shown import Shown, findings_of, fitted_estimator
from somics.results.findings import Findings
from somics.som.base import BaseSOM

Source: TypeAlias = Findings | BaseEstimator


def model_of(source: Source) -> BaseEstimator:
    """Return the model of a result, or the model itself."""
    return source.model if isinstance(source, Findings) else source


def som_of(source: Source) -> BaseSOM:
    """Return the fitted map that ends the model."""
    som = fitted_estimator(model_of(source))
    if not isinstance(som, BaseSOM):
        raise ValueError(f"this figure needs a BatchSOM or OnlineSOM; got {type(som).__name__}")
    return som


def shown_of(source: Source, X: TableLike | None) -> Shown:
    """Return the rows of `X` as the model finds them, or without `X` a result's own."""
    if X is not None:
        return Shown(findings_of(model_of(source), X))
    if not isinstance(source, Findings):
        raise ValueError("this figure needs the rows, X, or a Result in place of the model")
    return Shown(source)
