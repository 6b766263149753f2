"""The page and the figures of a study of cells."""

import io

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist

import somics
from somics import plot
from somics.report.tree import spanning_tree
from studies import LINEAGE, b_cells, write_study

NAME = '=<b>"B", $\\cells$</b>'


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    paths, sheet = write_study(tmp_path_factory.mktemp("study"))
    found = somics.map_table(paths, metadata=sheet, features=LINEAGE, k=3)
    return found.compare("condition", paired="patient")


def test_names_typed_in_the_page_come_back_in_it_as_text(result, view):
    viewer, row = view(result.report.html), f'tr[data-cluster="{b_cells(result)}"]'
    headings = viewer.page.locator("#populations .marker").all_text_contents()
    assert headings == [*LINEAGE, "pS6", "pErk"]
    viewer.page.fill(f"#populations {row} input", NAME)
    viewer = view(result.regroup(names=viewer.download("#download-names")).report.html)
    assert viewer.page.locator(f"#differences {row} td").all_text_contents() == ["", "●", ""]
    viewer.page.click(f"#differences {row} td:has-text('●')")
    assert viewer.text("#dots-title") == f"{NAME} in each sample"
    assert viewer.page.input_value("#measure") == "Median pS6"


@pytest.mark.parametrize("k", [None, 1, 30])
def test_one_file_has_a_page(tmp_path, view, k):
    viewer = view(somics.map_table(write_study(tmp_path, 1)[0][0], k=k).report.html)
    assert viewer.page.locator("#populations tbody tr").count() == (k or 0)
    assert not viewer.page.is_visible("#abundance")


def test_the_tree_is_a_minimum_one(result):
    som = result.model[-1]
    tree, distances = spanning_tree(som), cdist(som.member_means_, som.member_means_)
    length = distances[np.arange(len(tree.nodes)), tree.parents].sum()
    assert length == pytest.approx(minimum_spanning_tree(distances).sum())
    assert np.isfinite(tree.places).all()


@pytest.mark.parametrize(
    "draw",
    [
        plot.populations,
        plot.distributions,
        plot.spanning_tree,
        plot.abundance,
        plot.differences,
        lambda result, ax: plot.scatter(result, "CD3", "pS6", ax=ax),
    ],
)
def test_each_figure_names_the_populations(result, draw):
    ax = draw(result.regroup(names={b_cells(result): NAME}), ax=Figure().subplots())
    ax.figure.savefig(io.BytesIO())
    labels = ax.get_legend().get_texts() if ax.get_legend() else ax.get_yticklabels()
    assert sum('"B"' in label.get_text() for label in labels) == 1


def test_the_heat_map_is_darkest_where_the_marker_is(result):
    ax = plot.populations(result, ax=Figure().subplots())
    darkest = ax.images[0].get_array()[:, LINEAGE.index("CD19"), :3].sum(axis=1).argmin()
    assert ax.get_yticklabels()[darkest].get_text().startswith(f"Cluster {b_cells(result)} ")
