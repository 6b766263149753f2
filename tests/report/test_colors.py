import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.spatial.distance import pdist

from reference import feature_map as reference
from somics.report import colors
from somics.report.mapped import Mapped, annotation_view
from somics.report.shown import Shown
from somics.report.tracks import track_of
from somics.results.findings import Findings
from somics.som.lattice import Lattice


def names(codes, scale):
    by_color = {color: name for name, color in reference.COLORS.items()}
    return [None if code == colors.NO_VALUE else by_color[scale.colors[code]] for code in codes]


def mapped(values, winners, nodes):
    places = pd.DataFrame({"row": np.minimum(winners, 0), "column": winners})
    return Mapped(Shown(Findings(None, places, shown=pd.DataFrame(values))), Lattice(1, nodes))


@given(
    arrays(float, (16, 2), elements=st.sampled_from([np.nan, -7, -2, 0, 1, 3, 11])),
    arrays(int, 16, elements=st.integers(-1, 7), fill=st.nothing()),
)
def test_feature_maps_and_comparisons_follow_the_rule(values, winners):
    states = mapped(values, winners, 8).feature_states(np.arange(2)).T
    expected = [reference.feature_map(column, winners, 8) for column in values.T]
    assert [names(codes, colors.FEATURE_SCALE) for codes in states] == expected
    compared = names(colors.compare_states(*states), colors.COMPARISON_SCALE)
    assert compared == reference.comparison(*expected)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_constant_feature_is_on_neither_side_of_its_mean(dtype):
    states = mapped(np.full((7, 1), 0.1, dtype), [0, 1] * 3 + [0], 2).feature_states(np.arange(1))
    assert (states == colors.MIXED).all()


def test_colours_come_from_exact_values():
    values = 1e9 + np.array([[0.0], [0.001], [0.003], [0.004]])
    states = mapped(values, range(4), 4).feature_states(np.arange(1))
    assert names(states[:, 0], colors.FEATURE_SCALE) == ["blue", "sky blue", "pink", "red"]


@given(arrays(float, 20, elements=st.floats(-1e6, 1e6, width=32)))
def test_a_ramp_rounds_by_half_a_step_at_most(values):
    low, high = values.min(), values.max()
    step = (high - low) / 254
    assert abs(low + colors.ramp_codes(values, low, high) * step - values).max() <= 0.501 * step


def test_a_ramp_clips_and_marks_missing_values():
    assert list(colors.ramp_codes(np.array([-9, np.nan, 9]), 0, 1)) == [0, colors.NO_VALUE, 254]
    assert list(colors.ramp_codes(np.array([1e30]), 1e30, 1e30)) == [127]


def test_rare_categories_share_one_colour_and_do_not_outvote_a_common_one():
    values = pd.Series([f"rare{i}" for i in range(40)] + ["common"] * 3 + [None])
    view = annotation_view(mapped(np.zeros((44, 1)), [0] * 43 + [1], 2), "kind", values)
    assert view.scale.labels[0] == "common"
    assert view.scale.labels[-1] == "Others"
    assert list(view.codes) == [0, colors.NO_VALUE]
    assert view.values[0] == pytest.approx(3 / 43)


def test_amounts_written_as_text_are_averaged():
    values = pd.Series([str(number) for number in range(20)] + [None])
    view = annotation_view(mapped(np.zeros((21, 1)), [0] * 10 + [1] * 11, 2), "age", values)
    assert list(view.values) == [4.5, 14.5]


# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
PROTANOPIA = [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]]
DEUTERANOPIA = [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]]


@pytest.mark.parametrize("vision", [PROTANOPIA, DEUTERANOPIA], ids=["protan", "deutan"])
@pytest.mark.parametrize(
    "palette",
    [colors.FEATURE_SCALE.colors, colors.CATEGORIES[:6], colors.CLUSTERS[:6]],
    ids=["feature map", "classes", "clusters"],
)
def test_colours_stay_apart_for_colour_blind_readers(palette, vision):
    rgb = np.array([list(bytes.fromhex(color[1:])) for color in palette]) / 255
    seen = (rgb**2.2 @ np.transpose(vision)).clip(0, 1) ** (1 / 2.2)
    assert pdist(seen).min() > 0.15


def test_numbers_in_text_go_in_their_order_and_keep_their_rows():
    minutes = ["10", "5", "120", "5", "10", "120"]
    track = track_of("minutes", pd.Series(minutes))
    assert track.scale.labels == ["5", "10", "120"]
    assert [track.scale.labels[code] for code in track.codes] == minutes
