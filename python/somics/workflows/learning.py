"""All that `train` does to get a model from some rows, so that each fold can do the same."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import Pipeline

from somics import evaluation
from somics.assays import Overrides, Preprocessing
from somics.assignment import ClassAssignment, assign
from somics.evaluation.calibration import fit_calibration
from somics.evaluation.comparison import probabilities_of
from somics.mlmvn.base import BaseMLMVN
from somics.workflows.fitting import choose
from somics.workflows.study import Study

_INNER_FOLDS = 3
# From so many rows on, a tenth of them is enough to calibrate on, and the model can spare it.
_AMPLE_ROWS = 5000

#: What a classifier, not yet calibrated, said of some rows that it had not seen; and their classes.
Trial = tuple[ClassAssignment, np.ndarray]


@dataclass(frozen=True)
class Learner:
    """An estimator, and the user's word on what surrounds it."""

    estimator: BaseEstimator
    overrides: Overrides
    transposed: bool
    select: int | None
    decision: str
    seed: int

    def steps(self, study: Study, quiet: bool = True) -> Preprocessing:
        """Choose the preprocessing and the selection from these rows alone."""
        choice = choose(study.X, "train", self.overrides, self.transposed, quiet=quiet)
        if count := self.selected(study):
            kind = evaluation.CorrelationSelector if study.regression else evaluation.AnovaSelector
            choice.steps.append(("select", kind(count).set_output(transform="pandas")))
        return choice

    def selected(self, study: Study) -> int | None:
        """Return how many features to select, if not all."""
        if self.select is not None:
            return self.select
        # A network can add up many weak genes, where a distance between rows drowns in them.
        count = 1000 if isinstance(self.estimator, BaseMLMVN) else 200
        features = len(study.table.chosen or study.table.features)
        return evaluation.default_selection(len(study), features, count)

    def fit_with_trials(self, study: Study) -> tuple[Pipeline, Study, list[Trial]]:
        """Return a model, the rows that it learnt from, and trials on folds within `study`."""
        model = self.steps(study).pipeline(self.estimator)

        def fit(rows: Study) -> Pipeline:
            return clone(model).fit(rows.X, rows.y)

        groups, ample = len(np.unique(study.groups)), len(study) >= _AMPLE_ROWS
        if study.regression or groups < 2:
            return fit(study), study, []
        trials = []
        folds = evaluation.GroupedFolds(min(10 if ample else _INNER_FOLDS, groups), True, self.seed)
        for train, test in folds.split(study.y, study.y, study.groups):
            if (classes := len(np.unique(study.y[train]))) < 2:
                continue
            seen = study.take(train)
            fitted = fit(seen)
            trials.append((try_out(fitted, study.take(test)), study.y[test]))
            if ample and len(test) <= len(study) / 8 and classes == len(np.unique(study.y)):
                return fitted, seen, trials
        return fit(study), study, trials

    def calibrate(self, model: Pipeline, trials: Sequence[Trial], y: np.ndarray) -> None:
        """Store in the classifier what makes its probabilities true of rows such as `y`."""
        classes = pd.Index(model.classes_)
        shares = [probabilities_of(found, model.classes_) for found, _ in trials]
        codes = classes.get_indexer(pd.Index([name for _, known in trials for name in known]))
        held_out = np.vstack([np.empty((0, len(classes))), *shares])[codes >= 0]
        frequencies, weights = self.weigh(y, model.classes_)
        model[-1].calibration_ = fit_calibration(held_out, codes[codes >= 0], frequencies, weights)

    def weigh(self, y: np.ndarray, classes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return how common each class is in `y`, and its weight when a class is chosen."""
        frequencies = pd.Series(y).value_counts(normalize=True).reindex(classes).to_numpy()
        return frequencies, 1 / frequencies if self.decision == "balanced" else np.ones(
            len(classes)
        )


def try_out(model: Pipeline, study: Study) -> ClassAssignment:
    """Return what a classifier says of some rows."""
    found = assign(model, study.X)
    assert isinstance(found, ClassAssignment)
    return found
