"""The work of `somics train`, once its input is read."""

from pathlib import Path
from typing import Any

import click
import numpy as np
import pandas as pd

from somics import evaluation
from somics.cli import assign, results
from somics.cli.inputs import Input
from somics.cli.progress import progress_bar
from somics.io.annotations import some
from somics.neighborly import NeighborlySOM
from somics.preprocessing import Preprocessing, preprocess


def run(
    data: Input,
    choice: Preprocessing,
    estimator: Any,
    output: Path,
    select: int | None,
    protocol: str,
    folds: int | None,
    positive: str | None,
) -> None:
    """Cross-validate, fit on all labelled rows, and write the result."""
    if data.labels is None:
        raise ValueError("training needs the known classes: name them with --labels")
    known = np.flatnonzero(data.labels.notna())
    X, y = data.X.iloc[known], data.labels.iloc[known].to_numpy(object)
    if unknown := len(data.X) - len(known):
        click.echo(f"Objects without a label are predicted, but not learnt from: {unknown:,}")
    splitter = evaluation.make_splitter(y, protocol, folds, estimator.random_state)
    if positive is None:
        positive = evaluation.positive_class(y)
    elif positive not in y:
        raise ValueError(f"--positive {positive} is none of the classes: {some(np.unique(y))}")

    if select is None:
        select = evaluation.default_selection(*X.shape)
    if select:
        selector = evaluation.AnovaSelector(select).set_output(transform="pandas")
        choice.steps.append(("select", selector))
        click.echo(f"Selecting the {select:,} best features by ANOVA, anew inside each fold")

    models = _with_baselines(estimator, min(len(train) for train, _ in splitter.split(X, y)))
    with progress_bar("Cross-validating", "fold") as progress:
        comparison = evaluation.compare(
            models, X, y, steps=choice.steps, cv=splitter, progress=progress
        )
    name, table = next(iter(models)), comparison.table(positive)
    validation = {"protocol": protocol, "folds": splitter.get_n_splits(X), "positive": positive}
    _print_table(table, **validation)
    figures = table.iloc[0].drop("failed").rename({"correct": "accuracy"})

    model = choice.pipeline(estimator).fit(X, y)
    files = {}
    if isinstance(estimator, NeighborlySOM):
        files["rules.tsv"] = _rule_table(estimator.restate_rules(X).rules(), X.index)
    assignments, _ = assign.to_classes(*preprocess(model, data.X), None)
    held_out = comparison.predictions[name].set_axis(known).reindex(range(len(data.X)))
    assignments |= {"label": data.labels.to_numpy(), "cross_validated": held_out.to_numpy()}
    results.write_result(
        output,
        data,
        model,
        assignments,
        {str(key): figure for key, figure in figures.items()},
        tables={"cross_validation": table, "confusion": comparison.confusion(name)},
        files=files,
        details={"cross_validation": validation | {"models": table.to_dict("index")}},
    )


def _with_baselines(estimator: Any, training_rows: int) -> dict[str, Any]:
    if isinstance(estimator, NeighborlySOM):
        baselines = evaluation.tree_and_som(estimator.random_state, estimator.n_jobs)
        return {"Neighborly SOM": estimator, **baselines}
    return {"MLMVN": estimator, **evaluation.nearest_neighbors(min(5, training_rows))}


def _print_table(table: pd.DataFrame, protocol: str, folds: int, positive: str | None) -> None:
    about = "averaged over the classes" if positive is None else f"for class {positive}"
    click.echo(f"Cross-validation ({protocol}, {folds:,} folds), in percent; errors are {about}")
    short = {"false_negative": "false neg", "false_positive": "false pos"}
    shown = table.rename(columns=short | {"balanced_accuracy": "balanced"}).rename_axis(None)
    click.echo((100 * shown).to_string(float_format="{:.1f}".format))


def _rule_table(rules: pd.DataFrame, ids: "pd.Index[str]") -> pd.DataFrame:
    names = ids.tolist()
    members = [", ".join(names[row] for row in rows) for rows in rules["members"]]
    return rules[["network", "class", "size", "dilution", "rule"]].assign(members=members)
