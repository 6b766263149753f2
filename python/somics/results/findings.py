"""Everything that a workflow found: what its folder holds, and what its page is drawn from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

import pandas as pd
from sklearn.base import BaseEstimator

from somics.io.output import Content


@dataclass(frozen=True, eq=False, repr=False)
class Findings:
    """The data of a `somics.Result`, which describes the attributes."""

    model: BaseEstimator | None
    assignments: pd.DataFrame
    quality: Mapping[str, Any] = field(default_factory=dict)
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    summary: Mapping[str, Any] = field(default_factory=dict)
    title: str | None = None
    #: What else is known of each row, and its known class. Both are indexed by position.
    annotations: pd.DataFrame = field(default_factory=pd.DataFrame)
    labels: "pd.Series[Any] | None" = None
    #: What is known of each feature that the estimator sees, such as a sample sheet says.
    feature_annotations: pd.DataFrame = field(default_factory=pd.DataFrame)
    #: Values for the page, as the estimator sees them: of all rows or a sample, by position.
    shown: pd.DataFrame | None = None
    #: Further data from which a result can be worked on or drawn again, by name.
    kept: Mapping[str, Any] = field(default_factory=dict)
    #: Further files of the folder, by name.
    files: Mapping[str, Content] = field(default_factory=dict)
    #: Whether the model was fitted to these rows, and so belongs in the folder.
    fitted: bool = True


#: Findings or a Result, which stays one when something is added.
Found = TypeVar("Found", bound=Findings)
