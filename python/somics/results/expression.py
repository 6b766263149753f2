"""What a map of genes keeps beyond other maps, and how its samples are grouped."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np
import pandas as pd

from somics.data.blocks import of_each_row
from somics.data.design import Design, evident_columns
from somics.results.findings import Findings
from somics.steps.scaling import row_moments

#: One or more columns of a sample sheet.
By: TypeAlias = str | Sequence[str] | None


@dataclass(frozen=True, eq=False)
class GeneMap:
    """The portraits and spots of a result. It is `Findings.kept["genes"]`, as a dict."""

    portraits: np.ndarray  #: (nodes, samples)
    spots: np.ndarray  #: of each node, or -1
    scales: np.ndarray  #: what each gene was divided by, if it was z-scored; otherwise 1
    unit: str  #: of the centred values

    @classmethod
    def of(cls, findings: Findings) -> Self | None:
        """Return the result's, if it is a map of genes."""
        return cls(**findings.kept["genes"]) if "genes" in findings.kept else None


def centered(values: np.ndarray, scales: np.ndarray) -> np.ndarray:
    """Turn genes as the map sees them into differences from their means, on the scale they had."""
    differences = values - of_each_row(lambda rows: row_moments(rows)[0], values)[:, None]
    differences *= scales[:, None]
    return np.asarray(differences)


def choose_design(sheet: pd.DataFrame, by: By, batch: str | None = None) -> Design:
    """Group the samples as `by` says, or as their sheet makes evident, its `batch` aside.

    Failing these, or with an empty `by`, each is a group of its own.
    """
    if by is None:
        by = evident_columns(sheet.drop(columns=[batch], errors="ignore"))
    return Design.of(sheet, by) if by else Design.of_samples(sheet.index.tolist())


def design_of(findings: Findings, by: By = None) -> Design:
    """Group the features of a result as `by` says, or else as its workflow did."""
    options = findings.summary.get("options", {})
    if by is None:
        of_samples = (
            GeneMap.of(findings) or findings.summary.get("input", {}).get("samples") == "columns"
        )
        by = (options.get("by") or options.get("average")) if of_samples else []
    return choose_design(findings.feature_annotations, by, options.get("batch"))
