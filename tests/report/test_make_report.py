import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from somics import BatchSOM, GranularSOM, make_report
from somics.report import with_enrichment
from written import array_of, data_of


@pytest.fixture(scope="module")
def som(genes):
    return BatchSOM(shape=(3, 4)).fit(genes[0])


def test_a_pipeline_shows_the_features_that_its_map_sees(genes):
    X = genes[0].fillna(0)
    model = make_pipeline(StandardScaler(), PCA(2), BatchSOM()).fit(X)
    assert data_of(make_report(model, X).html)["features"]["names"] == ["pca0", "pca1"]


def test_the_same_result_gives_the_same_file(som, genes, tmp_path):
    make_report(som, genes[0], title="β").save(tmp_path / "report.html")
    assert (tmp_path / "report.html").read_text("utf-8") == make_report(
        som, genes[0], title="β"
    ).html


def test_other_models_and_misfit_arguments_are_refused(som, genes):
    X, phases = genes
    with pytest.raises(ValueError, match="PCA is none of these"):
        make_report(PCA().fit([[0], [1]], [0, 1]), X)
    with pytest.raises(ValueError, match="must be a fitted estimator; got DataFrame"):
        make_report(X, som)
    with pytest.raises(NotFittedError):
        make_report(BatchSOM(), X)
    with pytest.raises(ValueError, match="labels must have an entry for each of 120 rows; got 5"):
        make_report(som, X, labels=phases[:5].tolist())


def test_the_rows_given_are_counted_for_themselves(som, genes):
    hits = data_of(make_report(som, genes[0][::4]).html)["lattice"]["hits"]
    expected = np.bincount(som.winners(genes[0][::4]), minlength=12)
    assert array_of(hits).tolist() == expected.tolist()


def test_labels_and_annotations_are_joined_by_index(som, genes):
    X, phases = genes
    notes = phases.str.upper().to_frame("note")
    expected = make_report(som, X, labels=phases, annotations=notes).html
    assert make_report(som, X, labels=phases[::-1], annotations=notes[::-1]).html == expected


def test_an_annotation_with_the_name_of_the_labels_is_kept_unless_it_is_they(som, genes):
    X, phases = genes
    for column, titles in (phases, ["phase"]), (phases == "late", ["phase", "phase (2)"]):
        report = make_report(som, X, labels=phases, annotations=column.to_frame())
        assert [view["title"] for view in data_of(report.html)["annotations"]] == titles


def test_unassigned_rows_are_reported(som, genes):
    X = genes[0].copy()
    X.iloc[:2] = np.nan
    assert "2 rows with too few values" in make_report(som, X).html


@pytest.mark.parametrize("metric", ["euclidean", "correlation"])
def test_clusters_are_shown_despite_gaps_and_an_unassigned_row(genes, metric):
    X = genes[0].copy()
    X.iloc[0] = np.nan
    html = make_report(GranularSOM(3, metric=metric).fit(X), X, labels=genes[1]).html
    assert "1 row could not be given a cluster" in html


def test_new_terms_replace_the_old(som, genes):
    html = make_report(som, genes[0]).html
    terms = pd.DataFrame({"cluster": ["1"], "overlap": 2, "size": 3, "p_value": 0.001, "fdr": 0.01})
    old, new = terms.assign(term="old term"), terms.assign(term="new term")
    assert with_enrichment(with_enrichment(html, old), new) == with_enrichment(html, new) != html
    with pytest.raises(ValueError, match="not a report"):
        with_enrichment("<p>another page</p>", new)


@pytest.mark.parametrize(
    ("rows", "features", "shape", "megabytes", "note"),
    [
        (55_000, 110, (6, 6), 20, None),
        (1_000_000, 4, (3, 3), 25, "sample of 100,000 of the 1,000,000 rows"),
        (20, 54_675, (2, 3), 20, "60 most variable of 54,675"),
        (200, 200, (200, 200), 20, "most variable of 200 features"),
    ],
)
def test_large_results_stay_small_and_say_what_they_lack(rows, features, shape, megabytes, note):
    rng = np.random.default_rng(0)
    X = rng.random((rows, features), np.float32)
    som = BatchSOM.from_weights(rng.random((*shape, features)))
    html = make_report(som, X, quality={}).html
    assert len(html.encode()) < megabytes * 1e6
    assert note in html if note else 'id="notes"' not in html


def test_the_page_of_a_map_imports_nothing_that_only_predictors_need():
    code = """
import sys, somics
X = [[0.0, 1], [2, 3]]
somics.make_report(somics.BatchSOM().fit(X), X)
assert not {"matplotlib", "sklearn.calibration", "somics.neighborly"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True)
