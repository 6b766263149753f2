"""What a figure is drawn from: a Result, or a model and some rows."""

from typing import TypeAlias

from sklearn.base import BaseEstimator

from somics._options import check_choice
from somics.data import TableLike
from somics.report.shown import Shown, findings_of, fitted_estimator
from somics.results.examine import cluster_count
from somics.results.findings import Findings
from somics.results.names import cluster_names
from somics.som.base import BaseSOM

Source: TypeAlias = Findings | BaseEstimator


def model_of(source: Source) -> BaseEstimator:
    """Return the model of a result, or the model itself."""
    return source.model if isinstance(source, Findings) else source


def som_of(source: Source) -> BaseSOM:
    """Return the fitted map that ends the model."""
    estimator = fitted_estimator(model_of(source))
    som = vars(estimator).get("map_", estimator)  # that of a supervised map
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


def module_kind(result: Findings, of: str | None) -> str:
    """Return `of`: "cluster" or "spot". By default spots stand in for a map's absent clusters."""
    kinds = [kind for kind in ("cluster", "spot") if kind in result.assignments]
    if not kinds:
        raise ValueError("this figure needs the Result of a map or of a clustering")
    check_choice("of", of, (*kinds, None))
    return of or kinds[0 if fitted_estimator(result.model).n_clusters else -1]


def module_names(result: Findings, kind: str) -> dict[int, str]:
    """Name each cluster or spot."""
    if kind == "spot":
        return {n: f"Spot {n}: {high}" for n, high in enumerate(result.tables["spots"]["high_in"])}
    estimator = fitted_estimator(result.model)
    numbered = [f"Cluster {number}" for number in range(cluster_count(estimator))]
    return dict(enumerate(cluster_names(estimator) or numbered))
