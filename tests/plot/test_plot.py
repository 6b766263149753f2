import io

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from sklearn.datasets import load_iris
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from reference import feature_map as reference
from somics import BatchSOM, GranularSOM, map_table, plot
from somics.report import colors

X, SPECIES = load_iris(return_X_y=True, as_frame=True)
X.columns = ["sepal", "width", "petal", r"$\no math$"]


@pytest.fixture(scope="module")
def som():
    return BatchSOM(shape=(2, 5), n_clusters=3).fit(X)


@pytest.fixture
def ax():
    """Axes that must render once the test has drawn on them."""
    figure = Figure(dpi=30)
    yield figure.subplots()
    figure.savefig(io.BytesIO())


def faces(ax):
    return [to_hex(color) for color in ax.collections[0].get_facecolors()]


def rule(som, name):
    return reference.feature_map(X[name].to_numpy(), som.winners(X), 10)


def test_counts_stand_at_their_row_and_column(som, ax):
    assert plot.counts(som, ax=ax) is ax
    written = {text.get_position(): int(text.get_text()) for text in ax.texts}
    assert written == {(x, y): hits for (y, x), hits in np.ndenumerate(som.hits_) if hits}
    assert ax.yaxis_inverted()


def test_the_feature_map_has_the_colours_of_the_rule(som, ax):
    plot.feature_map(som, X, 3, ax=ax)
    assert faces(ax) == [reference.COLORS[color] for color in rule(som, X.columns[3])]


def test_the_comparison_has_the_colours_of_the_rule(som, ax):
    plot.comparison(som, X, "petal", "width", ax=ax)
    expected = reference.comparison(rule(som, "petal"), rule(som, "width"))
    assert faces(ax) == [reference.COLORS[color] for color in expected]


def test_a_plane_is_found_by_name_through_a_pipeline(ax):
    model = make_pipeline(StandardScaler(), BatchSOM(shape=(4, 4))).fit(X)
    plot.component_plane(model, "petal", ax=ax)
    steps = [colors.DIVERGING.index(color) for color in faces(ax)]
    assert np.corrcoef(steps, model[-1].weights_[:, :, 2].ravel())[0, 1] > 0.999


def test_the_u_matrix_is_darkest_at_its_largest(som, ax):
    assert faces(plot.u_matrix(som, ax=ax))[som.u_matrix().argmax()] == colors.SEQUENTIAL[-1]


def test_an_annotation_gets_a_legend(som, ax):
    plot.annotation(som, X, SPECIES, ax=ax)
    assert [text.get_text() for text in ax.get_legend().get_texts()][:3] == ["0", "1", "2"]
    assert faces(ax)[som.winners(X)[0]] == colors.CATEGORIES[0]


def test_many_numbered_classes_are_not_averaged(ax):
    result = map_table(X, labels=np.arange(150) // 10, shape=(4, 4))
    assert "14" in [text.get_text() for text in plot.annotation(result, ax=ax).get_legend().texts]


@pytest.mark.parametrize("topology", ["rectangular", "hexagonal"])
def test_outlines_run_along_the_sides_between_clusters(topology, ax):
    som = BatchSOM(shape=(4, 6), n_clusters=3, topology=topology, toroidal=True).fit(X)
    cells, outlines = plot.clusters(som, ax=ax).collections
    corners = np.array([path.vertices for path in cells.get_paths()])
    assert outlines.get_segments()
    for side in outlines.get_segments():
        owners = np.all([np.isclose(corners, end).all(axis=2).any(axis=1) for end in side], axis=0)
        assert len(set(som.node_clusters_.ravel()[owners])) == 2


def test_profiles_end_with_the_mean(som, ax):
    plot.profiles(som, X, cluster=1, ax=ax)
    assert len(ax.lines) == (som.labels_ == 1).sum() + 1
    assert list(ax.lines[-1].get_ydata()) == pytest.approx(X[som.labels_ == 1].mean())


@pytest.mark.parametrize("model", [GranularSOM(2), BatchSOM(shape=(2, 2), n_clusters=2)], ids=repr)
def test_the_heat_map_finds_planted_markers(model, ax):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 40))).add_prefix("g")
    table.loc[::2, ["g7", "g21"]] += 20
    plot.heatmap(model.fit(table), table, labels=np.arange(30) % 2, n_features=2, ax=ax)
    assert {label.get_text() for label in ax.get_yticklabels()} == {"Cluster", "Class", "g7", "g21"}
    strip = [to_hex(color) for color in ax.images[0].get_array()[0]]
    assert strip == [colors.CLUSTERS[0]] * 15 + [colors.CLUSTERS[1]] * 15


def test_without_axes_a_figure_is_made(som):
    from matplotlib import pyplot

    figure = plot.profiles(som, X, nodes=som.winners(X)[:1]).figure
    assert figure is pyplot.gcf()
    pyplot.close(figure)


def test_mistakes_are_named(som):
    with pytest.raises(ValueError, match="got 'leaf'"):
        plot.component_plane(som, "leaf")
    with pytest.raises(ValueError, match="either nodes or cluster"):
        plot.profiles(som, X)
    with pytest.raises(ValueError, match="Cluster 9: no row"):
        plot.profiles(som, X, cluster=9)
    with pytest.raises(ValueError, match="fit it with n_clusters"):
        plot.clusters(BatchSOM().fit(X))
    with pytest.raises(ValueError, match="needs a BatchSOM or OnlineSOM"):
        plot.counts(GranularSOM(2).fit(X))
