"""Self-organizing maps and their relatives for omics data."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

# This loads OpenMP, but not NumPy. `threadpool_limits` reaches only libraries that are loaded.
from somics import _core as _core

if TYPE_CHECKING:
    from somics import enrich as enrich
    from somics import evaluation as evaluation
    from somics import fuzzy_rough as fuzzy_rough
    from somics import metrics as metrics
    from somics import neighborly as neighborly
    from somics import plot as plot
    from somics import preprocessing as preprocessing
    from somics.data.table import Table as Table
    from somics.errors import InputError as InputError
    from somics.granular import GranularSOM as GranularSOM
    from somics.io.kmers import kmer_profiles as kmer_profiles
    from somics.io.read import read_table as read_table
    from somics.mlmvn import MLMVNClassifier as MLMVNClassifier
    from somics.mlmvn import MLMVNRegressor as MLMVNRegressor
    from somics.neighborly import NeighborlySOM as NeighborlySOM
    from somics.report import make_report as make_report
    from somics.results.model_file import load as load
    from somics.results.model_file import save as save
    from somics.som.batch import BatchSOM as BatchSOM
    from somics.som.online import OnlineSOM as OnlineSOM

# Names load on first use: scikit-learn takes a second to import, and `somics --help` needs none.
_MODULES = ("enrich", "evaluation", "fuzzy_rough", "metrics", "neighborly", "plot", "preprocessing")
_HOMES = {
    "BatchSOM": "som.batch",
    "GranularSOM": "granular",
    "InputError": "errors",
    "MLMVNClassifier": "mlmvn",
    "MLMVNRegressor": "mlmvn",
    "NeighborlySOM": "neighborly",
    "OnlineSOM": "som.online",
    "Table": "data.table",
    "kmer_profiles": "io.kmers",
    "load": "results.model_file",
    "make_report": "report",
    "read_table": "io.read",
    "save": "results.model_file",
}

__all__ = [*_HOMES, *_MODULES]


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"somics.{_HOMES[name]}"), name)
    if name in _MODULES:
        return import_module(f"somics.{name}")
    if name == "__version__":
        return import_module("importlib.metadata").version("somics")
    raise AttributeError(f"module 'somics' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*__all__, "__version__"])
