"""The steps between a table and an estimator, as scikit-learn transformers.

They all keep three promises. A missing value stays missing. What `fit` stores is the same to the
bit for any row order. And `transform` treats each row on its own, so a large table can go through
it in blocks.
"""

from somics.steps.base import Selector, Step
from somics.steps.batches import RemoveBatch
from somics.steps.components import PrincipalComponents
from somics.steps.missing import MissingValues
from somics.steps.replicates import AverageReplicates
from somics.steps.row_filters import ExpressedRows, VariableRows
from somics.steps.scaling import (
    CenterFeatures,
    CenterRows,
    LibrarySize,
    StandardizeFeatures,
    StandardizeRows,
)
from somics.steps.selection import ExpressedFeatures, MostVariable, NamedFeatures
from somics.steps.signatures import WhitenSignatures
from somics.steps.size_factors import SizeFactors
from somics.steps.values import Arcsinh, Log2, MissingAbove

__all__ = [
    "Arcsinh",
    "AverageReplicates",
    "CenterFeatures",
    "CenterRows",
    "ExpressedFeatures",
    "ExpressedRows",
    "LibrarySize",
    "Log2",
    "MissingAbove",
    "MissingValues",
    "MostVariable",
    "NamedFeatures",
    "PrincipalComponents",
    "RemoveBatch",
    "Selector",
    "SizeFactors",
    "StandardizeFeatures",
    "StandardizeRows",
    "Step",
    "VariableRows",
    "WhitenSignatures",
]
