"""The pages of clusters and classifiers, and hostile names on every page, in a real browser."""

import numpy as np
import pandas as pd
import pytest

from somics import BatchSOM, GranularSOM, MLMVNClassifier, NeighborlySOM, make_report
from somics.report import colors, with_enrichment


@pytest.fixture(scope="module")
def complete(genes):
    return genes[0].fillna(0), genes[1]


def test_clusters_are_picked_from_the_heat_map(view, complete):
    X, phases = complete
    model = GranularSOM(3).fit(X)
    counts = pd.DataFrame({"dunn": [0.25, 0.5]}, pd.Index([2, 3], name="k"))
    viewer = view(make_report(model, X, labels=phases, tables={"counts": counts}).html)
    strip = [(x, 42 / viewer.page.locator("#heatmap").bounding_box()["height"]) for x in (0.1, 0.8)]
    assert viewer.colors(strip, "#heatmap") == [colors.CLUSTERS[0], colors.CLUSTERS[2]]
    viewer.page.click("#heatmap", position={"x": 20, "y": 150})
    table = viewer.downloaded_members()
    assert list(table["id"]) == list(X.index[model.labels_ == 0])
    assert list(table["certainty"]) == pytest.approx(model.certainty_[model.labels_ == 0])
    viewer.page.click("#heatmap", position={"x": 20, "y": 150})
    assert viewer.text("#selection-title") == "All rows"
    assert viewer.text("#counts [aria-current=true]").split() == ["3", "0.500"]
    assert "Adjusted Rand" in viewer.text("#quality")
    assert sum(map(int, viewer.page.locator("#confusion td").all_text_contents())) == 120
    assert X.columns[model.dependency_[0].argmax()] in viewer.text("#clusters .terms li >> nth=0")
    assert viewer.download("#save").read_bytes().startswith(b"\x89PNG")


def test_a_classifier_shows_its_scores_and_filters_its_rules(view, complete):
    X, phases = complete
    model = NeighborlySOM().fit(X, phases)
    scores = pd.DataFrame({"accuracy": [0.9, 0.75]}, pd.Index(["ours", "tree"], name="model"))
    viewer = view(make_report(model, X, labels=phases, tables={"cross_validation": scores}).html)
    assert viewer.text("#cross-validation tbody").split() == ["ours", "0.900", "tree", "0.750"]
    assert "flatters" in viewer.text("#confusion")
    rules = model.rules()
    conditions = viewer.page.locator("#rules .rule").first.locator("span").all_text_contents()
    assert "; ".join(conditions) == rules["rule"][rules["size"].idxmax()]
    viewer.page.fill("#rule-filter", "Late")
    assert viewer.text("#rule-count").startswith(f"{(rules['class'] == 'late').sum():,} region")
    viewer.page.fill("#rule-filter", "no such feature")
    assert viewer.text("#rule-count") == "0 regions"
    assert list(viewer.downloaded_members()["prediction"]) == list(model.predict(X))


def test_a_network_has_predictions_and_no_rules(view, complete):
    X, phases = complete
    viewer = view(make_report(MLMVNClassifier().fit(X, phases), X).html, width=360)
    viewer.page.fill("#search", "gene119")
    assert "middle" in viewer.text("#members")
    assert viewer.page.is_hidden("#rules")
    assert viewer.page.evaluate("document.documentElement.scrollWidth") <= 360


HOSTILE = [
    "</script><b id=made>",
    "<img id=made src=x onerror=alert(1)>",
    "<!--<script>",
    "{{ 7 * 7 }} ${7 * 7} \\1",
    '<script type="application/json" id="enrichment">',
    "=1+1",
    "__proto__",
    'tab\t"quote" \u2028 β',
]


@pytest.mark.parametrize(
    "model", [BatchSOM(shape=(1, 2), n_clusters=2), GranularSOM(2), NeighborlySOM()], ids=repr
)
def test_hostile_names_stay_text(view, model):
    names = HOSTILE * 2
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(16, 8)), names, HOSTILE)
    labels = pd.Series(names, name=HOSTILE[0])
    report = make_report(
        model.fit(X, labels),
        X,
        labels=labels,
        annotations=pd.DataFrame({"base64": names, HOSTILE[1]: names}),
        quality={HOSTILE[1]: HOSTILE[0]},
        title=HOSTILE[1],
    )
    terms = pd.DataFrame({"term": HOSTILE}).assign(cluster=0, overlap=1, size=1, p_value=0, fdr=0)
    viewer = view(with_enrichment(report.html, terms))
    assert viewer.text("h1") == HOSTILE[1]
    for name in HOSTILE[:6]:
        viewer.page.fill("#search", name)
        assert viewer.listed().count(name) == 2
    viewer.page.fill("#search", "=1+1, __proto__")
    assert {"'=1+1", "__proto__"} <= set(viewer.downloaded_members()["id"])
    viewer.page.fill("#search", "quote")
    assert HOSTILE[-1] in set(viewer.downloaded_members()["id"])
    assert viewer.page.locator("#made").count() == 0
