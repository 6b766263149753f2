"""Saved models: an archive that holds one estimator."""

import os
from typing import Any

from somics.results.archive import read_archive, reporting_damage, write_archive
from somics.results.migrations import FORMAT_VERSION, migrate

FORMAT = "somics-model"


def save(model: Any, path: str | os.PathLike[str]) -> None:
    """Save an estimator, or a Pipeline with its preprocessing and feature names.

    The file holds data only, so loading it can run no code. An earlier file at `path` is
    replaced only once the new one is whole.

    Raises
    ------
    ValueError
        If the model holds an object of a class that the format does not list.

    Examples
    --------
    >>> from somics import BatchSOM
    >>> save(BatchSOM((1, 2)).fit([[0.0], [1.0], [9.0]]), "model.somics")
    """
    if not hasattr(model, "fit"):
        raise ValueError(f"save takes an estimator and then a path; got {type(model).__name__}")
    write_archive(path, FORMAT, FORMAT_VERSION, model)


def load(path: str | os.PathLike[str]) -> Any:
    """Load a model that `save` or a command wrote.

    Raises
    ------
    InputError
        If the file is not a model, is damaged, or comes from a newer version of somics.

    Examples
    --------
    >>> from somics import BatchSOM
    >>> save(BatchSOM((1, 2)).fit([[0.0], [1.0], [9.0]]), "model.somics")
    >>> load("model.somics").weights_.shape
    (1, 2, 1)
    """
    version, model = read_archive(path, FORMAT, FORMAT_VERSION)
    with reporting_damage(path, FORMAT):
        if not hasattr(model, "fit"):
            raise ValueError("it holds no estimator")
        return migrate(model, version)
