"""Neighborly SOM beside the paper's baselines, its own form, its control and a random forest."""

from typing import Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import RepeatedStratifiedKFold

from somics import NeighborlySOM, OnlineSOM, read_table
from somics.evaluation import LabelledSOM, compare, tree_and_som
from somics.neighborly.scale import to_quartiles
from timing import DATA, print_table

MAIN = ["dili_mold2", "phospholipidosis_volsurf", "ilpd", "breast_cancer", "wine"]
PAPER = NeighborlySOM(
    n_networks=1, firing="differing", matching="degree", deduplicate=True, min_size=2
)


class Control(ClassifierMixin, BaseEstimator):
    """An ordinary SOM that starts from the nodes of Neighborly SOM's first epoch."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        radius = clone(PAPER).fit(X, y).radius_
        first_epoch = {"radius": radius, "epochs": 1, "min_dilution": 0, "min_size": 1}
        self.start_ = clone(PAPER).set_params(**first_epoch).fit(X, y)
        nodes = np.nan_to_num(self.start_.networks_[0]["weights"], nan=2)[None]
        # The nodes lie on no lattice, so only the winner learns.
        som = OnlineSOM(nodes.shape[:2], init=nodes, neighborhood="square", radius=0)
        self.som_ = LabelledSOM(som).fit(self._scaled(X), y)
        self.classes_ = self.som_.classes_
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.som_.predict(self._scaled(X))

    def _scaled(self, X: np.ndarray) -> np.ndarray:
        scaled = to_quartiles(X[:, self.start_.attributes_], self.start_.quantiles_)
        return scaled[:, self.start_.networks_[0]["attributes"]]


MODELS = {
    "Neighborly SOM": NeighborlySOM(),
    "paper's form": PAPER,
    "control": Control(),
    **tree_and_som(),
    "random forest": RandomForestClassifier(class_weight="balanced", random_state=0),
}


def load(name: str) -> tuple[np.ndarray, np.ndarray]:
    if loader := {"breast_cancer": load_breast_cancer, "wine": load_wine}.get(name):
        bunch = loader()
        return bunch.data, bunch.target_names[bunch.target]
    table = read_table(DATA / "tables" / f"{name}.tsv.gz", annotations=["class"])
    labels = table.row_info["class"].astype(str).replace({"0": "no", "1": "yes"})
    return table.data.to_numpy(), labels.to_numpy(str)


if __name__ == "__main__":
    cv = RepeatedStratifiedKFold(n_splits=5, n_repeats=3, random_state=0)
    scores = {n: compare(MODELS, *load(n), cv=cv).table()["balanced_accuracy"] for n in MAIN}
    table = pd.DataFrame(scores).assign(mean=lambda table: table.mean(axis=1))
    rows = ([name, *(f"{100 * share:.1f}" for share in row)] for name, row in table.iterrows())
    print_table(["", *table.columns], rows)
