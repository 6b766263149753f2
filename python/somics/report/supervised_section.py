"""The part of a map's page that shows what a supervised map predicts."""

import numpy as np

from somics.report import colors, figures
from somics.report.mapped import View, ramp_view
from somics.report.page import Section
from somics.report.shown import Shown
from somics.som.base import BaseSOM
from somics.som.supervised import SupervisedSOM, SupervisedSOMRegressor


def prediction_views(model: SupervisedSOM | SupervisedSOMRegressor) -> list[View]:
    """Colour the nodes by what they predict, and for classes also by each one's probability."""
    targets = model.node_targets_.reshape(model.map_.lattice.nodes, -1)
    if not isinstance(model, SupervisedSOM):
        return [ramp_view("Prediction", "What a row on each node is given.", targets[:, 0])]
    names = [str(name) for name in model.classes_]
    choices, probabilities = model._decide(targets)  # with any calibration, as for a row
    codes, scale = colors.category_codes(choices), colors.category_scale(names)
    of_choice = probabilities[np.arange(len(choices)), choices].astype(np.float32)
    caption = "The class that a row on each node is given."
    views = [View("Predicted class", caption, codes, scale, of_choice)]
    caption = "What a row on each node is given."
    for name, of_class in zip(names[: len(colors.CATEGORIES)], probabilities.T, strict=False):
        views.append(ramp_view(f"Probability of {name}", caption, of_class, (0, 1)))
    return views


def supervised_section(shown: Shown, som: BaseSOM) -> Section | None:
    """Make the part of the page, if the map is that of a predictor."""
    if (model := shown.predictor) is None:
        return None
    confusion = shown.findings.tables.get("confusion")
    parts = {"confusion": figures.confusion_table(confusion, "Predicted", shown)}
    return Section("supervised", ("supervised",), {"views": prediction_views(model)}, parts)
