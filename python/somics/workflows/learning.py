"""All that `train` does to get a model from some rows, so that each fold can do the same."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import Pipeline

from somics import evaluation
from somics.assays import Overrides, Preprocessing
from somics.assignment import Assignment, ClassAssignment, assign
from somics.evaluation.calibration import fit_calibration
from somics.evaluation.comparison import probabilities_of
from somics.mlmvn.base import BaseMLMVN
from somics.workflows.examples import Examples
from somics.workflows.fitting import choose, output_for

_INNER_FOLDS = 3
# From so many rows on, a tenth of them is enough to calibrate on, and the model can spare it.
_AMPLE_ROWS = 5000

#: What a classifier, not yet calibrated, said of some rows that it had not seen; and their classes.
Trial = tuple[ClassAssignment, np.ndarray]


@dataclass(frozen=True)
class Fold:
    """A model that learnt from the examples at `train`, and what it said of those at `test`."""

    model: Pipeline
    train: np.ndarray
    test: np.ndarray
    answers: Assignment
    #: For a classifier, the same before the calibration. The final model is calibrated by these.
    trial: Trial | None


@dataclass(frozen=True)
class Learner:
    """An estimator, with the options for its preprocessing, selection and choice of a class."""

    estimator: BaseEstimator
    overrides: Overrides
    transposed: bool
    select: int | None
    decision: str
    seed: int

    def steps(self, examples: Examples, quiet: bool = True) -> Preprocessing:
        """Choose the preprocessing and the selection from these rows alone."""
        choice = choose(examples.X, "train", self.overrides, self.transposed, quiet=quiet)
        if count := self.selected(examples):
            kind = (
                evaluation.CorrelationSelector if examples.regression else evaluation.AnovaSelector
            )
            selector = kind(count).set_output(transform=output_for(examples.table))
            choice.steps.append(("select", selector))
        return choice

    def selected(self, examples: Examples) -> int | None:
        """Return how many features to select, if not all."""
        if self.select is not None:
            return self.select
        # A network can add up many weak genes, where a distance between rows drowns in them.
        count = 1000 if isinstance(self.estimator, BaseMLMVN) else 200
        features = len(examples.table.chosen or examples.table.features)
        return evaluation.default_selection(len(examples), features, count)

    def fit_with_trials(self, examples: Examples) -> tuple[Pipeline, Examples, list[Trial]]:
        """Return a model, the rows that it learnt from, and trials on folds within `examples`."""
        model = self.steps(examples).pipeline(self.estimator)

        def fit(rows: Examples) -> Pipeline:
            return clone(model).fit(rows.X, rows.y)

        groups, ample = len(np.unique(examples.groups)), len(examples) >= _AMPLE_ROWS
        if examples.regression or groups < 2:
            return fit(examples), examples, []
        trials = []
        folds = evaluation.GroupedFolds(min(10 if ample else _INNER_FOLDS, groups), True, self.seed)
        for train, test in folds.split(examples.y, examples.y, examples.groups):
            if (classes := len(np.unique(examples.y[train]))) < 2:
                continue
            seen = examples.take(train)
            fitted = fit(seen)
            trials.append((try_out(fitted, examples.take(test)), examples.y[test]))
            if ample and len(test) <= len(examples) / 8 and classes == len(np.unique(examples.y)):
                return fitted, seen, trials
        return fit(examples), examples, trials

    def calibrate(self, model: Pipeline, trials: Sequence[Trial], y: np.ndarray) -> None:
        """Store in the classifier what makes its probabilities true of rows such as `y`."""
        classes = pd.Index(model.classes_)
        shares = [probabilities_of(found, model.classes_) for found, _ in trials]
        codes = classes.get_indexer(pd.Index([name for _, known in trials for name in known]))
        held_out = np.vstack([np.empty((0, len(classes))), *shares])[codes >= 0]
        frequencies = pd.Series(y).value_counts(normalize=True).reindex(classes).to_numpy()
        model[-1].calibration_ = fit_calibration(
            held_out, codes[codes >= 0], frequencies, self.weights(frequencies)
        )

    def weights(self, frequencies: np.ndarray) -> np.ndarray:
        """Return the factor on each class's probability when a class is chosen."""
        return 1 / frequencies if self.decision == "balanced" else np.ones(len(frequencies))


def try_out(model: Pipeline, examples: Examples) -> ClassAssignment:
    """Return what a classifier says of some rows."""
    found = assign(model, examples.X)
    assert isinstance(found, ClassAssignment)
    return found
