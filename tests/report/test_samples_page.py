import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

import somics
from somics import plot
from somics.plot import samples
from somics.report import colors, draw

NAMES = [f"<b>s{number}" for number in range(18)]
GROUPS = np.arange(18) % 3


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    """A study with a sheet, as it is read back from its folder."""
    rng = np.random.default_rng(0)
    counts = rng.poisson(rng.lognormal(5, 1, (400, 3))[:, GROUPS])
    frame = pd.DataFrame(counts, [f"gene{number}" for number in range(400)], NAMES)
    columns = {"age": np.arange(18) + 40, "minute": np.array([120, 15, 0])[GROUPS], "strain": "wt"}
    folder = tmp_path_factory.mktemp("study") / "out"
    options = {"metadata": pd.DataFrame(columns, NAMES), "counts": True, "resamples": 20}
    somics.cluster_table(frame, transpose=True, output=folder, **options)
    return somics.Result.load(folder)


@pytest.fixture
def ax():
    return Figure().subplots()


def test_the_page_has_the_sheet_the_consensus_and_the_curve(view, result):
    viewer = view(draw(result).html)
    page = viewer.page
    tracks = page.locator("#color-by option").all_text_contents()
    assert tracks[:2] == ["Cluster", "minute"]
    assert set(tracks[2:]) == {"age", "strain", "library size"}
    assert viewer.text("#track-legends dd >> nth=0").split() == ["0", "15", "120"]
    assert viewer.text("#associations tbody tr >> nth=0").split()[:2] == ["minute", "1.000"]
    together, apart = viewer.colors([(0.2, 0.25), (0.2, 0.9)], "#consensus")
    assert (together, apart) == (colors.SEQUENTIAL[-1], colors.SEQUENTIAL[0])
    page.hover("#curve")
    assert "Stability without clusters" in viewer.text("#tooltip")
    page.hover("#heatmap", position={"x": 5, "y": 64})
    assert viewer.text("#tooltip").startswith("<b>s")
    assert "minute: " in viewer.text("#tooltip")
    name, change = result.tables["markers"].iloc[0][["feature", "log2_fold_change"]]
    assert viewer.text("#clusters .terms li >> nth=0").split()[1:] == [name, f"{change:+.1f}"]


def test_a_page_says_when_there_are_no_clusters(view):
    noise = somics.cluster_table(np.random.default_rng(0).normal(size=(40, 5)), resamples=5)
    assert "no evidence of clusters" in view(draw(noise).html).text("#notes")


def test_the_heat_map_has_tracks_markers_and_names(result, ax):
    plot.heatmap(result, tracks=["minute", "age"], n_features=6, ax=ax)
    lines = [label.get_text() for label in ax.get_yticklabels()]
    assert lines[:3] == ["Cluster", "minute", "age"]
    assert set(lines[3:]) == set(result.tables["markers"].groupby("cluster").head(2)["feature"])
    order = [NAMES.index(label.get_text()) for label in ax.get_xticklabels()]
    minutes = [to_hex(color) for color in ax.images[0].get_array()[1]]
    assert len(set(zip(GROUPS[order], minutes, strict=True))) == len(set(minutes)) == 3
    with pytest.raises(ValueError, match="no annotation 'sex'"):
        plot.heatmap(result, tracks=["sex"], ax=ax)


def test_the_projection_keeps_the_distances_of_three_groups(result, ax):
    points = samples.projection(result, color="minute", ax=ax).collections[0].get_offsets()
    rows = result.shown.to_numpy()
    found, expected = (np.linalg.norm(X[0] - X[1:3], axis=1) for X in (points, rows))
    assert list(found) == pytest.approx(expected, rel=0.02)
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["0", "15", "120"]


def test_the_consensus_is_in_blocks_and_the_curve_is_the_table(result, ax):
    image = samples.consensus(result, ax=ax).images[0].get_array()
    dark = image[..., 0] < 0.5
    assert (dark == np.kron(np.eye(3), np.ones((6, 6)))).all()
    line = samples.stability(result, ax=Figure().subplots()).lines[0]
    assert list(line.get_ydata()) == result.tables["counts"]["stability"].tolist()
