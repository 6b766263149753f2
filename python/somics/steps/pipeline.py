"""Take a Table through the steps of a model, which is a Pipeline or a bare estimator."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, OneToOneFeatureMixin
from sklearn.pipeline import Pipeline

from somics.data import Blocks, Table, as_blocks
from somics.data.gate import is_instance
from somics.steps.base import Selector, Step

NamedSteps = list[tuple[str, BaseEstimator]]

# Up to this many values, a table in blocks is read once and kept.
HELD_VALUES = 1 << 24


def final_step(model: BaseEstimator) -> BaseEstimator:
    """Return the estimator that ends `model`."""
    return final_step(model[-1]) if isinstance(model, Pipeline) else model


def steps_of(model: BaseEstimator) -> NamedSteps:
    """Return the transformers before `final_step(model)`, with nested Pipelines laid flat."""

    def flat(name: str, step: BaseEstimator | str | None) -> NamedSteps:
        if isinstance(step, Pipeline):
            return [inner for named in step.steps for inner in flat(*named)]
        return [] if step is None or isinstance(step, str) else [(name, step)]

    return flat("model", model)[:-1]


def feature_names(estimator: BaseEstimator) -> list[str] | None:
    """Return the names of the features that a model was fitted on, if they had any."""
    first = [*(step for _, step in steps_of(estimator)), final_step(estimator)][0]
    names = vars(first).get("feature_names_in_")
    return None if names is None else list(names)


def binned_assembly(model: BaseEstimator | None) -> str | None:
    """Return the name of the assembly, if this is the map of a result of `bin_contigs`."""
    return getattr(model, "assembly_", None)


def as_fitted(estimator: BaseEstimator, table: Table) -> Table:
    """Hide the table's feature names from an estimator that was fitted without any."""
    return table if feature_names(estimator) else replace(table, named=False)


def held(table: Table) -> Table:
    """Read a table in blocks into memory if it is small, since many passes follow."""
    values = table.values
    if isinstance(values, Blocks) and not values.on_dask and np.prod(table.shape) <= HELD_VALUES:
        return replace(table, values=table.array())
    return table


def fit_steps(steps: Iterable[tuple[str, Step]], table: Table) -> Table:
    """Fit the steps in place, and return the table after them."""
    for _, step in steps:
        table = step.fit_transform(held(table))
    return held(table)


def apply_steps(model: BaseEstimator, table: Table) -> Table:
    """Return the table as `final_step(model)` receives it."""
    for _, step in steps_of(model):
        table = as_fitted(step, table)
        table = step.transform(table) if isinstance(step, Step) else _apply_foreign(step, table)
        table = replace(table, named=table.named or feature_names(step) is not None)
    return held(as_fitted(final_step(model), table))


def _apply_foreign(step: BaseEstimator, table: Table) -> Table:
    """Apply one of scikit-learn's transformers, by blocks unless the table is in memory."""
    names = table.features if table.named else None

    def transform(rows: np.ndarray) -> np.ndarray:
        return np.asarray(
            step.transform(rows if names is None else pd.DataFrame(rows, None, names))
        )

    values: np.ndarray | Blocks
    if isinstance(table.values, np.ndarray):
        values = transform(table.values)
        width = values.shape[1]
    else:
        width = transform(table.take(np.arange(1)).array()).shape[1]
        values = as_blocks(table.values).then(transform, width)
    try:
        features = pd.Index(step.get_feature_names_out(names or table.features))
    except (AttributeError, ValueError):  # a step need not say what it makes
        features = pd.RangeIndex(width).astype(str)
    return replace(table, values=values, column_info=pd.DataFrame(index=features))


def needed_features(model: BaseEstimator) -> np.ndarray | None:
    """Return the positions of the only input features that reach the estimator, or None for all."""
    needed = None
    for _, step in reversed(steps_of(model)):
        if isinstance(step, Selector) or _is_of(step, "feature_selection", "SelectorMixin"):
            kept = step.get_support(indices=True)
            needed = kept if needed is None else kept[needed]
        elif not _keeps_features_apart(step):
            needed = None
    return needed


def _keeps_features_apart(step: BaseEstimator) -> bool:
    if isinstance(step, Step):
        return not step.mixes_features
    if _is_of(step, "impute", "SimpleImputer"):
        return not step.add_indicator and not pd.isna(step.statistics_).any()
    return isinstance(step, OneToOneFeatureMixin) and not _is_of(
        step, "preprocessing", "Normalizer"
    )


def _is_of(step: BaseEstimator, package: str, name: str) -> bool:
    """Test for one of scikit-learn's classes. Importing these would slow every command."""
    return is_instance(step, f"sklearn.{package}", name)
