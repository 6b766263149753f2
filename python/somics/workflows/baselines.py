"""Fit the baselines of `train`, and ask them about a fold's test rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.base import is_classifier
from sklearn.pipeline import Pipeline

from somics import evaluation
from somics._options import thread_count
from somics.assignment import Assignment, ClassAssignment, assign
from somics.data.blocks import BLOCK_VALUES, row_spans
from somics.evaluation.baselines import FOREST, LOGISTIC, neighbor_votes
from somics.mlmvn import MLMVNClassifier
from somics.neighborly import NeighborlySOM
from somics.steps.pipeline import apply_steps, steps_of
from somics.supervised import choose_classes
from somics.workflows.examples import Examples
from somics.workflows.learning import Fold, Learner

# The baselines learn from about so many values, in no fewer and no more rows than these.
_VALUES, _ROWS = 600_000, (2000, 6000)


def baseline_rows(fold: Fold) -> int:
    """Return the most rows that the baselines learn from."""
    return int(np.clip(_VALUES // fold.model[-1].n_features_in_, *_ROWS))


@dataclass(frozen=True)
class Baselines:
    """The fitted `models`, and the rows that they learnt from, after the steps of a `fold`."""

    learner: Learner
    fold: Fold
    #: The rows' positions among the examples, their values and their known answers.
    rows: np.ndarray
    X: np.ndarray
    y: np.ndarray
    models: dict[str, Pipeline]

    @classmethod
    def fit(
        cls, learner: Learner, examples: Examples, fold: Fold, later_tests: Sequence[np.ndarray]
    ) -> Self:
        """Learn from the fold's training rows, or a sample that avoids some `later_tests`."""
        rows = _sample(examples, fold, later_tests, learner.seed)
        X, y = apply_steps(fold.model, examples.take(rows).X).array(), examples.y[rows]
        models = evaluation.forest_and_linear(examples.regression, random_state=learner.seed)
        if isinstance(learner.estimator, NeighborlySOM):
            models |= evaluation.tree_and_som(learner.seed)
        forest = models[FOREST][-1].set_params(n_jobs=thread_count(None))
        for model in models.values():
            model.fit(X, y)
        forest.set_params(n_jobs=None)  # on several threads, the votes would add up in any order
        return cls(learner, fold, rows, X, y, models)

    def suit(self, fold: Fold) -> bool:
        """Say whether another fold may test these too, since its test rows never reached them."""
        prepared = steps_of(self.fold.model) or steps_of(fold.model)
        sampled = len(self.fold.train) > baseline_rows(self.fold)
        return sampled and not prepared and not np.isin(fold.test, self.rows).any()

    def answers(self, new: np.ndarray) -> dict[str, Assignment]:
        """Return what each baseline says of some rows, which have been through the steps."""
        answers: dict[str, Assignment] = {}
        spans = row_spans(len(new), new.shape[1], BLOCK_VALUES)  # their steps make several copies
        for name, model in self.models.items():
            if name in (FOREST, LOGISTIC) and is_classifier(model):
                # They choose a class by the same rule as our model, or its figures would mislead.
                shares = np.vstack([model.predict_proba(new[span]) for span in spans])
                frequencies = np.unique(self.y, return_counts=True)[1] / len(self.y)
                choices = choose_classes(shares, self.learner.weights(frequencies))
                answers[name] = ClassAssignment(model.classes_, choices, shares)
            else:
                answers[name] = assign(model, new)
        if isinstance(self.learner.estimator, MLMVNClassifier):
            answers |= neighbor_votes(self.X, self.y, new)
        return answers

    def ranking(self) -> np.ndarray:
        """Return the positions of the features, first those that the forest leans on most."""
        return np.argsort(-self.models[FOREST][-1].feature_importances_, kind="stable")


def _sample(
    examples: Examples, fold: Fold, later_tests: Sequence[np.ndarray], seed: int
) -> np.ndarray:
    """Return the fold's training rows, or a random sample of them that lacks no class.

    A sample avoids the next folds' test rows, so that one fit serves those folds too, for as long
    as it is no poorer for that: no class is lost, and a group is left for each row to be drawn.
    """

    def first_of_each_class(rows: np.ndarray) -> np.ndarray:
        if examples.regression:
            return rows[:0]
        return rows[np.unique(examples.y[rows], return_index=True)[1]]

    pool, limit = np.random.default_rng(seed).permutation(fold.train), baseline_rows(fold)
    classes = len(first_of_each_class(pool))
    for test in () if steps_of(fold.model) else later_tests:
        rest = pool[~np.isin(pool, test)]
        groups = len(np.unique(examples.groups[rest]))
        if groups < limit or len(first_of_each_class(rest)) < classes:
            break
        pool = rest
    return np.union1d(pool[:limit], first_of_each_class(pool))
