"""Cross-validate several classifiers on the same folds."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone
from sklearn.model_selection import BaseCrossValidator, check_cv
from sklearn.pipeline import Pipeline

from somics.assignment import ClassAssignment, assign
from somics.data.blocks import Blocks, Values
from somics.data.gate import TableLike, plain, validate
from somics.data.labels import validate_labels
from somics.data.table import Table
from somics.evaluation.splitters import make_splitter
from somics.evaluation.table import prediction_table


@dataclass(frozen=True)
class Comparison:
    """What models predicted for rows that they had not seen.

    Attributes
    ----------
    predictions : DataFrame
        A column per model, and a row for each time that a row was tested; the index is its position
        in X. A model that can abstain has a second column, "NAME, abstaining".
    labels : Series
        The known classes of those rows.
    """

    predictions: pd.DataFrame
    labels: "pd.Series[Any]"

    def table(self, positive: Any = None) -> pd.DataFrame:
        """Return `prediction_table` for each model, over all its predictions."""
        rows = [prediction_table(self.labels, p, positive) for _, p in self.predictions.items()]
        return pd.DataFrame(rows, self.predictions.columns.rename("model"))

    def confusion(self, model: str) -> pd.DataFrame:
        """Count the known classes (down) against a model's answers (across)."""
        counts = pd.crosstab(self.labels.to_numpy(), self.predictions[model].to_numpy())
        classes = np.unique(self.labels)
        counts = counts.reindex(index=classes, columns=classes, fill_value=0)
        return counts.rename_axis(index="label", columns=None)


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
    """Cross-validate classifiers side by side. Nothing that is fitted sees a test row.

    Parameters
    ----------
    models : dict from name to classifier
        They are copied, not fitted.
    X : table of shape (rows, features)
        The raw table: leave all scaling and selection to `steps`.
    y : array of shape (rows,)
        A Series is joined to the rows by its index, as is one of `groups`.
    steps : list of (name, transformer)
        Fitted anew on each fold's training rows, once for all the models.
    cv : splitter or int, optional
        By default five shuffled, stratified folds.
    groups : array of shape (rows,), optional
        For a `cv` that keeps related rows, such as one patient's, in one fold.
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
    if groups is not None and cv is None:
        raise ValueError("groups need a cv that keeps them together, such as StratifiedGroupKFold")
    splitter = make_splitter(labels) if cv is None else check_cv(cv, labels, classifier=True)
    splittable = table if isinstance(table, pd.DataFrame | np.ndarray) else np.arange(len(labels))
    folds = splitter.get_n_splits(splittable, labels, groups)

    tested, answers = [], defaultdict(list)
    for fold in splitter.split(splittable, labels, groups):
        train, test = (np.sort(np.arange(len(labels))[rows]) for rows in fold)
        seen, unseen = _take(table, train), _take(table, test)
        if steps:
            preparation = clone(Pipeline(list(steps)))
            seen = preparation.fit_transform(seen, labels[train])
            unseen = preparation.transform(unseen)
        seen, unseen = plain(seen), plain(unseen)
        for name, model in models.items():
            found = assign(clone(model).fit(seen, labels[train]), unseen)
            if not isinstance(found, ClassAssignment):
                raise ValueError(f"`models` must be classifiers, and {name!r} is not one")
            answers[name].append(found.predictions)
            if found.abstained is not None:
                answers[f"{name}, abstaining"].append(found.firm_predictions)
        tested.append(test)
        if progress:
            progress(len(tested), folds)

    rows = np.concatenate(tested)
    predictions = pd.DataFrame({name: np.concatenate(p) for name, p in answers.items()}, rows)
    return Comparison(predictions.sort_index(), pd.Series(labels).iloc[np.sort(rows)])


def _take(table: pd.DataFrame | Table | Values, rows: np.ndarray) -> TableLike:
    return table.take(rows) if isinstance(table, pd.DataFrame | Table | Blocks) else table[rows]
