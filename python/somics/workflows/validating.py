"""Cross-validate all that a `Learner` does, beside the baselines."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from somics._text import listing
from somics.assignment import Assignment, ClassAssignment, assign
from somics.evaluation.comparison import Comparison
from somics.evaluation.importance import permutation_losses
from somics.neighborly import NeighborlySOM
from somics.steps.pipeline import apply_steps
from somics.workflows.baselines import Baselines
from somics.workflows.examples import Examples
from somics.workflows.learning import Fold, Learner, try_out
from somics.workflows.progress import progress_bar
from somics.workflows.rules import add_short_rules, answer_by_rules

SHORT_RULES = "Neighborly SOM, short rules"
# Importance is measured for so many features in each fold, on so many draws in all folds together.
_IMPORTANT_FEATURES, _IMPORTANCE_DRAWS = 40, 1500

#: The positions of each fold's training rows and test rows.
Splits = list[tuple[np.ndarray, np.ndarray]]


def cross_validate(
    learner: Learner, name: str, examples: Examples, splits: Splits, telltale: list[str]
) -> tuple[list[Fold], Comparison, pd.DataFrame]:
    """Test the model, the model without the `telltale` features, and the baselines.

    Return the model's folds, all answers, and the features' importance.
    """
    features = examples.table.chosen or examples.table.features
    others = [feature for feature in features if feature not in telltale]
    without = replace(examples, table=replace(examples.table, chosen=others))
    draws = -(-_IMPORTANCE_DRAWS // len(splits))
    folds, tested, rises, baselines = [], [], [], None
    with progress_bar("Cross-validating", "fold") as progress:
        for done, (train, test) in enumerate(splits, 1):
            fold = _run_fold(learner, examples, train, test)
            answers = {name: fold.answers}
            if isinstance(learner.estimator, NeighborlySOM):
                answers[SHORT_RULES] = answer_by_rules(fold.model, examples.take(test).X)[1]
            if telltale and others:
                found = _run_fold(learner, without, train, test).answers
                answers[f"{name} without {listing(telltale, 2)}"] = found
            with threadpool_limits(1, "blas"):  # it rounds differently on more threads
                if baselines is None or not baselines.suit(fold):
                    later_tests = [later for _, later in splits[done:]]
                    baselines = Baselines.fit(learner, examples, fold, later_tests)
                theirs, importance = _examine(examples, fold, baselines, draws)
            folds.append(fold)
            tested.append((test, answers | theirs))
            rises.append(importance)
            progress(done, len(splits))
    return folds, Comparison.of(tested, examples.y), _importance_table(rises)


def _run_fold(learner: Learner, examples: Examples, train: np.ndarray, test: np.ndarray) -> Fold:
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
    return Fold(model, learnt, test, assign(model, unseen.X), trial)


def _examine(
    examples: Examples, fold: Fold, baselines: Baselines, draws: int
) -> tuple[dict[str, Assignment], "pd.Series[float]"]:
    """Return the baselines' answers for the test rows, and the features' importance there."""
    unseen = apply_steps(fold.model, examples.take(fold.test).X)
    new, random = unseen.array(), np.random.default_rng(baselines.learner.seed)
    drawn = np.resize(random.permutation(len(new)), draws)
    donors = baselines.X[random.integers(len(baselines.X), size=draws)]
    tried, known = baselines.ranking()[:_IMPORTANT_FEATURES], examples.y[fold.test[drawn]]

    def losses(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Return each row's Brier score, or its squared error as a share of the variance."""
        nameless = pd.DataFrame(index=range(len(rows)))
        table = replace(unseen, values=values, row_info=nameless, labels=None)
        found = assign(fold.model[-1], table)
        if isinstance(found, ClassAssignment):
            errors = found.probabilities - (known[rows, None] == found.classes)
            unit = 2 if len(found.classes) == 2 else 1
        else:
            errors, unit = (found.columns()["prediction"] - known[rows])[:, None], examples.y.var()
        return np.asarray(np.nansum(errors**2, axis=1) / unit)

    rises = permutation_losses(losses, new[drawn], donors, tried)
    return baselines.answers(new), pd.Series(rises, unseen.column_info.index[tried])


def _importance_table(by_fold: Sequence["pd.Series[float]"]) -> pd.DataFrame:
    """Average the folds' importances. A feature counts as 0 in a fold that did not try it."""
    folds = pd.DataFrame([rises.groupby(level=0).max() for rises in by_fold]).fillna(0)
    table = pd.DataFrame({"importance": folds.mean(), "importance_sd": folds.std()})
    return table.sort_values("importance", ascending=False, kind="stable").rename_axis("feature")
