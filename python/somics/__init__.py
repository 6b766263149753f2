"""Self-organizing maps and their relatives for omics data."""

from importlib import import_module
from typing import Any

import lazy_loader

# OpenMP loads with the kernels, and only what is loaded can be limited by threadpoolctl.
from somics import _core as _core

# The names in __init__.pyi load on first use: scikit-learn takes a second to import, and
# `somics --help` needs none of it.
_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("somics")
    return _load(name)
