"""The Neighborly SOM classifier."""

from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.validation import check_is_fitted

from somics import _core
from somics._options import (
    RandomStateLike,
    check_choice,
    check_integer,
    check_real,
    draw_seed,
    thread_count,
)
from somics.assignment import UNASSIGNED, ClassAssignment
from somics.data import Blocks, TableLike, validate_array, validate_blocks
from somics.data.gate import unpack
from somics.neighborly.attributes import choose_attributes
from somics.neighborly.networks import TOLERANCE, Network, Poll, poll
from somics.neighborly.radius import Positions, choose_radius
from somics.neighborly.rules import member_ranges, named_ranges, region_table, rule_text
from somics.neighborly.scale import column_quantiles, to_offsets, to_quartiles
from somics.neighborly.short_rules import Rule
from somics.supervised import BaseClassifier, answer_rows

_FIRING = ("every", "differing", "mean")  # in the kernel's order


class NeighborlySOM(BaseClassifier):
    """A classifier that grows regions of neighbouring rows, each of which reads as a rule.

    A network (Hashemi et al., "Region Growing in Nonpictorial Data for Organ-Specific Toxicity
    Prediction") starts with no node. A row joins a node within the radius and draws it nearer, or
    else founds a new one. Several networks vote, each on a few attributes chosen by entropy.
    Missing values are left out of each comparison; the data need no scaling.

    Parameters
    ----------
    radius : "auto" or float, default "auto"
        How far a row may be from a node, in the units of `scaling`. "auto" chooses it by
        cross-validation on the training rows.
    firing : {"mean", "differing", "every"}, default "mean"
        What must be within the radius: the mean gap over the attributes; the mean of the gaps that
        are not zero (the paper's algorithm); or every gap (its definition of a neighbour). Only
        "mean" suits binary fingerprints, where it is the share of bits that differ.
    matching : {"nearest", "degree"}, default "nearest"
        The region that answers for a new row: the one with the smallest mean gap, or the paper's
        choice by degree of neighbourhood (see `predict_or_abstain`), with ties going to the gap.
    scaling : "rank" or None, default "rank"
        "rank" measures gaps in quartiles of the training rows, so an attribute runs from 0 to 4.
        None keeps the units of the data.
    n_networks : int, optional
        The networks that vote. By default 40, and from 5,000 rows on fewer, down to 15.
    max_attributes : int or None, default 24
        The most attributes that a network takes. None skips the reduction, and uses them all.
    balance : bool, default True
        Whether a network learns from equally many rows of each class, drawn at random.
        Probabilities are then those for equally common classes.
    deduplicate : bool, default False
        Whether a network keeps one copy of rows that are equal on its attributes, and none if their
        classes differ. The paper does; on discrete attributes it loses most of the evidence.
    cardinality : {"recent", "past"}, default "recent"
        The memory that sizes a region, for ties between nodes: this epoch's, or all epochs'.
    epochs : int, default 3
    learning_rate : float, default 0.3
        How far a node moves towards a row that joins it.
    decay : float, default 0.7
        The factor on that rate after each epoch.
    min_dilution : float, default 0.7
        A region is removed if a smaller share of its members has its class.
    min_size : int, default 1
        A region is removed if it has fewer members. Each class keeps its best region regardless.
    random_state : int, RandomState or None, default 0
    n_jobs : int, optional
        Threads; by default all that OpenMP allows. The result does not depend on it.

    Attributes
    ----------
    classes_ : ndarray of shape (classes,)
    radius_ : float
    attributes_ : ndarray of shape (attributes,)
        The columns that at least one network uses.
    quantiles_ : ndarray of shape (attributes, 129)
        The scale of each of `attributes_`.
    networks_ : list of dict
        Each network's attributes and regions, as arrays.
    ranges_ : list of ndarray
        Per network, regions x attributes x 2: the lowest and highest value among the members.
    short_rules_ : list of dict, or None
        The few short rules that `somics.train` draws from the regions.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> X, y = load_wine(return_X_y=True, as_frame=True)
    >>> model = NeighborlySOM().fit(X, y)
    >>> why = model.rules().loc[model.predict_region(X[:3]), ["class", "size", "rule"]]
    """

    short_rules_: list[Rule] | None = None

    def __init__(
        self,
        radius: float | Literal["auto"] = "auto",
        *,
        firing: Literal["mean", "differing", "every"] = "mean",
        matching: Literal["nearest", "degree"] = "nearest",
        scaling: Literal["rank"] | None = "rank",
        n_networks: int | None = None,
        max_attributes: int | None = 24,
        balance: bool = True,
        deduplicate: bool = False,
        cardinality: Literal["recent", "past"] = "recent",
        epochs: int = 3,
        learning_rate: float = 0.3,
        decay: float = 0.7,
        min_dilution: float = 0.7,
        min_size: int = 1,
        random_state: RandomStateLike = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.radius = radius
        self.firing = firing
        self.matching = matching
        self.scaling = scaling
        self.n_networks = n_networks
        self.max_attributes = max_attributes
        self.balance = balance
        self.deduplicate = deduplicate
        self.cardinality = cardinality
        self.epochs = epochs
        self.learning_rate = learning_rate
        self.decay = decay
        self.min_dilution = min_dilution
        self.min_size = min_size
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: TableLike, y: ArrayLike) -> Self:
        """Choose the attributes and the radius, and grow the regions."""
        options = self._training_options()
        seed, threads = options["seed"], options["threads"]
        blocks = validate_blocks(self, X, reset=True, one_pass=True)
        classes = self._learn_classes(X, y, len(blocks)).astype(np.int32)

        # Few rows gain most from many votes, and a vote costs more with more regions.
        count = self.n_networks or min(max(200_000 // len(blocks), 15), 40)
        self.attributes_, subsets = choose_attributes(
            blocks, classes, count, self.max_attributes, seed + 1, threads
        )
        values = _columns(blocks, self.attributes_)
        self.quantiles_ = column_quantiles(values)
        scaled = self._scale(values)

        def train(
            rows: Positions | slice, subsets: list[list[int]], radius: float
        ) -> list[Network]:
            table = scaled[rows], classes[rows], len(self.classes_)
            return _core.neighborly.train(*table, subsets, radius * TOLERANCE, **options)

        def trial(
            seen: Positions, held: Positions, subsets: list[list[int]], radius: float
        ) -> np.ndarray:
            networks = train(seen, subsets, radius)
            return self._poll(networks, scaled[held], radius, threads).probabilities

        if self.radius == "auto":
            radius = choose_radius(scaled, classes, subsets, self.firing, trial, seed)
        else:
            radius = float(self.radius)
        self.radius_, self.networks_ = radius, train(slice(None), subsets, radius)
        self.ranges_, self.short_rules_ = member_ranges(self.networks_, values), None
        return self

    def assign(self, X: TableLike) -> ClassAssignment:
        """Return all that the `predict` methods give, in one pass over `X`.

        A row with no value on the attributes in use is unassigned.
        """
        answers = answer_rows(self, X, self._answer)
        return ClassAssignment(self.classes_, *answers)

    def predict_proba(self, X: TableLike) -> NDArray[np.float64]:
        """Return the classes' shares of each row's nearest region, averaged over the networks.

        An unassigned row has NaN.
        """
        return np.asarray(self.assign(X).probabilities)

    def predict_or_abstain(self, X: TableLike) -> NDArray[np.object_]:
        """Return each row's predicted class, or None where the paper's rule does not give it.

        Under that rule a network names the dominant class among the regions that have the most
        attributes within the radius, and none if classes tie or no attribute is within it. The
        model answers where more networks name the predicted class than any other.
        """
        return self.assign(X).firm_predictions

    def predict_region(self, X: TableLike) -> NDArray[np.intp]:
        """Return the region behind each prediction: the nearest of the predicted class.

        The numbers index `regions_` and `rules()`. A row with no value to compare gets -1.
        """
        return np.asarray(self.assign(X).regions)

    @property
    def regions_(self) -> pd.DataFrame:
        """A row per region: its `network`, `class`, `size`, `dilution` and `members`.

        The dilution factor is the share of the members that have the region's class, so 1 is pure.
        Members are positions among the training rows.
        """
        check_is_fitted(self)
        return region_table(self.networks_, self.classes_)

    def rules(self) -> pd.DataFrame:
        """Return `regions_` with the range that the members span on each attribute, in its units.

        `rule` has the ranges as text, and `ranges` as a dict from name to (lowest, highest).
        """
        table = self.regions_
        names = getattr(self, "feature_names_in_", None)
        used = [f"x{column}" if names is None else names[column] for column in self.attributes_]
        ranges = named_ranges(self.networks_, self.ranges_, used)
        return table.assign(rule=list(map(rule_text, ranges)), ranges=pd.Series(ranges))

    def restate_rules(self, X: TableLike) -> Self:
        """Make the rules read in the units of `X`, the training rows before any preprocessing.

        For the last step of a Pipeline that passes names on. Predictions do not change.
        """
        check_is_fitted(self)
        names = getattr(self, "feature_names_in_", None)
        if names is not None and isinstance(X, pd.DataFrame):
            X = X.loc[:, X.columns.isin(names)]  # the others may hold text
        given = [] if names is None else list(unpack(X, one_pass=True)[1] or ())
        if names is None or not set(names) <= set(given):
            raise ValueError("X must be a table with the named columns that the model learnt")
        used = [given.index(name) for name in names[self.attributes_]]
        values = _columns(validate_blocks(None, X, one_pass=True), np.array(used))
        if len(values) != len(self.networks_[0]["region_of_row"]):
            raise ValueError("X must have the training rows, in their order")
        self.ranges_ = member_ranges(self.networks_, values)
        return self

    def _training_options(self) -> dict[str, Any]:
        """Check every parameter, and return those that the training kernel takes."""
        if isinstance(self.radius, str):
            check_choice("radius", self.radius, ["auto"])
        else:
            check_real("radius", self.radius, 0, 1e30)
        if self.max_attributes is not None:
            check_integer("max_attributes", self.max_attributes, 1, 10**9)
        if self.n_networks is not None:
            check_integer("n_networks", self.n_networks, 1, 10_000)
        check_choice("firing", self.firing, _FIRING)
        check_choice("matching", self.matching, ["nearest", "degree"])
        check_choice("scaling", self.scaling, ["rank", None])
        check_choice("cardinality", self.cardinality, ["recent", "past"])
        check_choice("balance", self.balance, [True, False])
        check_choice("deduplicate", self.deduplicate, [True, False])
        return {
            "firing": _FIRING.index(self.firing),
            "past_memory": self.cardinality == "past",
            "epochs": check_integer("epochs", self.epochs, 1, 10**6),
            "learning_rate": check_real("learning_rate", self.learning_rate, 0, 1),
            "decay": check_real("decay", self.decay, 0, 1),
            "min_dilution": check_real("min_dilution", self.min_dilution, 0, 1),
            "min_size": check_integer("min_size", self.min_size, 1, 10**9),
            "deduplicate": bool(self.deduplicate),
            "balance": bool(self.balance),
            "seed": draw_seed(self.random_state),
            "threads": thread_count(self.n_jobs),
        }

    def _scale(self, values: NDArray[np.float64]) -> NDArray[np.float32]:
        return (to_quartiles if self.scaling else to_offsets)(values, self.quantiles_)

    def _answer(self, rows: NDArray[np.float64], threads: int) -> list[np.ndarray]:
        """Return the choices, probabilities, abstentions and regions of some rows."""
        scaled = self._scale(rows.take(self.attributes_, axis=1))
        answers = self._poll(self.networks_, scaled, self.radius_, threads)
        best, probabilities = self._decide(answers.probabilities, answers.regions >= 0)
        chosen = np.arange(len(rows)), best
        backing, regions = answers.verdicts[chosen], answers.regions[chosen]
        backed = (backing > 0) & ((answers.verdicts >= backing[:, None]).sum(axis=1) == 1)
        empty = regions < 0
        best[empty], probabilities[empty] = UNASSIGNED, np.nan
        return [best, probabilities, empty | ~backed, regions]

    def _poll(
        self, networks: list[Network], scaled: NDArray[np.float32], radius: float, threads: int
    ) -> Poll:
        return poll(networks, scaled, radius, self.matching == "degree", threads)


def _columns(blocks: Blocks, positions: NDArray[np.intp]) -> NDArray[np.float64]:
    """Read only some columns, so that a wide table is never held whole."""
    values = blocks.stack(lambda block: validate_array(None, block.rows.values).take(positions, 1))
    return values.astype(np.float64, copy=False)
