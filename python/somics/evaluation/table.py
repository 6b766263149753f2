"""The figures by which models are compared."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.metrics import roc_curve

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

    Examples
    --------
    >>> prediction_table([0, 0, 1, 1], [0, 0, 1, 0])["sensitivity"]
    0.5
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


def probability_table(
    y: np.ndarray, probabilities: pd.DataFrame, positive: Any = None
) -> dict[str, float]:
    """Score probabilities, which have a column per class. Rows of NaN are left out.

    `roc_auc` and `average_precision` are of the `positive` class against the rest or, if there is
    none, the mean over the classes. `brier` is the squared error, summed over the classes and for
    two of them halved: 0 is perfect, and a coin has 0.25.

    Examples
    --------
    >>> probabilities = pd.DataFrame({"a": [0.9, 0.2], "b": [0.1, 0.8]})
    >>> probability_table(np.array(["a", "b"]), probabilities, positive="b")["roc_auc"]
    1.0
    """
    answered = probabilities.notna().all(axis=1).to_numpy()
    truth, given = y[answered, None] == probabilities.columns.to_numpy(), probabilities[answered]
    turns = [
        _auc_and_average_precision(present, scores.to_numpy())
        for present, (name, scores) in zip(truth.T, given.items(), strict=True)
        if positive in (None, name) and 0 < present.sum() < len(present)
    ]
    auc, precision = np.mean(turns, axis=0) if turns else (np.nan, np.nan)
    errors = ((given - truth) ** 2).sum(axis=1) / (2 if truth.shape[1] == 2 else 1)
    return {"roc_auc": float(auc), "average_precision": float(precision), "brier": errors.mean()}


def regression_table(y: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    """Return `r2`, `rmse` and `mae`, the mean absolute error, over the rows that got a number.

    Examples
    --------
    >>> regression_table(np.array([0.0, 4.0]), np.array([1.0, 3.0]))
    {'r2': 0.75, 'rmse': 1.0, 'mae': 1.0}
    """
    answered = ~np.isnan(predicted)
    known, errors = pd.Series(y[answered]), pd.Series(predicted[answered] - y[answered])
    square = (errors**2).mean()
    r2 = 1 - square / known.var(ddof=0) if known.nunique() > 1 else np.nan
    return {"r2": float(r2), "rmse": float(square**0.5), "mae": float(errors.abs().mean())}


def with_spread(table: pd.DataFrame) -> pd.DataFrame:
    """Write each figure that has a column NAME_sd as text, with that in brackets."""
    digits = "{:#.3g}" if "rmse" in table else "{:.3f}"  # an error is in the target's units

    def text(value: float, spread: float) -> str:
        figure = "" if np.isnan(value) else digits.format(value)
        return figure if np.isnan(spread) else f"{figure} ({digits.format(spread)})"

    names = [name for name in table.columns if f"{name}_sd" in table]
    texts = {name: list(map(text, table[name], table[f"{name}_sd"])) for name in names}
    return table.drop(columns=[f"{name}_sd" for name in names]).assign(**texts)


def _auc_and_average_precision(
    present: NDArray[np.bool_], scores: np.ndarray
) -> tuple[float, float]:
    """Take both from one curve, so that the rows are sorted once."""
    false, true, _ = roc_curve(present, scores, drop_intermediate=False)
    found, mistaken = true[1:] * present.sum(), false[1:] * (~present).sum()
    return float(np.trapezoid(true, false)), float(np.diff(true) @ (found / (found + mistaken)))


def _share(flags: NDArray[np.bool_]) -> float:
    return float(flags.mean()) if len(flags) else np.nan
