"""Turn an estimator into JSON values and arrays, and back. Only what is listed here can load."""

import math
from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np
import pandas as pd

from somics.errors import InputError

# A file names a class or function without its module, so that these are free to move.
_LISTED = {
    "somics": "BatchSOM OnlineSOM GranularSOM NeighborlySOM MLMVNClassifier MLMVNRegressor",
    "somics.evaluation": "AnovaSelector LabelledSOM",
    "somics.fuzzy_rough": "DependencySelector",
    "somics.preprocessing": "Arcsinh CenterFeatures LibrarySize Log2 MostVariable "
    "StandardizeFeatures StandardizeRows",
    "sklearn.decomposition": "PCA TruncatedSVD",
    "sklearn.feature_selection": "SelectFdr SelectFpr SelectFwe SelectKBest SelectPercentile "
    "VarianceThreshold chi2 f_classif f_regression mutual_info_classif mutual_info_regression",
    "sklearn.impute": "KNNImputer MissingIndicator SimpleImputer",
    "sklearn.pipeline": "Pipeline",
    "sklearn.preprocessing": "Binarizer MaxAbsScaler MinMaxScaler Normalizer PowerTransformer "
    "QuantileTransformer RobustScaler StandardScaler",
}
_HOMES = {name: module for module, names in _LISTED.items() for name in names.split()}


def _find(name: str) -> Any:
    if name not in _HOMES:
        raise InputError(f"holds a {name!r}, which this version of somics does not load")
    return getattr(import_module(_HOMES[name]), name)


def _listed_name(thing: Any) -> str:
    name = getattr(thing, "__name__", "")
    if name not in _HOMES or _find(name) is not thing:
        raise ValueError(f"cannot save a {name}: a model file holds only {', '.join(_HOMES)}")
    return name


def encode(value: Any, arrays: list[np.ndarray]) -> Any:
    """Return `value` as JSON: a scalar, a list, or `{tag: content}`. Arrays go to `arrays`."""

    def each(*items: Any) -> list[Any]:
        return [encode(item, arrays) for item in items]

    match value:
        case np.generic():
            return {"scalar": encode(np.asarray(value), arrays)}
        case float() if not math.isfinite(value):
            return {"float": str(value)}
        case None | bool() | int() | float() | str():
            return value
        case list():
            return each(*value)
        case tuple():
            return {"tuple": each(*value)}
        case dict():
            return {"dict": [each(*item) for item in value.items()]}
        case np.ndarray() if value.dtype.hasobject:
            return {"objects": each(list(value.shape), value.ravel().tolist())}
        case np.ndarray():
            arrays.append(value)
            return {"array": len(arrays) - 1}
        case np.dtype():
            return {"dtype": value.str}
        case np.random.RandomState():
            return {"random_state": each(*value.get_state())}
        case pd.Index():
            return {"index": each(value.to_numpy(), value.name)}
        case pd.DataFrame():
            columns = [column.to_numpy() for _, column in value.items()]
            return {"frame": each(columns, value.index, value.columns)}
    if callable(value):
        return {"function": _listed_name(value)}
    name = _listed_name(type(value))
    parameters = value.get_params(deep=False)
    state = {key: item for key, item in vars(value).items() if key not in parameters}
    return {"estimator": each(name, parameters, dict(sorted(state.items())))}


def decode(value: Any, read_array: Callable[[int], np.ndarray]) -> Any:
    """Undo `encode`."""
    if isinstance(value, list):
        return [decode(item, read_array) for item in value]
    if not isinstance(value, dict):
        return value
    ((tag, content),) = value.items()
    match tag, decode(content, read_array):
        case "scalar", np.ndarray() as array:
            return array[()]
        case "float", str(text):
            return float(text)
        case "tuple", list(items):
            return tuple(items)
        case "dict", list(pairs):
            return dict(pairs)
        case "objects", [list(shape), list(items)]:
            return np.fromiter(items, dtype=object).reshape(shape)
        case "array", int(number):
            return read_array(number)
        case "dtype", str(text):
            return np.dtype(text)
        case "random_state", [_, _, int(position), *_] as state if 0 <= position <= 624:
            generator = np.random.RandomState()
            generator.set_state(tuple(state))
            return generator
        case "index", [np.ndarray() as values, name]:
            return pd.Index(values, name=name)
        case "frame", [list(columns), pd.Index() as index, pd.Index() as names] if all(
            np.shape(column) == index.shape
            for column in columns  # or pandas would broadcast
        ):
            return pd.DataFrame(dict(enumerate(columns)), index=index).set_axis(names, axis=1)
        case "function", str(name):
            return _find(name)
        case "estimator", [str(name), dict(parameters), dict(state)]:
            return _restore(_find(name), parameters, state)
    raise ValueError(f"a malformed entry, {tag!r}")


def _restore(kind: Any, parameters: dict[str, Any], state: dict[str, Any]) -> Any:
    if not isinstance(kind, type):
        raise ValueError(f"{kind.__name__} is no estimator")
    estimator = kind(**parameters)
    vars(estimator).update(state)
    # A Pipeline's `memory` is a folder of pickles, which a refit would load.
    if kind.__name__ == "Pipeline":
        estimator.memory = None
    return estimator
