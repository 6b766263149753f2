"""Neighborly SOM beside the paper's baselines, its own form, its control and a random forest.

Usage: python bench/neighborly_accuracy.py [main] [chapter] [others] [options]
"""

import sys
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import RepeatedStratifiedKFold

from somics import NeighborlySOM, OnlineSOM, read_table
from somics.evaluation import BalancedSubsampling, LabelledSOM, compare, tree_and_som
from somics.neighborly.scale import to_quartiles
from timing import DATA, print_table

MAIN = ["dili_mold2", "phospholipidosis_volsurf", "ilpd", "breast_cancer", "wine"]
OTHERS = ["dili_maccs", "sonar", "metab_st001047", "khan_train", "pbmc68k_reduced", "flowsom_68983"]
CHAPTER = NeighborlySOM(n_networks=1, firing="differing", matching="degree", deduplicate=True)
OPTIONS = [
    {},
    {"n_networks": 1},
    {"matching": "degree"},
    {"firing": "differing"},
    {"firing": "every"},
    {"cardinality": "past"},
    {"deduplicate": True},
    {"balance": False},
    {"max_attributes": None},
    {"scaling": None},
]


class Control(BaseEstimator):
    """An ordinary SOM that starts from the nodes of Neighborly SOM's first epoch."""

    def fit(self, X: pd.DataFrame, y: np.ndarray) -> Self:
        radius = clone(CHAPTER).fit(X, y).radius_
        first_epoch = {"radius": radius, "epochs": 1, "min_dilution": 0, "min_size": 1}
        self.start_ = clone(CHAPTER).set_params(**first_epoch).fit(X, y)
        nodes = np.nan_to_num(self.start_.networks_[0]["weights"], nan=2)[None]
        # The nodes lie on no lattice, so only the winner learns.
        som = OnlineSOM(nodes.shape[:2], init=nodes, neighborhood="square", radius=0)
        self.som_ = LabelledSOM(som).fit(self._scaled(X), y)
        return self

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        return self.som_.predict(self._scaled(X))

    def _scaled(self, X: pd.DataFrame) -> np.ndarray:
        scaled = to_quartiles(X.to_numpy()[:, self.start_.attributes_], self.start_.quantiles_)
        return scaled[:, self.start_.networks_[0]["attributes"]]


MODELS = {
    "Neighborly SOM": NeighborlySOM(),
    "chapter's form": CHAPTER,
    "control": Control(),
    **tree_and_som(),
    "random forest": RandomForestClassifier(class_weight="balanced", random_state=0),
}


@cache
def load(name: str) -> tuple[np.ndarray, np.ndarray]:
    if loader := {"breast_cancer": load_breast_cancer, "wine": load_wine}.get(name):
        bunch = loader()
        return bunch.data, bunch.target_names[bunch.target]
    table = read_table(DATA / "tables" / f"{name}.tsv.gz", annotations=["class"])
    labels = table.row_info["class"].astype(str).replace({"0": "no", "1": "yes"})
    return table.data.to_numpy(), labels.to_numpy(str)


def scores(models: dict[str, Any], name: str, repeats: int) -> "pd.Series[float]":
    cv = RepeatedStratifiedKFold(n_splits=5, n_repeats=repeats, random_state=0)
    return compare(models, *load(name), cv=cv).table()["balanced_accuracy"]


def show(table: pd.DataFrame) -> None:
    rows = ([name, *(f"{100 * share:.1f}" for share in row)] for name, row in table.iterrows())
    print_table(["", *table.columns], rows)


def show_by_set(names: Sequence[str], score: Callable[[str], "pd.Series[float]"]) -> None:
    table = pd.DataFrame({name: score(name) for name in names})
    show(table.assign(mean=table.mean(axis=1)))


def main() -> None:
    show_by_set(MAIN, lambda name: scores(MODELS, name, 3))


def others() -> None:
    show_by_set(OTHERS, lambda name: scores(MODELS, name, 1))


def chapter() -> None:
    """The paper's protocol and table, averaged over the sets with two classes."""
    tables = [compare(MODELS, *load(name), cv=BalancedSubsampling()).table() for name in MAIN[:4]]
    show(sum(tables) / len(tables))


def options() -> None:
    models = {
        ", ".join(f"`{key}={value!r}`" for key, value in changes.items())
        or "defaults": NeighborlySOM(**changes)
        for changes in OPTIONS
    }
    show_by_set([*MAIN, *OTHERS[:3]], lambda name: scores(models, name, 1)[list(models)])


if __name__ == "__main__":
    parts = {part.__name__: part for part in (main, chapter, others, options)}
    for name in sys.argv[1:] or parts:
        parts[name]()
