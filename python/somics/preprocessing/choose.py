"""Choose the preprocessing for a table, and say why."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from somics._options import check_choice
from somics.preprocessing.cytometry import usual_cofactor
from somics.preprocessing.diagnose import BRIGHT, MANY, Diagnosis, diagnose, quantiles
from somics.steps import (
    Arcsinh,
    CenterFeatures,
    LibrarySize,
    Log2,
    MostVariable,
    StandardizeFeatures,
    StandardizeRows,
)

_ASKED = "as asked"
_FORMATS = {"counts": "read counts", "fcs": "cytometry channels", "kmers": "k-mer frequencies"}
_SCALERS = {
    "features": ("zscore_features", StandardizeFeatures, "z-score each feature"),
    "rows": ("zscore_rows", StandardizeRows, "z-score each row"),
    "center": ("center", CenterFeatures, "centre each feature"),
}


@dataclass
class Preprocessing:
    """The steps that `choose_preprocessing` chose.

    Attributes
    ----------
    steps : list of (name, transformer)
        The first steps of a Pipeline. They return DataFrames, so names reach the estimator.
    reasons : list of str
        What each step does and why or, if there is no step, why not.
    metric : str
        The metric that suits the result.
    """

    steps: list[tuple[str, Any]] = field(default_factory=list)
    reasons: list[str] = field(default_factory=list)
    metric: str = "euclidean"

    def fit_transform(self, X: Any) -> Any:
        """Fit the steps in place, and return `X` after them."""
        for _, step in self.steps:
            X = step.fit_transform(X)
        return X

    def pipeline(self, estimator: Any) -> Pipeline:
        """Return the steps, fitted or not, followed by `estimator`."""
        return Pipeline([*self.steps, ("model", estimator)])

    def _add(self, name: str, step: Any, what: str, why: str) -> None:
        self.steps.append((name, step.set_output(transform="pandas")))
        self.reasons.append(f"{what} ({why})")


def final_step(model: Any) -> Any:
    """Return the estimator that ends `model`, a Pipeline or not."""
    return final_step(model[-1]) if isinstance(model, Pipeline) else model


def preprocess(model: Any, X: Any) -> tuple[Any, Any]:
    """Return `final_step(model)`, and `X` as that step receives it."""
    if not isinstance(model, Pipeline):
        return model, X
    for _, step in model.steps[:-1]:
        X = X if step in (None, "passthrough") else step.transform(X)
    return preprocess(model[-1], X)


def choose_preprocessing(
    X: pd.DataFrame | np.ndarray,
    *,
    kind: str = "values",
    samples: str | None = None,
    purpose: str = "map",
    transform: str = "auto",
    cofactor: float | None = None,
    top: int | None = None,
    scale: str = "auto",
) -> Preprocessing:
    """Choose the steps that a table needs before distances between its rows mean something.

    Parameters
    ----------
    X : DataFrame or array of shape (objects, features)
    kind : {"values", "counts", "fcs", "kmers"}
        As in `Table.kind`. Only "values" are examined; whole numbers are never taken for counts.
    samples : {"rows", "columns", None}
        The axis of `X` that holds the samples. Counts need it.
    purpose : {"map", "cluster", "train"}
        For "cluster", samples of an expression table get the correlation metric and, if they are
        raw intensities, a logarithm that damps the dim genes. For "train" nothing is z-scored,
        since the classifiers scale for themselves.
    transform : {"auto", "none", "log", "arcsinh"}
    cofactor : float, optional
        That of arcsinh, which it implies.
    top : int, optional
        Keep only this many features, the most variable after the transform.
    scale : {"auto", "none", "features", "rows", "center"}

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from somics import BatchSOM
    >>> X = load_wine(as_frame=True).data
    >>> model = choose_preprocessing(X).pipeline(BatchSOM()).fit(X)
    >>> list(model.named_steps)
    ['zscore_features', 'model']
    """
    check_choice("kind", kind, ("values", *_FORMATS))
    check_choice("samples", samples, ("rows", "columns", None))
    check_choice("purpose", purpose, ("map", "cluster", "train"))
    check_choice("transform", transform, ("auto", "none", "log", "arcsinh"))
    check_choice("scale", scale, ("auto", "none", *_SCALERS))
    if cofactor is not None and transform not in ("auto", "arcsinh"):
        raise ValueError(f"cofactor belongs to arcsinh, but transform is {transform!r}")
    X = pd.DataFrame(X)
    values = X.to_numpy(np.float64)
    if np.isnan(values).all() or np.isinf(values).any():
        raise ValueError("X must hold some numbers, and no infinity")
    found = diagnose(values) if kind == "values" else Diagnosis("one scale", _FORMATS[kind])

    compares_samples = purpose == "cluster" and _are_expression_samples(X, kind, samples, found)
    choice = Preprocessing()
    if kind == "counts":
        _check_counts(values, samples)
        what = f"scale each {str(samples)[:-1]} to the median library size"
        choice._add("library_size", LibrarySize(str(samples)), what, found.evidence)

    why = found.evidence if transform == "auto" and cofactor is None else _ASKED
    if transform == "arcsinh" or (transform == "auto" and (kind == "fcs" or cofactor is not None)):
        cofactor = usual_cofactor(X) if cofactor is None else cofactor
        choice._add("arcsinh", Arcsinh(cofactor), f"arcsinh(x / {cofactor:g})", why)
    elif kind == "counts" and transform != "none":
        choice._add("log2", Log2(floor=0.0, offset=1.0), "log2(x + 1)", why)
    elif transform == "auto" and found.values == "intensities" and compares_samples:
        # A plain logarithm magnifies the background noise of the dim genes, which are most genes.
        offset = float(quantiles(values[values > 0], [0.9])[0])
        choice._add("log2", Log2(0.0, offset), f"log2(x + {offset:g}), the 90th percentile", why)
    elif transform == "log" or (transform == "auto" and found.values == "intensities"):
        floor = 1.0 if found.values == "intensities" else _floor(values)
        choice._add("log2", Log2(floor), f"log2 after a floor at {floor:g}", why)
    transformed = bool(choice.steps)

    if top is not None:
        choice._add("most_variable", MostVariable(top), f"keep the {top:,} most variable", _ASKED)

    why = _ASKED
    if scale == "auto" and purpose != "train":
        if found.values.startswith("mixed") and not transformed:
            scale, why = found.values.removeprefix("mixed "), found.evidence
        elif compares_samples:
            choice.metric = "correlation"
    if scale in _SCALERS:
        name, scaler, what = _SCALERS[scale]
        choice._add(name, scaler(), what, why)

    if not choice.steps:
        why = "the classifier scales for itself" if purpose == "train" else found.evidence
        choice.reasons.append(f"none ({_ASKED if 'none' in (transform, scale) else why})")
    if choice.metric == "correlation":
        choice.reasons.append("compare by correlation (samples of an expression table)")
    return choice


def _check_counts(values: np.ndarray, samples: str | None) -> None:
    if samples is None:
        raise ValueError(
            "counts are scaled per sample, so say where the samples are: --samples rows or "
            "--samples columns"
        )
    if (smallest := np.nanmin(values)) < 0:
        raise ValueError(f"counts cannot be negative, and the table holds {smallest:g}")


def _floor(values: np.ndarray) -> float:
    """Return 1 for large values. Ratios and shares lie below 1, so they get their own minimum."""
    positive = values[values > 0]
    small = positive.size and quantiles(positive, [0.5])[0] < BRIGHT
    return min(1.0, float(positive.min())) if small else 1.0


def _are_expression_samples(
    X: pd.DataFrame, kind: str, samples: str | None, found: Diagnosis
) -> bool:
    rows, features = X.shape
    expression = kind in ("values", "counts") and found.values in ("intensities", "one scale")
    return expression and features >= MANY and (samples == "rows" if samples else features > rows)
