"""Layers: groups of features, or tables of the same rows, that each have a set share in a map."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator

from somics._options import check_real
from somics.data import TableLike, as_table, row_names, validate_array

#: One table, or several of the same rows by the names of their layers.
Layered: TypeAlias = TableLike | Mapping[str, TableLike]
#: Each layer's features, as names, positions, a slice or a mask.
Layers: TypeAlias = Mapping[str, Any] | Sequence[Any] | None
LayerWeights: TypeAlias = Mapping[str, float] | Sequence[float] | None


def join_layers(X: Layered) -> tuple[TableLike, dict[str, np.ndarray]]:
    """Return several tables side by side, and the positions of each. One table stays as it is.

    Rows are joined by name if every table names them, and else by position. Where a table lacks a
    row, its values are missing. A feature is named "layer:feature".

    Examples
    --------
    >>> rna = pd.DataFrame({"ESR1": [1.0, 2.0]}, index=["a", "b"])
    >>> protein = pd.DataFrame({"ER": [3.0]}, index=["b"])
    >>> join_layers({"rna": rna, "protein": protein})[0]
       rna:ESR1  protein:ER
    a       1.0         NaN
    b       2.0         3.0
    """
    if not isinstance(X, Mapping) or sparse.issparse(X):  # SciPy's DOK format is a dict
        return X, {}  # type: ignore[return-value]
    if not X:
        raise ValueError("X holds no layer")
    frames = [_frame(name, table) for name, table in X.items()]
    named = [frame.index for frame in frames if not frame.index.equals(pd.RangeIndex(len(frame)))]
    if len(named) < len(frames):
        if len(lengths := {len(frame) for frame in frames}) > 1:
            raise ValueError(f"layers without row names need as many rows each; got {lengths}")
        if not all(names.equals(named[0]) for names in named):
            raise ValueError("some layers name their rows differently, and others not at all")
        frames = [frame.set_axis((named or [frame.index])[0]) for frame in frames]
    elif not all(names.equals(named[0]) for names in named):
        _check_names(dict(zip(X, named, strict=True)))
    ends = np.cumsum([frame.shape[1] for frame in frames])
    positions = np.split(np.arange(ends[-1]), ends[:-1])
    return pd.concat(frames, axis=1, sort=False), dict(zip(map(str, X), positions, strict=True))


def as_fitted(estimator: BaseEstimator, X: Layered) -> TableLike:
    """Join new tables as those of the fit were joined. A layer that is left out is missing."""
    table, given = join_layers(X)
    if not given or not isinstance(table, pd.DataFrame):
        return table
    known = vars(estimator).get("layers_", {})
    if strangers := [name for name in given if name not in known]:
        raise ValueError(f"X has the layer {strangers[0]!r}, but the map's are {list(known)}")
    names = pd.Index(vars(estimator).get("feature_names_in_", []))
    for name, positions in given.items():
        if not len(names) or set(table.columns[positions]) != set(names[known[name]]):
            raise ValueError(f"the layer {name!r} has other features than it had in the fit")
    return table.reindex(columns=names)


def find_layers(
    estimator: BaseEstimator, layers: Layers, of_tables: dict[str, np.ndarray]
) -> dict[str, np.ndarray]:
    """Return each layer's positions among the features that the estimator has just recorded."""
    if layers is None:
        return of_tables
    if of_tables:
        raise ValueError("the tables of X are the layers; weigh them by `layer_weights`")
    if isinstance(layers, str) or not isinstance(layers, Mapping | Sequence) or not layers:
        raise ValueError(f"`layers` must list or name groups of features; got {layers!r}")
    count = estimator.n_features_in_
    names = pd.Index(vars(estimator).get("feature_names_in_", []))
    groups = layers.items() if isinstance(layers, Mapping) else enumerate(layers)
    found = {str(name): _positions(name, group, names, count) for name, group in groups}
    uses = np.bincount(np.concatenate(list(found.values())), minlength=count)
    if len(wrong := np.flatnonzero(uses != 1)):
        first = names[wrong[0]] if len(names) else int(wrong[0])
        raise ValueError(
            f"each feature must be in one of `layers`, but {first!r} is in {uses[wrong[0]]}"
        )
    return found


def layer_scales(
    layers: dict[str, np.ndarray], weights: LayerWeights, variances: np.ndarray
) -> np.ndarray:
    """Return a factor per feature, by which each layer's total variance becomes its share of 1."""
    if weights is None or isinstance(weights, Mapping):
        named = {str(name): weight for name, weight in (weights or {}).items()}
        if strangers := [name for name in named if name not in layers]:
            raise ValueError(f"`layer_weights` names {strangers[0]!r}, which is no layer")
        weights = [named.get(name, 1) for name in layers]
    if np.shape(weights) != (len(layers),):
        raise ValueError(f"`layer_weights` must have a weight for each of {len(layers)} layers")
    shares = [check_real("each of `layer_weights`", w, 1e-12, 1e12) for w in weights]
    scales = np.ones(len(variances))
    for positions, share in zip(layers.values(), shares, strict=True):
        scales[positions] = np.sqrt(share / sum(shares) / (variances[positions].sum() or 1))
    return scales


def _frame(name: str, X: TableLike) -> pd.DataFrame:
    table = as_table(X)
    columns = [f"{name}:{feature}" for feature in table.features]
    return pd.DataFrame(validate_array(None, table), row_names(table), columns, copy=False)


def _check_names(row_names_of: dict[str, pd.Index]) -> None:
    for name, own in row_names_of.items():
        if not own.is_unique:
            raise ValueError(
                f"the layer {name!r} repeats the row name {own[own.duplicated()][0]!r}"
            )
        if not any(own.isin(rows).any() for other, rows in row_names_of.items() if other != name):
            raise ValueError(
                f"the layer {name!r} shares no row name, such as {own[0]!r}, with another"
            )


def _positions(layer: object, group: Any, names: pd.Index, count: int) -> np.ndarray:
    picks = np.arange(count)[group] if isinstance(group, slice) else np.asarray(group)
    if picks.ndim != 1 or not len(picks):
        raise ValueError(
            f"the layer {layer!r} must list its features; weights go in `layer_weights`"
        )
    if picks.dtype == bool and len(picks) == count and picks.any():
        return np.flatnonzero(picks)
    among = pd.RangeIndex(count) if picks.dtype.kind in "iu" else names
    positions = among.get_indexer(pd.Index(picks))
    if (positions < 0).any():
        raise ValueError(
            f"the layer {layer!r} lists {picks[positions < 0].tolist()[0]!r}, which X lacks"
        )
    return positions
