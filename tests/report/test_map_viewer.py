"""The page of a map, in a real browser."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imread

from reference import feature_map as reference
from somics import BatchSOM, make_report
from somics.report import colors, listing, with_enrichment

SHAPE = (4, 7)


@pytest.fixture(scope="module")
def som(genes):
    return BatchSOM(shape=SHAPE, n_clusters=3).fit(genes[0])


@pytest.fixture(scope="module")
def html(som, genes):
    X, phases = genes
    notes = pd.DataFrame({"symbol": [f"SYM{i}" for i in range(120)], "length": np.arange(120.0)})
    return make_report(som, X, labels=phases, annotations=notes).html


def members(som, X, nodes):
    return list(X.index[np.isin(som.winners(X), nodes)])


@pytest.mark.parametrize("topology", ["rectangular", "hexagonal"])
def test_a_click_on_any_node_lists_its_members(view, genes, topology):
    X, _ = genes
    som = BatchSOM(shape=(2, 5), topology=topology).fit(X)
    viewer = view(make_report(som, X).html)
    for node, center in enumerate(viewer.centers((2, 5), topology == "hexagonal")):
        viewer.page.mouse.click(*viewer.point(center))
        assert viewer.text("#selection-title") == f"Node at row {node // 5}, column {node % 5}"
        assert viewer.listed() == members(som, X, node)


def test_several_nodes_are_selected_and_downloaded(view, html, som, genes):
    X, phases = genes
    viewer = view(html)
    mouse, centers = viewer.page.mouse, viewer.centers(SHAPE)
    mouse.move(*viewer.point(centers[0]))
    mouse.down()
    mouse.move(*viewer.point(centers[8]))
    mouse.up()
    viewer.page.keyboard.down("Shift")
    mouse.click(*viewer.point(centers[27]))
    mouse.click(*viewer.point(centers[1]))
    viewer.page.keyboard.up("Shift")
    table = viewer.downloaded_members().set_index("id")
    assert list(table.index) == members(som, X, [0, 7, 8, 27])
    winners, distances = som.match(X.loc[table.index])
    assert list(table["row"] * 7 + table["column"]) == list(winners)
    assert list(table["distance"]) == pytest.approx(distances)
    assert list(table["phase"]) == list(phases[table.index])


def test_the_keyboard_moves_extends_and_clears(view, html, som, genes):
    viewer = view(html)
    viewer.page.focus("#map")
    for key in ["ArrowUp"] * 4 + ["ArrowLeft"] * 7 + ["ArrowDown", "Shift+ArrowRight"]:
        viewer.page.keyboard.press(key)
    assert viewer.listed() == members(som, genes[0], [7, 8])
    viewer.page.keyboard.press("Escape")
    assert viewer.listed() == []


def test_search_finds_names_annotations_lists_and_features(view, html):
    viewer = view(html)
    before = viewer.listed()
    for query, names in {
        " GENE007 ": ["gene007"],
        "sym11": ["gene011", *(f"gene11{digit}" for digit in range(10))],
        "gene003, gene090 absent": ["gene003", "gene090"],
        "absent": [],
        "": before,
    }.items():
        viewer.page.fill("#search", query)
        assert viewer.listed() == names
    viewer.page.fill("#search", "sal")
    viewer.page.click("#found-features button")
    assert viewer.text("#view-title") == "Component plane of salt"


def test_feature_maps_and_their_comparison_have_the_colours_of_the_rule(view, html, som, genes):
    X, _ = genes
    viewer = view(html)
    beside_counts = viewer.centers(SHAPE) + np.array([0, 0.07])
    expected = {name: reference.feature_map(X[name].to_numpy(), som.winners(X), 28) for name in X}
    viewer.page.click("#tabs >> text=Feature map")
    for name in X:
        viewer.page.select_option("#feature", label=name)
        assert viewer.colors(beside_counts) == [reference.COLORS[c] for c in expected[name]]

    viewer.page.click("#tabs >> text=Compare")
    viewer.page.select_option("#baseline", label="heat")
    viewer.page.select_option("#feature", label="salt")
    changes = reference.comparison(expected["heat"], expected["salt"])
    assert {"red", "blue", "white"} <= set(changes)
    assert viewer.colors(beside_counts) == [reference.COLORS[c] for c in changes]
    viewer.page.click("#legend >> text=From all above")
    assert viewer.listed() == members(som, X, np.flatnonzero(np.equal(changes, "blue")))


def test_ramps_put_the_extreme_nodes_at_their_ends(view, html, som):
    viewer = view(html)
    beside_counts = viewer.centers(SHAPE) + np.array([0, 0.07])
    for tab, values in {"Counts": som.hits_, "U-matrix": som.u_matrix()}.items():
        viewer.page.click(f"#tabs >> text={tab}")
        assert viewer.colors(beside_counts)[values.argmax()] == colors.SEQUENTIAL[-1]
    viewer.page.click("#gallery >> text=cold")
    steps = [colors.DIVERGING.index(color) for color in viewer.colors(beside_counts)]
    assert np.corrcoef(steps, som.weights_[:, :, 1].ravel())[0, 1] > 0.999


def test_known_classes_colour_the_map_at_first(view, html, som, genes):
    X, phases = genes
    viewer = view(html)
    majority = pd.crosstab(som.winners(X), phases.to_numpy()).apply(np.argmax, axis=1)
    shown = np.array(viewer.colors(viewer.centers(SHAPE)))
    assert list(shown[majority.index]) == [colors.CATEGORIES[code] for code in majority]
    assert viewer.page.locator("#annotation option").all_text_contents() == ["phase", "length"]


def test_a_cluster_shows_its_members_and_terms(view, html, som, genes):
    terms = pd.DataFrame({"cluster": [1, 1], "term": ["ribosome", "by luck"], "fdr": [1e-9, 0.4]})
    terms = terms.assign(overlap=12, size=20, p_value=terms["fdr"] / 10)
    viewer = view(with_enrichment(html, terms))
    viewer.page.click("#clusters >> text=Cluster 1")
    assert viewer.listed() == list(genes[0].index[som.labels_ == 1])
    assert "ribosome" in viewer.text("#selection-terms")
    assert "12/20" in viewer.text("#clusters")
    assert "by luck" not in viewer.text("main")


def test_a_profile_is_drawn_within_its_rounding(view):
    X = np.array([[1000.0, 1004, 1001, 1010]])
    viewer = view(make_report(BatchSOM(shape=(1, 1)).fit(X), X).html)
    assert "rounded" in viewer.text("#profiles-caption")
    box = viewer.page.locator("#profiles").bounding_box()
    viewer.page.mouse.move(box["x"] + 0.4 * box["width"], box["y"] + 50)
    assert viewer.text("#tooltip") == "1\nMean: about 1,004"


def test_the_picture_is_saved_for_print(view, html):
    viewer = view(html)
    with viewer.download("#save").open("rb") as file:
        picture = imread(file)
    assert picture.shape[1] > 2000
    early = np.frombuffer(bytes.fromhex(colors.CATEGORIES[0][1:]), np.uint8) / 255
    assert np.isclose(picture[::9, ::9, :3], early, atol=0.002).all(axis=2).mean() > 0.1


def test_the_map_fits_a_narrow_window_and_grows_with_it(view, html):
    page = view(html, width=360).page
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.locator("#map-frame").evaluate("f => f.scrollWidth - f.clientWidth") == 0
    page.set_viewport_size({"width": 900, "height": 900})
    page.wait_for_function("document.getElementById('cells').clientWidth > 700")


def test_a_page_with_a_sample_of_the_rows_says_so_and_counts_all(view, som, genes, monkeypatch):
    monkeypatch.setattr(listing, "MAX_ROWS", 50)
    viewer = view(make_report(som, genes[0]).html)
    assert "sample of 50 of the 120 rows" in viewer.text("#notes")
    assert viewer.text("#selection-size").startswith(f"{som.hits_.max()} members; this page lists")


def test_it_works_inside_a_notebook(view, som, genes):
    frame = view(make_report(som, genes[0])._repr_html_()).page.frame_locator("iframe")
    frame.locator("#search").fill("gene042")
    assert frame.locator("#members tbody td").first.inner_text() == "gene042"


@pytest.mark.parametrize(
    "X",
    [
        [[1.0]],
        np.ones((5, 3)),
        [[np.nan, np.nan], [1, np.nan], [2, np.nan]],
        [[1e30, 0], [0, 1e-30]],
    ],
    ids=["one value", "identical rows", "empty row and column", "extremes"],
)
def test_degenerate_tables_open_in_every_view(view, X):
    viewer = view(make_report(BatchSOM(shape=(3, 3)).fit(X), X, labels=[None] * len(X)).html)
    for tab in viewer.page.locator("#tabs button").all():
        tab.click()
        assert "NaN" not in viewer.text("main")
    assert viewer.listed()
