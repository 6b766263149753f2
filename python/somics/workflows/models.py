"""The ways to name a fitted model."""

import os
from pathlib import Path
from typing import TypeAlias

from sklearn.base import BaseEstimator

from somics.io.files import PathLike
from somics.io.folder import recover
from somics.io.result import MODEL
from somics.results.findings import Findings
from somics.results.model_file import load

Model: TypeAlias = PathLike | Findings | BaseEstimator


def model_file(path: Path) -> Path:
    """Return the file of the model that a path names: itself, or that of its folder."""
    if not path.is_dir():
        return path
    recover(path)
    return path / MODEL


def load_model(model: Model) -> BaseEstimator:
    """Return the model in a file, in a result folder or in a Result, or the model itself."""
    if isinstance(model, str | os.PathLike):
        return load(model_file(Path(model)))
    found = model.model if isinstance(model, Findings) else model
    if not isinstance(found, BaseEstimator):
        raise ValueError(f"`model` must be a fitted model, or hold one; got {type(model).__name__}")
    return found
