"""Cross-validate a classifier beside its baselines, then fit it on all labelled rows."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from somics import evaluation
from somics._options import check_choice
from somics._text import log, some
from somics.assays import Overrides
from somics.assignment import assign
from somics.data import Table
from somics.data.table import as_text
from somics.io.files import PathLike
from somics.mlmvn import MLMVNClassifier
from somics.neighborly import NeighborlySOM
from somics.results.findings import Findings
from somics.steps import apply_steps
from somics.workflows.fitting import choose, sum_up
from somics.workflows.inputs import Data, Reading, file_name, load_table
from somics.workflows.progress import progress_bar
from somics.workflows.running import naming, options_for, workflow

_CLASSIFIERS = {"neighborly": NeighborlySOM, "mlmvn": MLMVNClassifier}
# The options whose parameters have longer names.
_PARAMETERS = {"networks": "n_networks", "hidden": "hidden_layer_sizes"}


@workflow("train", Reading, Overrides)
def train(
    data: Data,
    *,
    model: str = "neighborly",
    networks: int | None = None,
    radius: float | None = None,
    max_attributes: int | None = None,
    hidden: int | Sequence[int] | None = None,
    solver: str | None = None,
    select: int | None = None,
    protocol: str = "stratified",
    folds: int | None = None,
    positive: Any = None,
    seed: int = 0,
    threads: int | None = None,
    output: PathLike | None = None,
    **options: Any,
) -> Findings:
    """Learn to predict the classes in `labels`, and measure how well that works.

    This is `somics train`. All preprocessing and selection is fitted inside the folds.

    Parameters
    ----------
    data, seed, threads, output, **options
        As in `map_table`. `labels` is needed.
    model : {"neighborly", "mlmvn"}, default "neighborly"
    networks, radius, max_attributes, hidden, solver : optional
        Parameters of `NeighborlySOM` or `MLMVNClassifier`, which have the defaults.
    select : int, optional
        Keep this many features, by ANOVA; 0 keeps all. By default 200 if they outnumber the rows.
    protocol : {"stratified", "subsampling", "leave-one-out"}, default "stratified"
    folds : int, optional
        By default 5, or 10 for subsampling.
    positive : optional
        The class that sensitivity is about. By default it goes by the classes' names.

    Returns
    -------
    Result
        Its `quality` is cross-validated. Its `tables` are `cross_validation` and `confusion`, and
        for a Neighborly SOM `rules`.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> train(load_wine(as_frame=True).frame, labels="target").quality["accuracy"] > 0.9
    True
    """
    reading, overrides = options_for(Reading, options), options_for(Overrides, options)
    estimator = _classifier(
        model,
        seed,
        networks=networks,
        radius=radius,
        max_attributes=max_attributes,
        hidden=hidden,
        solver=solver,
    )
    table = load_table(data, reading)
    with naming(file_name(data)):
        choice = choose(table, "train", overrides, reading.transpose)
        if table.labels is None:
            raise ValueError("training needs the known classes: name them with `labels`")
        known = np.flatnonzero(table.labels.notna())
        X, y = table.take(known), np.asarray(table.labels.iloc[known])
        if unknown := len(table) - len(known):
            log.info(f"Objects without a label are predicted, but not learnt from: {unknown:,}")
        splitter = evaluation.make_splitter(y, protocol, folds, seed)
        positive = _positive(y, positive)
        if select := evaluation.default_selection(*X.shape) if select is None else select:
            selector = evaluation.AnovaSelector(select).set_output(transform="pandas")
            choice.steps.append(("select", selector))
            log.info(f"Selecting the {select:,} best features by ANOVA, anew inside each fold")

        models = _with_baselines(estimator, min(len(rows) for rows, _ in splitter.split(y, y)))
        with progress_bar("Cross-validating", "fold") as progress:
            comparison = evaluation.compare(
                models, X, y, steps=choice.steps, cv=splitter, progress=progress
            )
        name, scores = next(iter(models)), comparison.table(positive)
        validation = {"protocol": protocol, "folds": splitter.get_n_splits(y), "positive": positive}
        _log_scores(scores, **validation)
        tables = {"cross_validation": scores, "confusion": comparison.confusion(name)}

        pipeline = choice.pipeline(estimator).fit(X, y)
        if isinstance(estimator, NeighborlySOM):
            tables["rules"] = _rule_table(estimator, X)
        rows = apply_steps(pipeline, table)
        validation["models"] = scores.to_dict("index")
        details = {"choices": choice.reasons, "cross_validation": validation}
        findings = sum_up(pipeline, table, rows, assign(estimator, rows), **details)

    held_out = comparison.predictions[name].set_axis(known).reindex(range(len(table)))
    assignments = findings.assignments.assign(
        label=np.asarray(table.labels), cross_validated=held_out.to_numpy()
    )
    quality = scores.iloc[0].drop("failed").rename({"correct": "accuracy"}).to_dict()
    return replace(
        findings,
        assignments=assignments,
        quality={str(k): v for k, v in quality.items()},
        tables=tables,
    )


def _classifier(model: str, seed: int, **settings: Any) -> BaseEstimator:
    check_choice("model", model, _CLASSIFIERS)
    estimator = _CLASSIFIERS[model](random_state=seed)
    for option, value in settings.items():
        if value is not None:
            if (parameter := _PARAMETERS.get(option, option)) not in estimator.get_params():
                raise ValueError(f"`{option}` is not an option of `model={model}`")
            estimator.set_params(**{parameter: value})
    return estimator


def _positive(y: np.ndarray, positive: Any) -> Any:
    if positive is None:
        return evaluation.positive_class(y)
    classes = {str(name): name for name in np.unique(y).tolist()}
    if str(positive) not in classes:
        raise ValueError(f"`positive={positive}` is none of the classes: {some(classes)}")
    return classes[str(positive)]


def _with_baselines(estimator: BaseEstimator, training_rows: int) -> dict[str, BaseEstimator]:
    if isinstance(estimator, NeighborlySOM):
        return {"Neighborly SOM": estimator, **evaluation.tree_and_som(estimator.random_state)}
    return {"MLMVN": estimator, **evaluation.nearest_neighbors(min(5, training_rows))}


def _log_scores(table: pd.DataFrame, protocol: str, folds: int, positive: Any) -> None:
    about = "averaged over the classes" if positive is None else f"for class {positive}"
    log.info(f"Cross-validation ({protocol}, {folds:,} folds), in percent; errors are {about}")
    short = {"false_negative": "false neg", "false_positive": "false pos"}
    shown = table.rename(columns=short | {"balanced_accuracy": "balanced"}).rename_axis(None)
    log.info((100 * shown).to_string(float_format="{:.1f}".format))


def _rule_table(model: NeighborlySOM, X: Table) -> pd.DataFrame:
    """List the regions, with their members by name and their rules in the units of `X`."""
    rules = (model.restate_rules(X) if X.named else model).rules()
    names = as_text(X.row_info.index).tolist()
    members = [", ".join(names[row] for row in rows) for rows in rules["members"]]
    return rules[["network", "class", "size", "dilution", "rule"]].assign(members=members)
