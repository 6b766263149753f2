"""Cross-validate all that a `Learner` does, beside the baselines."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline

from somics import evaluation
from somics._options import thread_count
from somics.assignment import Assignment, ClassAssignment, assign
from somics.evaluation.baselines import FOREST
from somics.evaluation.importance import permutation_losses
from somics.mlmvn import MLMVNClassifier
from somics.neighborly import NeighborlySOM
from somics.steps.pipeline import apply_steps
from somics.supervised import choose_classes
from somics.workflows.examples import Examples
from somics.workflows.learning import Learner, Trial, try_out
from somics.workflows.rules import add_short_rules

# The baselines learn from about so many values, in no fewer and no more rows than these.
_BASELINE_VALUES, _BASELINE_ROWS = 600_000, (2000, 6000)
# Importance is measured for so many features in each fold, on so many draws in all folds together.
_IMPORTANT_FEATURES, _IMPORTANCE_DRAWS = 40, 1500


@dataclass(frozen=True)
class Fold:
    """A model that was fitted without the rows at `test`, and what it said of them."""

    model: Pipeline
    test: np.ndarray
    answers: Assignment
    #: The same before the calibration. The final model is calibrated by these.
    trial: Trial | None
    #: The rows that the model learnt from.
    train: np.ndarray


def run_fold(learner: Learner, examples: Examples, train: np.ndarray, test: np.ndarray) -> Fold:
    """Fit and calibrate a model with no look at the rows at `test`, and then apply it to them."""
    if not examples.regression and len(np.unique(examples.y[train])) < 2:
        raise ValueError(
            "a fold leaves only one class to learn from; each class needs rows in several `groups`"
        )
    model, seen, trials = learner.fit_with_trials(examples.take(train))
    unseen, trial = examples.take(test), None
    if not examples.regression:
        trial = try_out(model, unseen), unseen.y
        learner.calibrate(model, trials, np.delete(examples.y, test))
    if isinstance(learner.estimator, NeighborlySOM):
        add_short_rules(model, seen)
    learnt = examples.positions.searchsorted(seen.positions)
    return Fold(model, test, assign(model, unseen.X), trial, learnt)


def baseline_rows(fold: Fold) -> int:
    """Return the most rows that the baselines learn from."""
    return int(np.clip(_BASELINE_VALUES // fold.model[-1].n_features_in_, *_BASELINE_ROWS))


def examine_fold(
    learner: Learner, examples: Examples, fold: Fold, folds: int
) -> tuple[dict[str, Assignment], "pd.Series[float]"]:
    """Return the baselines' answers for the test rows, and the features' importance there."""
    random = np.random.default_rng(learner.seed)
    seen, unseen = examples.take(_sample(examples, fold, random)), examples.take(fold.test)
    prepared = apply_steps(fold.model, seen.X)
    X, new = prepared.array(), apply_steps(fold.model, unseen.X).array()

    baselines = _baselines(learner, examples.regression, len(seen))
    forest = baselines[FOREST][-1].set_params(n_jobs=thread_count(None))
    for baseline in baselines.values():
        baseline.fit(X, seen.y)
    forest.set_params(n_jobs=None)  # on several threads, the votes would add up in any order
    answers = {name: assign(baseline, new) for name, baseline in baselines.items()}
    for name in evaluation.forest_and_linear(examples.regression):
        # They choose a class by the same rule as our model, or its figures would mislead.
        if isinstance(found := answers[name], ClassAssignment) and found.probabilities is not None:
            weights = learner.weigh(seen.y, found.classes)[1]
            answers[name] = replace(found, choices=choose_classes(found.probabilities, weights))

    rows = np.resize(random.permutation(len(new)), -(-_IMPORTANCE_DRAWS // folds))
    donors = X[random.integers(len(X), size=len(rows))]
    tried = np.argsort(-forest.feature_importances_, kind="stable")
    tried, known = tried[:_IMPORTANT_FEATURES], unseen.y[rows]
    template = replace(prepared, row_info=pd.DataFrame(index=range(len(rows))), labels=None)

    def loss(values: np.ndarray) -> float:
        found = assign(fold.model[-1], replace(template, values=values))
        if isinstance(found, ClassAssignment):
            errors = found.probabilities - (known[:, None] == found.classes)
            return float(np.nansum(errors**2) / len(rows) / (2 if len(found.classes) == 2 else 1))
        return float(
            np.nansum((found.columns()["prediction"] - known) ** 2) / len(rows) / examples.y.var()
        )

    rises = permutation_losses(loss, new[rows], donors, tried)
    return answers, pd.Series(rises, prepared.column_info.index[tried])


def importance_table(by_fold: Sequence["pd.Series[float]"]) -> pd.DataFrame:
    """Average the folds' importances. A feature counts as 0 in a fold that did not try it."""
    folds = pd.DataFrame([rises.groupby(level=0).max() for rises in by_fold]).fillna(0)
    table = pd.DataFrame({"importance": folds.mean(), "importance_sd": folds.std()})
    return table.sort_values("importance", ascending=False, kind="stable").rename_axis("feature")


def _sample(examples: Examples, fold: Fold, random: np.random.Generator) -> np.ndarray:
    """Return the baselines' training rows: all, or a random sample that lacks no class."""
    drawn = random.permutation(fold.train)
    firsts = (
        [] if examples.regression else np.unique(examples.y[drawn], return_index=True)[1].tolist()
    )
    return np.union1d(drawn[: baseline_rows(fold)], drawn[firsts])


def _baselines(learner: Learner, regression: bool, rows: int) -> dict[str, BaseEstimator]:
    models = evaluation.forest_and_linear(regression, random_state=learner.seed)
    if isinstance(learner.estimator, NeighborlySOM):
        return models | evaluation.tree_and_som(learner.seed)
    if isinstance(learner.estimator, MLMVNClassifier):
        return models | evaluation.nearest_neighbors(min(5, rows))
    return models
