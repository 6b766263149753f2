"""The pages of a map of genes, and of layered and supervised maps, in a real browser."""

import numpy as np
import pandas as pd
import pytest

import somics
from reference.time_course import time_course
from somics.report import colors, portraits
from somics.results.expression import GeneMap

STUDY, SHAPE = time_course(), (8, 10)
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def result():
    symbols = pd.Series([f"SYM{n}" for n in range(2000)], STUDY.counts.index)
    sets = {f"up in {name}": genes.tolist() for name, genes in symbols.groupby(STUDY.modules)}
    found = somics.map_table(STUDY.counts, metadata=STUDY.sheet, counts=True, shape=SHAPE)
    return found.enrich(sets, genes=symbols, background="all")


def assert_colors(viewer, values, reach):
    seen = [colors.DIVERGING.index(color) for color in viewer.colors(viewer.centers(SHAPE))]
    assert abs(np.array(seen) - colors.ramp_codes(values, -reach, reach)).max() <= 1


def test_the_page_opens_on_the_first_spot_with_its_genes_and_terms(view, result):
    viewer, where = view(result.report.html), result.tables["spots"]["high_in"]
    assert viewer.text("#selection-title") == f"Spot 0: high in {where[0]}"
    assert f"up in {where[0]}" in viewer.text("#selection-terms")
    assert viewer.text("#series").split() == ["wt", "mut"]
    viewer.page.click(f"#spots >> text=Spot 2: {where[2]}")
    members = result.assignments.index[result.assignments["spot"] == 2]
    assert sorted(viewer.downloaded_members()["id"]) == sorted(members)
    assert "SYM" in viewer.text("#spots li:nth-child(3) p")
    viewer.page.fill("#search", "sym279")
    assert viewer.listed() == ["g279"]


def test_portraits_and_their_difference_have_the_colours_of_their_values(view, result):
    viewer = view(result.report.html)
    means = (
        pd.DataFrame(GeneMap.of(result).portraits.T, STUDY.sheet.index)
        .groupby(STUDY.sheet["strain"])
        .mean()
    )
    viewer.page.select_option("#design", label="strain")
    viewer.page.click("#gallery >> text=mut")
    assert viewer.text("#view-title") == "Portrait of mut"
    assert_colors(
        viewer, means.loc["mut"].to_numpy(), portraits.portrait_scale(means.to_numpy()).high
    )
    viewer.page.click("#tabs >> text=Difference")
    viewer.page.select_option("#reference", label="wt")
    change = (means.loc["mut"] - means.loc["wt"]).to_numpy()
    assert_colors(viewer, change, float(f"{abs(change).max():.2g}"))


def test_a_profile_follows_the_time_axis(view, result):
    viewer = view(result.report.html)
    spot = result.tables["spots"]["high_in"].tolist().index("hour 2")
    viewer.page.click(f"#legend >> text={spot}: hour 2")
    # Hour 6 lies a quarter of the way along; evenly spaced, hour 2 would be nearer.
    viewer.page.hover("#profiles", position={"x": 145, "y": 80})
    name, mean = viewer.text("#tooltip").splitlines()[:2]
    assert name == "wt, hour 6"
    expected = result.tables["spot_profiles"].loc[spot, name]
    assert float(mean.split()[-1]) == pytest.approx(expected, abs=0.02)


def test_a_sheet_stays_text_and_a_page_says_which_portraits_it_lacks(view, monkeypatch):
    monkeypatch.setattr(portraits, "MAX_PORTRAIT_VALUES", 80 * 3)
    sheet = STUDY.sheet.replace("mut", MARKUP)
    viewer = view(
        somics.map_table(STUDY.counts, metadata=sheet, counts=True, shape=SHAPE).report.html
    )
    assert MARKUP in viewer.text("#spots")
    assert "no portraits by strain and hour; hour" in viewer.text("#notes")
    for tab in viewer.page.locator("#tabs button").all():
        tab.click()


def test_component_planes_are_grouped_by_layer(view, genes):
    layers = {"rna": genes[0].iloc[:, :3], "protein": 1000 * genes[0].iloc[:, 3:]}
    viewer = view(somics.make_report(somics.BatchSOM((3, 4)).fit(layers), layers).html)
    assert viewer.text("#gallery").split() == [
        *["rna", "rna:heat", "rna:cold", "rna:salt"],
        *["protein", "protein:acid", "protein:dark"],
    ]


def test_a_supervised_map_opens_on_its_classes_beside_the_cross_validation(view, genes):
    labels = genes[1].where(np.arange(120) % 4 == 0, "early")  # so that the decision matters
    result = somics.train(genes[0], labels=labels, model="map", decision="balanced")
    viewer, som = view(result.report.html), result.model[-1].map_
    seen = np.array(viewer.colors(viewer.centers(som.hits_.shape)))[som.winners_]
    color_of = dict(zip(result.model.classes_, colors.CATEGORIES, strict=False))
    assert seen.tolist() == result.assignments["prediction"].map(color_of).tolist()
    assert viewer.page.locator("#cross-validation tbody tr").count() > 1
    viewer.page.select_option("#predicted", label="Probability of late")
    assert viewer.text("#view-title") == "Probability of late"


def test_a_map_that_predicts_a_number_has_a_page(view, genes):
    X = genes[0].to_numpy()
    model = somics.SupervisedSOMRegressor().fit(X, X[:, 0])
    assert view(somics.make_report(model, X).html).text("#view-title") == "Prediction"


def test_named_clusters_show_their_names(view, genes):
    result = somics.map_table(genes[0], k=2).regroup(names={"0": "first", "1": MARKUP})
    viewer = view(result.report.html)
    viewer.page.click("#tabs >> text=Clusters")
    assert viewer.text("#legend").splitlines() == ["0: first", f"1: {MARKUP}"]
    viewer.page.click("#clusters >> text=first")
    assert set(viewer.downloaded_members()["name"]) == {"first"}
