"""The groups and the time axis of a sample sheet."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from somics.data import Table
from somics.data.design import Design, evident_columns, is_time
from somics.steps.replicates import AverageReplicates


def crossed(**columns):
    sheet = pd.DataFrame(product(*columns.values()), columns=list(columns))
    return sheet.set_axis([f"s{n}" for n in range(len(sheet))])


COURSE = crossed(minute=[120, 0, 15], strain=["wt", "mut"], replicate=["r1", "r2"])
CELLS = crossed(cell=["basal", "luminal"], state=["virgin", "pregnant", "lactating"], rep=[1, 2])


def test_a_time_course_has_a_line_per_strain_and_true_distances():
    design = Design.of(COURSE, ["minute", "strain"])
    assert design.axis == "minute"
    assert design.names[:4] == ["wt, minute 0", "wt, minute 15", "wt, minute 120", "mut, minute 0"]
    assert design.groups["x"].tolist() == [0, 15, 120] * 2
    assert design.groups["series"].tolist() == ["wt"] * 3 + ["mut"] * 3
    assert design.codes.tolist() == [2, 2, 5, 5, 0, 0, 3, 3, 1, 1, 4, 4]


@pytest.mark.parametrize(
    ("values", "x"),
    [
        (["Day10", "Day2", "Day0"], [0, 2, 10]),
        (["day-10", "day-2", "day-1"], [1, 2, 10]),
        (["0.5 h", "-1 h", "4 h"], [-1, 0.5, 4]),
        (["30 min", "2 h", "8 h"], [0, 1, 2]),
        (["donor 10", "donor 2", "donor 7"], [0, 1, 2]),
    ],
)
def test_only_times_of_one_unit_are_spaced(values, x):
    assert Design.of(pd.DataFrame({"when": values}), "when").groups["x"].tolist() == x


def test_a_time_is_known_by_its_name_too():
    assert is_time(pd.Series([0, 4], name="Time (h)"))
    assert not is_time(pd.Series([0, 4], name="days_to_death"))


@pytest.mark.parametrize(
    ("sheet", "columns"),
    [
        (COURSE, ["minute", "strain"]),
        (COURSE[COURSE["replicate"] == "r1"], ["minute", "strain"]),
        (COURSE.assign(stressed=COURSE["minute"] > 0), ["minute", "strain"]),
        (CELLS.assign(group=CELLS["cell"] + CELLS["state"], id=CELLS.index), ["cell", "state"]),
        (crossed(drug=["no", "yes"], donor=list("abcd")), ["drug"]),
        (crossed(drug=["no", "yes"], line=list("abcd")), ["drug", "line"]),
        (crossed(drug=["no", "yes"], line=list("abcd"), sex=["f", "m"]), []),
        (pd.DataFrame({"type": ["a", "a", "b", "b", None, "b"]}), []),
        (pd.DataFrame({"age": [str(40 + n // 2) for n in range(40)]}), []),
        (pd.DataFrame(index=["a", "b"]), []),
    ],
)
def test_groups_are_chosen_only_beyond_doubt(sheet, columns):
    assert evident_columns(sheet) == columns


def test_a_wrong_column_is_refused():
    with pytest.raises(ValueError, match=r"`by=hour` is no column.*'minute'"):
        Design.of(COURSE, "hour")
    with pytest.raises(ValueError, match="fewer than two groups"):
        Design.of(COURSE[:2], "strain")


def test_replicates_are_averaged_over_what_was_observed():
    values = np.random.default_rng(0).normal(size=(5, 12))
    values[0, 0] = values[1, :2] = np.nan
    table = Table(values, pd.DataFrame(index=list("abcde")), COURSE, metadata=tuple(COURSE))
    step = AverageReplicates(["strain", "minute"])
    averaged = step.fit_transform(table)
    names = COURSE["strain"] + ", minute " + COURSE["minute"].astype(str)
    expected = table.data.T.groupby(names).mean().T[averaged.features]
    pd.testing.assert_frame_equal(averaged.data, expected)
    assert averaged.metadata == ("minute", "strain")
    assert averaged.column_info.loc["mut, minute 15"].tolist() == [15, "mut"]
    np.testing.assert_array_equal(step.transform(table.data[2:3]), averaged.array()[2:3])


def test_a_sample_with_no_group_is_not_dropped_in_silence():
    sheet = pd.DataFrame({"group": ["a", "b", None]}, list("xyz"))
    with pytest.raises(ValueError, match="no group for 'z'"):
        AverageReplicates().fit(Table(np.ones((1, 3)), pd.DataFrame(index=["gene"]), sheet))
