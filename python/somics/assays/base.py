"""What an assay is asked, and how it answers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

import pandas as pd

from somics._options import check_choice
from somics.data import Table
from somics.steps import Step


@dataclass(frozen=True)
class Overrides:
    """The user's word on the preprocessing. What is left open, the assay decides.

    Parameters
    ----------
    counts : bool, optional
        Whether the values are read counts.
    samples : "rows" or "columns", optional
        Where the input has its samples, whether or not it is transposed.
    transform : {"auto", "none", "log", "arcsinh"}, default "auto"
    cofactor : float, optional
        That of arcsinh, which it implies.
    top : int, optional
        Keep only this many features, the most variable after the transform; or this many rows,
        if those are the genes of an expression table.
    scale : {"auto", "none", "features", "rows", "center"}, default "auto"
    missing_above : float, optional
        Take larger values as missing.
    batch : str, optional
        The annotation that names each sample's batch. The batches' means are made equal.
    average : str or list of str, optional
        Columns of the sample sheet. The samples that agree in them are averaged, where genes are
        the rows.
    """

    counts: bool | None = None
    samples: str | None = None
    transform: str = "auto"
    cofactor: float | None = None
    top: int | None = None
    scale: str = "auto"
    missing_above: float | None = None
    batch: str | None = None
    average: str | Sequence[str] | None = None

    def __post_init__(self) -> None:
        check_choice("counts", self.counts, (True, False, None))
        check_choice("samples", self.samples, ("rows", "columns", None))
        check_choice("transform", self.transform, ("auto", "none", "log", "arcsinh"))
        check_choice("scale", self.scale, ("auto", "none", "features", "rows", "center"))
        if self.cofactor is not None and self.transform not in ("auto", "arcsinh"):
            raise ValueError(f"`cofactor` belongs to arcsinh, not to `transform={self.transform}`")

    @property
    def annotations(self) -> list[str]:
        """The columns that these options name, which are no features."""
        return [] if self.batch is None else [self.batch]

    @property
    def names_transform(self) -> bool:
        """Whether the user has chosen the transform, be it none."""
        return self.transform != "auto" or self.cofactor is not None


class Request(NamedTuple):
    """What the steps are for: "map", "cluster" or "train"; and what the user has settled."""

    purpose: str
    overrides: Overrides


class Proposal(NamedTuple):
    """A step, with its name in a Pipeline and what it does, in words."""

    name: str
    step: Step
    what: str


@dataclass(frozen=True)
class Plan:
    """What an assay would do with a table."""

    why: str  #: the evidence, in words
    first: list[Proposal] = field(default_factory=list)  #: done whatever the transform
    transform: Proposal | None = None
    log: Proposal | None = None  #: the logarithm to take if one is asked for, unless any will do
    scale: str = "none"  #: of the values as they are
    selection: Proposal | None = None  #: follows the transform, unless `top` replaces it
    last: Proposal | None = None  #: follows the scaling
    genes_in_rows: bool = False  #: if so, `top`, `batch` and centring act along the rows


class Assay(ABC):
    """A kind of measurement. Subclasses override what is particular to theirs."""

    kind: ClassVar[str]
    #: Whether measurements that `features` leaves out still go through the steps, to be summed up.
    keeps_other_features: ClassVar[bool] = False

    def recognises(self, table: Table) -> bool:
        """Say whether a table whose format names no kind is of this one."""
        return False

    def unused_columns(self, table: Table) -> dict[str, list[str]]:
        """Return the columns of numbers that are no measurements, by reason."""
        return {}

    def default_labels(self, table: Table) -> str | None:
        """Name the annotation that holds the known classes, unless the user names one."""
        return None

    def default_groups(self, table: Table) -> str | None:
        """Name the annotation whose rows are too alike to be parted in cross-validation."""
        return None

    def check_features(self, table: Table, features: list[str]) -> None:  # noqa: B027
        """Refuse a table whose columns have the names of a model's features, in another sense."""

    @abstractmethod
    def plan(self, sample: Table, request: Request) -> Plan:
        """Propose the steps, from a sample of the rows."""

    def map_settings(self, table: Table) -> dict[str, Any]:
        """Return the arguments of `BatchSOM` whose defaults do not suit this assay."""
        return {}

    def origins(self, table: Table) -> list[str]:
        """Name the annotations that say where each row is from; they join the assignments."""
        return []

    def summaries(self, rows: pd.DataFrame, count: int) -> dict[str, pd.DataFrame]:
        """Return tables, by name, from each row's annotations and its `cluster`, of `count`."""
        return {}
