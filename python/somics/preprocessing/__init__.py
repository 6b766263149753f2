"""Transformers for omics tables, and the chooser that picks among them for the commands."""

from somics.preprocessing.choose import Preprocessing, choose_preprocessing, final_step, preprocess
from somics.preprocessing.features import match_features, select_features
from somics.steps import (
    Arcsinh,
    CenterFeatures,
    LibrarySize,
    Log2,
    MostVariable,
    StandardizeFeatures,
    StandardizeRows,
)

__all__ = [
    "Arcsinh",
    "CenterFeatures",
    "LibrarySize",
    "Log2",
    "MostVariable",
    "Preprocessing",
    "StandardizeFeatures",
    "StandardizeRows",
    "choose_preprocessing",
    "final_step",
    "match_features",
    "preprocess",
    "select_features",
]
