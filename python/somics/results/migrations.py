"""Bring a model that an earlier format version holds up to date, one version at a time.

A step takes the loaded model, whose estimators have the attributes that were saved, and returns it
as the next version would have saved it. It may change the model in place.
"""

from collections.abc import Callable, Iterator

from sklearn.base import BaseEstimator

from somics.som.base import BaseSOM
from somics.steps import MissingAbove


def estimators_in(value: object) -> Iterator[BaseEstimator]:
    """Yield every estimator in a model, be it a step, a parameter or a fitted attribute."""
    match value:
        case BaseEstimator():
            yield value
            yield from estimators_in(vars(value))
        case dict():
            yield from estimators_in(list(value.values()))
        case list() | tuple():
            for item in value:
                yield from estimators_in(item)


def _from_1_to_2(model: BaseEstimator) -> BaseEstimator:
    """Maps keep their members' means and nodes, and `--missing-above` is a step of the model."""
    for som in estimators_in(model):
        if isinstance(som, BaseSOM) and "weights_" in vars(som):
            som.member_means_ = som.weights_[som.hits_ > 0]  # the nearest that is known of them
            if som.n_clusters is None and "labels_" in vars(som):
                som.winners_ = som.labels_
    if (limit := vars(model).get("reading_", {}).pop("missing_above", None)) is not None:
        step = MissingAbove(limit).set_output(transform="pandas")
        step.feature_names_in_, step.n_features_in_ = model.feature_names_in_, model.n_features_in_
        model.steps.insert(0, ("missing_above", step))
    return model


#: The step that leads on from each earlier version.
STEPS: dict[int, Callable[[BaseEstimator], BaseEstimator]] = {1: _from_1_to_2}
FORMAT_VERSION = len(STEPS) + 1


def migrate(model: BaseEstimator, version: int) -> BaseEstimator:
    """Run the steps from `version` to the present one."""
    for earlier in range(version, len(STEPS) + 1):
        model = STEPS[earlier](model)
    return model
