"""Cross-validate a model beside its baselines, then fit it on all rows whose answer is known."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline

from somics import evaluation
from somics._options import check_choice
from somics._text import count_of, log, quoted
from somics.assays import Overrides
from somics.assays.patterns import as_list
from somics.assignment import assign
from somics.evaluation import Comparison
from somics.evaluation.importance import telltale_features
from somics.evaluation.splitters import count_folds
from somics.evaluation.table import with_spread
from somics.io.files import PathLike
from somics.mlmvn import MLMVNClassifier, MLMVNRegressor
from somics.neighborly import NeighborlySOM
from somics.results.findings import Findings
from somics.som.supervised import SupervisedSOM, SupervisedSOMRegressor
from somics.steps.pipeline import apply_steps
from somics.workflows import rules
from somics.workflows.baselines import baseline_rows
from somics.workflows.examples import Examples, check_classes, used_features, with_target
from somics.workflows.fitting import sum_up
from somics.workflows.inputs import Data, Reading, file_name, load_table
from somics.workflows.learning import Fold, Learner
from somics.workflows.running import naming, options_for, workflow
from somics.workflows.validating import SHORT_RULES, Splits, cross_validate

_CLASSIFIERS = {"neighborly": NeighborlySOM, "mlmvn": MLMVNClassifier, "map": SupervisedSOM}
_REGRESSORS = {"mlmvn": MLMVNRegressor, "map": SupervisedSOMRegressor}
_NAMES = {"neighborly": "Neighborly SOM", "mlmvn": "MLMVN", "map": "supervised map"}
# The options whose parameters have longer names.
_PARAMETERS = {"networks": "n_networks", "hidden": "hidden_layer_sizes"}
_DECISIONS = {
    "probable": "the most probable class",
    "balanced": "the class whose probability is highest relative to its frequency",
}
# The figures that are printed, and their headings.
_PRINTED = {
    "correct": "correct",
    "sensitivity": "sensitivity",
    "specificity": "specificity",
    "balanced_accuracy": "balanced",
    "roc_auc": "ROC AUC",
    "average_precision": "avg precision",
    "brier": "Brier",
    "r2": "R2",
    "rmse": "RMSE",
    "mae": "MAE",
}


@workflow("train", Reading, Overrides)
def train(
    data: Data,
    *,
    target: Any = None,
    groups: Any = None,
    model: str | None = None,
    networks: int | None = None,
    radius: float | None = None,
    max_attributes: int | None = None,
    hidden: int | Sequence[int] | None = None,
    solver: str | None = None,
    select: int | None = None,
    protocol: str = "stratified",
    folds: int | None = None,
    positive: Any = None,
    decision: str | None = None,
    seed: int = 0,
    threads: int | None = None,
    output: PathLike | None = None,
    **options: Any,
) -> Findings:
    """Learn to predict the classes in `labels`, or the number `target`, and measure how well.

    This is `somics train`. The preprocessing, the selection and the calibration are all chosen and
    fitted inside the folds.

    `data`, `seed`, `threads`, `output` and `**options` are as in `map_table`. `networks`, `radius`,
    `max_attributes`, `hidden` and `solver` go to `NeighborlySOM` or `MLMVNClassifier`, which have
    the defaults.

    Parameters
    ----------
    target : str or array-like, optional
        The number to predict, in place of `labels`: a column or annotation, or a value per row.
    groups : str or array-like, optional
        Rows of one group, such as a patient or a scaffold, stay in one fold. Identical rows do too.
    model : "neighborly", "mlmvn" or "map", optional
        By default "neighborly" for classes, and "mlmvn" for a number.
    select : int, optional
        Keep this many features, by ANOVA or by correlation with the target; 0 keeps all. By
        default 200, or 1,000 for "mlmvn", if they outnumber the rows.
    protocol : {"stratified", "subsampling", "leave-one-out"}, default "stratified"
    folds : int, optional
        By default 5, or 10 for subsampling.
    positive : optional
        The class that sensitivity is about. By default it goes by the classes' names.
    decision : "probable" or "balanced", optional
        Predict the most probable class, or the one whose probability is highest relative to its
        frequency, which finds more of a rare class. By default "balanced" for "neighborly" only.

    Returns
    -------
    Result
        Its `quality` is cross-validated. Its `tables` are `cross_validation` and `importance`, for
        classes `confusion`, and for a Neighborly SOM `short_rules` and `rules`.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> train(load_wine(as_frame=True).frame, labels="target").quality["accuracy"] > 0.9
    True
    """
    reading, regression = options_for(Reading, options), target is not None
    if regression:
        given = {"labels": reading.labels, "positive": positive, "decision": decision}
        if named := [option for option, value in given.items() if value is not None]:
            raise ValueError(f"`{named[0]}` is about classes, so it does not go with `target`")
    model = model or ("mlmvn" if regression else "neighborly")
    decision = decision or ("balanced" if model == "neighborly" else "probable")
    check_choice("decision", decision, _DECISIONS)
    estimator = _estimator(
        model,
        regression,
        seed,
        networks=networks,
        radius=radius,
        max_attributes=max_attributes,
        hidden=hidden,
        solver=solver,
    )
    overrides, name = options_for(Overrides, options), _NAMES[model]
    learner = Learner(estimator, overrides, reading.transpose, select, decision, seed)

    columns = [column for column in (target, groups) if isinstance(column, str)]
    table = load_table(
        data, reading, annotations=[*columns, *overrides.annotations], supervised=True
    )
    with naming(file_name(data)):
        if regression:
            table = with_target(table, target, as_list(reading.missing))
        else:
            check_classes(table)
        examples = Examples.of(table, groups, regression)
        splits = _splits(examples, protocol, folds, seed)
        validation: dict[str, Any] = {"protocol": protocol, "folds": len(splits)}
        choice = learner.steps(examples, quiet=False)
        if count := learner.selected(examples):
            by = "correlation" if regression else "ANOVA"
            log.info(f"Selecting the {count:,} best features by {by}, anew inside each fold")
        if not regression:
            positive = _positive(examples.y, positive)
            validation |= {"positive": positive, "decision": decision}
            log.info(f"Predicting {_DECISIONS[decision]} (`decision={decision}`)")

        validation["telltale_features"] = telltale = _telltale(examples)
        tested, comparison, importance = cross_validate(learner, name, examples, splits, telltale)
        scores = comparison.table(positive)
        _log_scores(scores, protocol, len(splits), positive)
        if len(tested[0].train) > (limit := baseline_rows(tested[0])):
            validation["baseline_rows"] = limit
            log.info(f"To save time, the baselines learnt from a sample of {limit:,} rows")
        validation["models"] = scores.to_dict("index")
        tables = {"cross_validation": scores, "importance": importance}

        pipeline = choice.pipeline(estimator).fit(examples.X, examples.y)
        if not regression:
            learner.calibrate(pipeline, [fold.trial for fold in tested if fold.trial], examples.y)
            tables["confusion"] = comparison.confusion(name)
        if isinstance(estimator, NeighborlySOM):
            tables |= _rule_tables(pipeline, examples, tested, scores["failed"][SHORT_RULES])
        rows = apply_steps(pipeline, table)
        details = {"choices": choice.reasons, "cross_validation": validation}
        findings = sum_up(pipeline, table, rows, assign(estimator, rows), **details)

    held_out = _held_out(comparison, name).set_axis(examples.positions).reindex(range(len(table)))
    assignments = findings.assignments.assign(
        **rules.cite_rules(pipeline, table),
        **{"target" if regression else "label": np.asarray(table.labels)},
        **{str(column): values.array for column, values in held_out.items()},
    )
    quality = scores.iloc[0].drop("failed", errors="ignore").rename({"correct": "accuracy"})
    return replace(
        findings,
        assignments=assignments,
        quality={str(k): v for k, v in quality.items() if not str(k).endswith("_sd")},
        tables=tables,
    )


def _estimator(model: str, regression: bool, seed: int, **settings: Any) -> BaseEstimator:
    check_choice("model", model, _CLASSIFIERS)
    if regression and model not in _REGRESSORS:
        raise ValueError(f"`model={model}` predicts classes only; for `target`, use mlmvn or map")
    estimator = (_REGRESSORS[model] if regression else _CLASSIFIERS[model])()
    if "random_state" in estimator.get_params():  # the map draws nothing
        estimator.set_params(random_state=seed)
    for option, value in settings.items():
        if value is not None:
            if (parameter := _PARAMETERS.get(option, option)) not in estimator.get_params():
                raise ValueError(f"`{option}` is not an option of `model={model}`")
            estimator.set_params(**{parameter: value})
    return estimator


def _splits(examples: Examples, protocol: str, folds: int | None, seed: int) -> Splits:
    if not examples.regression:
        splitter = evaluation.make_splitter(examples.y, protocol, folds, seed, examples.groups)
    elif protocol == "stratified":
        splitter = evaluation.GroupedFolds(
            count_folds(folds, 5, examples.groups.max() + 1), False, seed
        )
    else:
        raise ValueError(f"`protocol={protocol}` balances classes; for `target`, set `folds`")
    return list(splitter.split(examples.y, examples.y, examples.groups))


def _positive(y: np.ndarray, positive: Any) -> Any:
    if positive is None:
        return evaluation.positive_class(y)
    classes = {str(name): name for name in np.unique(y).tolist()}
    if str(positive) not in classes:
        raise ValueError(f"`positive={positive}` is none of the classes: {quoted(classes)}")
    return classes[str(positive)]


def _telltale(examples: Examples) -> list[str]:
    """Name the features from which the answer may have been derived."""
    names = telltale_features(used_features(examples.X), examples.y, examples.regression)
    if names:
        answer = "target" if examples.regression else "class"
        warnings.warn(
            f"the {answer} can be read from a single feature: {quoted(names)}. If that is where it "
            "came from, or new rows will lack it, set it aside with `ignore`",
            stacklevel=2,
        )
    return names


def _rule_tables(
    model: Pipeline, examples: Examples, folds: list[Fold], uncovered: float
) -> dict[str, pd.DataFrame]:
    rules.add_short_rules(model, examples)
    short = rules.short_rule_table(model, examples, [(fold.model, fold.test) for fold in folds])
    units = "" if rules.in_input_units(model) else ", stated in the values after preprocessing"
    log.info(
        f"Drew {count_of(len(short), 'short rule')} from the regions{units}; "
        f"in cross-validation they cover {1 - uncovered:.0%} of the rows"
    )
    return {"short_rules": short, "rules": rules.region_table(model[-1], examples.X)}


def _held_out(comparison: Comparison, name: str) -> pd.DataFrame:
    """Return the columns of assignments.tsv that come from the cross-validation."""
    columns = {
        "fold": comparison.folds.astype("Int32"),
        "cross_validated": comparison.predictions[name],
    }
    shares = comparison.probabilities.get(name, pd.DataFrame())
    return pd.DataFrame(columns | {f"cross_validated_{k}": v for k, v in shares.items()})


def _log_scores(table: pd.DataFrame, protocol: str, folds: int, positive: Any) -> None:
    heading = f"Cross-validation ({folds:,} folds)"
    if "correct" in table:
        about = "averaged over the classes" if positive is None else f"for class {positive}"
        heading = f"Cross-validation ({protocol}, {folds:,} folds), {about}"
    log.info(f"{heading}; in brackets, the standard deviation over folds")
    shown = with_spread(table).filter(list(_PRINTED)).rename(columns=_PRINTED).rename_axis(None)
    log.info(shown.to_string(float_format="{:.3f}".format))
