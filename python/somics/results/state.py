"""Turn estimators, tables and plain values into JSON and arrays, and back."""

import math
from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from somics.errors import InputError
from somics.results import pandas_state

# Only these can load: the estimators in the `__all__` of our packages, and some of scikit-learn.
# A file names a class or function without its module, so that these are free to move.
_PACKAGES = ("somics", "somics.preprocessing", "somics.evaluation", "somics.fuzzy_rough")
_SKLEARN = {
    "sklearn.decomposition": "PCA TruncatedSVD",
    "sklearn.feature_selection": "SelectFdr SelectFpr SelectFwe SelectKBest SelectPercentile "
    "VarianceThreshold chi2 f_classif f_regression mutual_info_classif mutual_info_regression",
    "sklearn.impute": "KNNImputer MissingIndicator SimpleImputer",
    "sklearn.pipeline": "Pipeline",
    "sklearn.preprocessing": "Binarizer MaxAbsScaler MinMaxScaler Normalizer PowerTransformer "
    "QuantileTransformer RobustScaler StandardScaler",
}
_HOMES = {name: module for module, names in _SKLEARN.items() for name in names.split()}

# JSON holds these as they are, so that a long list of them needs no call per item.
_PLAIN = frozenset({str, int, bool, type(None)})
# The NumPy scalars that a Python value holds exactly. Any other takes an array of its own.
_SCALARS = {np.dtype(code).name: np.dtype(code).type for code in "?bhilBHILefdU"}
_SCALAR_NAMES = {kind: name for name, kind in _SCALARS.items()}


def _lookup(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(_HOMES[name]), name)
    for package in map(import_module, _PACKAGES):
        found = getattr(package, name) if name in package.__all__ else None
        if isinstance(found, type) and issubclass(found, BaseEstimator):
            return found
    return None


def _find(name: str) -> Any:
    if (found := _lookup(name)) is None:
        raise InputError(f"holds a {name!r}, which this version of somics does not load")
    return found


def _listed_name(thing: Any) -> str:
    name = getattr(thing, "__name__", "")
    if _lookup(name) is not thing:
        raise ValueError(
            f"cannot save a {name}: a model file holds only the estimators of somics, "
            f"and {', '.join(_HOMES)}"
        )
    return name


def encode(value: Any, arrays: list[np.ndarray]) -> Any:
    """Return `value` as JSON: a scalar, a list, or `{tag: content}`. Arrays go to `arrays`."""

    def each(*items: Any) -> list[Any]:
        return [item if type(item) in _PLAIN else encode(item, arrays) for item in items]

    match value:
        case np.generic() if type(value) in _SCALAR_NAMES:
            return {"scalar": each(_SCALAR_NAMES[type(value)], value.item())}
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
        case range() | slice():
            return {f"python_{type(value).__name__}": each(value.start, value.stop, value.step)}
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
    if taken_apart := pandas_state.take_apart(value):
        tag, parts = taken_apart
        return {tag: each(*parts)}
    if callable(value):
        return {"function": _listed_name(value)}
    name = _listed_name(type(value))
    parameters = value.get_params(deep=False)
    state = {key: item for key, item in vars(value).items() if key not in parameters}
    return {"estimator": each(name, parameters, dict(sorted(state.items())))}


def decode(value: Any, read_array: Callable[[int], np.ndarray]) -> Any:
    """Undo `encode`."""
    if isinstance(value, list):
        return [item if type(item) in _PLAIN else decode(item, read_array) for item in value]
    if not isinstance(value, dict):
        return value
    ((tag, content),) = value.items()
    match tag, decode(content, read_array):
        case "scalar", np.ndarray() as array:
            return array[()]
        case "scalar", [str(name), item] if name in _SCALARS:
            return _SCALARS[name](item)
        case "float", str(text):
            return float(text)
        case "tuple", list(items):
            return tuple(items)
        case "python_range", list(ends):
            return range(*ends)
        case "python_slice", list(ends):
            return slice(*ends)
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
        case "function", str(name):
            return _find(name)
        case "estimator", [str(name), dict(parameters), dict(state)]:
            return _restore(_find(name), parameters, state)
        case _, list(parts):
            return pandas_state.put_together(tag, parts)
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
