"""The figures of a map of genes."""

import matplotlib.pyplot as plt
import numpy as np
import pytest

import somics
from reference.time_course import time_course
from somics import plot
from somics.plot.scales import paint
from somics.report import colors
from somics.results.expression import GeneMap

STUDY = time_course()
OPTIONS = {"metadata": STUDY.sheet, "counts": True}


@pytest.fixture(scope="module")
def result():
    return somics.map_table(STUDY.counts, **OPTIONS)


@pytest.fixture(autouse=True)
def closed():
    yield
    plt.close("all")


def means(ax):
    return dict(zip(*ax.get_legend_handles_labels()[::-1], strict=True))


def test_each_spot_has_a_line_per_strain_over_time(result):
    panels = plot.modules(result).axes
    assert (panels[-1].get_xlabel(), panels[0].get_ylabel()) == ("hour", "log2 fold change")
    for ax, (_, profile) in zip(panels, result.tables["spot_profiles"].iterrows(), strict=True):
        assert means(ax)["mut"].get_xdata().tolist() == [0, 2, 6, 24]
        np.testing.assert_allclose(means(ax)["mut"].get_ydata(), profile[4:], atol=1e-5)


def test_clusters_of_genes_follow_the_sheet_too():
    clustered = somics.cluster_table(STUDY.counts, 3, **OPTIONS)
    assert len(plot.modules(clustered).axes) == 3
    assert list(means(plot.profiles(clustered, cluster=0))) == ["wt", "mut"]
    ticks = plot.profiles(clustered, cluster=0, by="strain").get_xticklabels()
    assert [tick.get_text() for tick in ticks] == ["wt", "mut"]


def test_portraits_lie_in_the_grid_of_the_design(result):
    places = {ax.get_title(): ax.get_subplotspec() for ax in plot.portraits(result).axes}
    assert places["mut, hour 2"].get_geometry() == (2, 4, 5, 5)
    assert len(plot.portraits(result, by=[]).axes) == 16 + 1


def test_a_difference_is_the_second_less_the_first(result):
    portraits = GeneMap.of(result).portraits.astype(float)
    change = portraits[:, 8:].mean(axis=1) - portraits[:, 0]
    reach = np.nanmax(abs(change))
    expected = paint(colors.ramp_codes(change, -reach, reach), colors.Scale(colors.DIVERGING))
    ax = plot.portrait_difference(result, "s0", "mut", by="strain")
    np.testing.assert_allclose(ax.collections[0].get_facecolors(), expected, atol=0.02)
    with pytest.raises(ValueError, match="'ko' is no sample and no group"):
        plot.portrait_difference(result, "s0", "ko")


def test_spots_and_their_terms_are_named(result):
    where = result.tables["spots"]["high_in"].tolist()
    assert plot.spots(result).get_legend().texts[1].get_text() == f"1: {where[1]}"
    with pytest.raises(ValueError, match="has no terms"):
        plot.terms(result)
    sets = {name: STUDY.modules.index[STUDY.modules == name] for name in where}
    ax = plot.terms(result.enrich(sets, background="all"))
    assert [tick.get_text() for tick in ax.get_yticklabels()] == where
    assert ax.collections[0].get_offsets().tolist() == [[n, n] for n in range(4)]
    with pytest.raises(ValueError, match="a map of an expression table's genes"):
        plot.portraits(somics.map_table(np.eye(4)))
