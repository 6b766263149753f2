"""Cross-validate several models on the same folds."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone, is_regressor
from sklearn.model_selection import BaseCrossValidator, check_cv
from sklearn.pipeline import Pipeline

from somics.assignment import Assignment, ClassAssignment, ValueAssignment, assign
from somics.data.blocks import Blocks, Values
from somics.data.gate import TableLike, plain, validate
from somics.data.labels import validate_labels
from somics.data.table import Table
from somics.evaluation.positive import positive_class
from somics.evaluation.splitters import GroupedFolds, make_splitter
from somics.evaluation.table import prediction_table, probability_table, regression_table

#: The positions of a fold's test rows, and what each model said of them.
Tested: TypeAlias = tuple[np.ndarray, Mapping[str, Assignment]]


@dataclass(frozen=True)
class Comparison:
    """What models predicted for rows that they had not seen.

    Attributes
    ----------
    predictions : DataFrame
        A column per model, and a row for each time that a row was tested; the index is its position
        in X. A model that can abstain has a second column, "NAME, abstaining".
    labels, folds : Series
        The known classes or numbers of those rows, and the fold that tested each, from 0.
    probabilities : dict of DataFrames
        For each model that gives them, a column per class, for the same rows.
    regression : bool
    """

    predictions: pd.DataFrame
    labels: "pd.Series[Any]"
    folds: "pd.Series[int]"
    probabilities: Mapping[str, pd.DataFrame]
    regression: bool

    @classmethod
    def of(cls, tested: Sequence[Tested], y: np.ndarray) -> Self:
        """Join the folds' answers. `y` has the known class or number of every row."""
        answers, shares = defaultdict(list), defaultdict(list)
        kinds = {type(found) for _, assignments in tested for found in assignments.values()}
        if kinds not in ({ClassAssignment}, {ValueAssignment}):
            raise ValueError("`models` must be classifiers, or else all regressors")
        classes = np.unique(y)
        for _, assignments in tested:
            for name, found in assignments.items():
                answers[name].append(found.columns()["prediction"])
                if isinstance(found, ClassAssignment) and found.abstained is not None:
                    answers[f"{name}, abstaining"].append(found.firm_predictions)
                if isinstance(found, ClassAssignment) and found.probabilities is not None:
                    shares[name].append(probabilities_of(found, classes))
        rows = np.concatenate([test for test, _ in tested])
        order = rows.argsort(kind="stable")
        index = pd.Index(rows[order])
        folds = np.repeat(np.arange(len(tested)), [len(test) for test, _ in tested])
        return cls(
            pd.DataFrame({name: np.concatenate(p)[order] for name, p in answers.items()}, index),
            pd.Series(y[index], index),
            pd.Series(folds[order], index),
            {name: pd.DataFrame(np.vstack(p)[order], index, classes) for name, p in shares.items()},
            kinds == {ValueAssignment},
        )

    def table(self, positive: Any = None) -> pd.DataFrame:
        """Return a line of figures for each model, over all its predictions.

        Classifiers get those of `prediction_table` and of `probability_table`, and regressors
        those of `regression_table`. Each figure of the last two is followed by NAME_sd, its
        standard deviation over the folds.
        """
        if positive is None and not self.regression:
            positive = positive_class(self.labels)
        lines = [self._line(name, positive) for name in self.predictions.columns]
        return pd.DataFrame(lines, self.predictions.columns.rename("model"))

    def _line(self, name: str, positive: Any) -> dict[str, float]:
        known, predicted = self.labels.to_numpy(), self.predictions[name].to_numpy()
        line = {} if self.regression else prediction_table(known, predicted, positive)
        if not self.regression and name not in self.probabilities:
            return line

        def score(rows: np.ndarray) -> dict[str, float]:
            if self.regression:
                return regression_table(known[rows], predicted[rows])
            return probability_table(known[rows], self.probabilities[name].iloc[rows], positive)

        folds = self.folds.to_numpy()
        spread = pd.DataFrame([score(folds == fold) for fold in np.unique(folds)]).std()
        for figure, value in score(folds >= 0).items():
            line |= {figure: value, f"{figure}_sd": spread[figure]}
        return line

    def confusion(self, model: str) -> pd.DataFrame:
        """Count the known classes (down) against a model's answers (across)."""
        counts = pd.crosstab(self.labels.to_numpy(), self.predictions[model].to_numpy())
        classes = np.unique(self.labels)
        counts = counts.reindex(index=classes, columns=classes, fill_value=0)
        return counts.rename_axis(index="label", columns=None)


def probabilities_of(found: ClassAssignment, classes: np.ndarray) -> np.ndarray:
    """Return a column for each of `classes`, with 0 for any that the model never met."""
    given = pd.DataFrame(found.probabilities, columns=found.classes)
    return given.reindex(columns=classes, fill_value=0.0).to_numpy()


def compare(
    models: Mapping[str, BaseEstimator],
    X: TableLike,
    y: ArrayLike,
    *,
    steps: Sequence[tuple[str, BaseEstimator]] = (),
    cv: BaseCrossValidator | int | Iterable[tuple[ArrayLike, ArrayLike]] | None = None,
    groups: ArrayLike | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Comparison:
    """Cross-validate classifiers or regressors side by side. Nothing fitted sees a test row.

    Parameters
    ----------
    models : dict from name to estimator
        They are copied, not fitted.
    X : table of shape (rows, features)
        The raw table: leave all scaling and selection to `steps`.
    y : array of shape (rows,)
        A Series is joined to the rows by its index, as is one of `groups`.
    steps : list of (name, transformer), optional
        Fitted anew on each fold's training rows, once for all the models.
    cv : splitter or int, optional
        By default five shuffled folds of whole groups, stratified if `y` holds classes.
    groups : array of shape (rows,), optional
        Related rows, such as one patient's, which `cv` is to keep in one fold.
    progress : callable, optional
        Called with the folds that are done and their total.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from somics import NeighborlySOM
    >>> from somics.evaluation import AnovaSelector, tree_and_som
    >>> models = {"Neighborly SOM": NeighborlySOM(), **tree_and_som()}
    >>> steps = [("select", AnovaSelector(5))]
    >>> table = compare(models, *load_wine(return_X_y=True), steps=steps).table()
    """
    # A DataFrame stays as it is, since the steps may turn its text into numbers.
    table = X if isinstance(X, pd.DataFrame | Table) else validate(None, X)
    labels = validate_labels(X, y, table.shape[0])
    if groups is not None:
        groups = validate_labels(X, groups, len(labels), "groups")
    regression = all(map(is_regressor, models.values()))
    if cv is None or (groups is not None and isinstance(cv, int)):
        cv = (
            GroupedFolds(cv or 5, False)
            if regression
            else make_splitter(labels, folds=cv, groups=groups)
        )
    splitter = check_cv(cv, labels, classifier=not regression)
    splittable = table if isinstance(table, pd.DataFrame | np.ndarray) else np.arange(len(labels))
    folds = splitter.get_n_splits(splittable, labels, groups)

    tested = []
    for fold in splitter.split(splittable, labels, groups):
        train, test = (np.sort(np.arange(len(labels))[rows]) for rows in fold)
        seen, unseen = _take(table, train), _take(table, test)
        if steps:
            preparation = clone(Pipeline(list(steps)))
            seen = preparation.fit_transform(seen, labels[train])
            unseen = preparation.transform(unseen)
        seen, unseen = plain(seen), plain(unseen)
        fitted = ((name, clone(model).fit(seen, labels[train])) for name, model in models.items())
        tested.append((test, {name: assign(model, unseen) for name, model in fitted}))
        if progress:
            progress(len(tested), folds)
    return Comparison.of(tested, labels)


def _take(table: pd.DataFrame | Table | Values, rows: np.ndarray) -> TableLike:
    return table.take(rows) if isinstance(table, pd.DataFrame | Table | Blocks) else table[rows]
