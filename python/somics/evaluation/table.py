"""The figures by which the Neighborly SOM paper compares classifiers."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from somics.data.gate import count_rows
from somics.data.labels import categories, validate_labels
from somics.evaluation.positive import positive_class


def prediction_table(y: ArrayLike, predicted: ArrayLike, positive: Any = None) -> dict[str, float]:
    """Score predictions, of which a missing one has failed.

    Parameters
    ----------
    y, predicted : array of shape (rows,)
        Two Series are joined by index: the rows are those of `predicted`.
    positive : class, optional
        By default that of `positive_class`. With more classes and none named, each takes its turn
        against the rest, and the figures are averaged.

    Returns
    -------
    dict
        `correct`, `false_negative`, `false_positive` and `failed` are shares of all rows; for two
        classes they add up to 1. `sensitivity` and `specificity` count only the answered rows.
        `balanced_accuracy` is the mean over the classes of the share that is correct.
    """
    if np.ndim(predicted) != 1 or not count_rows(predicted):
        raise ValueError("predicted must have one class for every row")
    known = validate_labels(predicted, y, count_rows(predicted))
    answers = np.asarray(categories(predicted, len(known), None, "predicted"), dtype=object)
    classes = np.unique(known)
    if positive is None:
        positive = positive_class(classes)
    elif positive not in classes.tolist():
        raise ValueError(f"positive must be one of {classes.tolist()}; got {positive!r}")

    answered = ~pd.isna(answers)
    truth, given = known[answered], answers[answered]
    right = truth == given
    turns = []
    for target in classes if positive is None else [positive]:
        present, found = truth == target, given == target
        missed, mistaken = np.sum(present & ~found), np.sum(~present & found)
        rates = _share(found[present]), _share(~found[~present])
        turns.append([missed / len(known), mistaken / len(known), *rates])
    columns = ["false_negative", "false_positive", "sensitivity", "specificity"]
    recalls = [right[truth == name].sum() / np.sum(known == name) for name in classes]
    figures = {
        "correct": right.sum() / len(known),
        **dict(zip(columns, pd.DataFrame(turns).mean(), strict=True)),
        "failed": np.mean(~answered),
        "balanced_accuracy": np.mean(recalls),
    }
    return {name: float(figure) for name, figure in figures.items()}


def _share(flags: NDArray[np.bool_]) -> float:
    return float(flags.mean()) if len(flags) else np.nan
