import numpy as np
import pytest
from matplotlib.figure import Figure
from sklearn.metrics import roc_auc_score

import somics
from somics import plot

NAME = "<img id=made src=x>$x^$"


@pytest.fixture(scope="module")
def classified(genes):
    X, phases = genes
    labels = np.where(phases == "late", NAME, "control")
    labels[::9] = "control"
    return somics.train(X.rename(columns={"cold": NAME}), labels=labels, networks=5, folds=3)


@pytest.fixture(scope="module")
def regressed(genes):
    return somics.train(genes[0], target="heat", folds=3)


def drawn(function, result):
    ax = function(result, ax=Figure().subplots())
    ax.figure.draw_without_rendering()
    return ax


def test_the_figures_show_the_held_out_answers(classified, regressed):
    rows = classified.assignments
    present, probabilities = rows["label"] == NAME, rows[f"cross_validated_{NAME}"]
    x, y = drawn(plot.roc, classified).lines[1].get_data()
    assert np.trapezoid(y, x) == pytest.approx(roc_auc_score(present, probabilities))
    x, y = drawn(plot.calibration, classified).lines[1].get_data()
    assert (x[0], y[0]) == pytest.approx((0, 0), abs=0.1)
    assert (x[-1], y[-1]) == pytest.approx((0.9, 0.9), abs=0.1)
    points = drawn(plot.predicted, regressed).lines[1].get_xydata().tolist()
    assert sorted(points) == sorted(
        regressed.assignments[["target", "cross_validated"]].to_numpy().tolist()
    )
    bars = [bar.get_width() for bar in drawn(plot.importance, classified).patches]
    assert bars == classified.tables["importance"]["importance"].tolist()


def test_a_figure_needs_its_kind_of_result(classified, regressed):
    for function, result in [
        (plot.roc, regressed),
        (plot.predicted, classified),
        (plot.importance, regressed.model),
    ]:
        with pytest.raises(ValueError, match="needs the Result of `train`"):
            function(result)


def test_the_page_of_a_classifier_has_its_curves_and_short_rules(view, classified):
    viewer = view(classified.report.html, width=360)
    assert viewer.page.locator(".chart h2").all_text_contents() == [
        "ROC curve",
        "Calibration",
        "Importance",
    ]
    assert f"{NAME} (AUC {classified.quality['roc_auc']:.3f})" in viewer.text(".chart .legend")
    conditions = viewer.page.locator("#short-rules .rule span").all_text_contents()
    assert "; ".join(conditions) == "; ".join(classified.tables["short_rules"]["rule"])
    assert NAME in viewer.text("#importance")
    assert not viewer.page.locator("#made").count()
    assert viewer.page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_regressor_has_a_page(view, regressed):
    viewer = view(regressed.report.html)
    assert viewer.text(".chart h2") == "Predicted against observed"
    assert "ridge regression" in viewer.text("#cross-validation")
    listed = viewer.downloaded_members()["prediction"]
    np.testing.assert_allclose(listed, regressed.assignments["prediction"])
