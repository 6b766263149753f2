import numpy as np
import pytest

from somics import InputError
from somics.io.clsom import read_clsom

CLSOM = (
    "XSIZE=5\nYSIZE=2\n007\t4\t0\t0.01\t1.5\t-2\nnan\t0\t1\t0.2\t\t3\nlost\t-1\t-1\tNA\tNA\tNA\n"
)


def read(tmp_path, text):
    path = tmp_path / "CLSOM.txt"
    path.write_text(text, encoding="utf-8", newline="")
    return read_clsom(path)


@pytest.mark.parametrize(
    "text",
    [
        CLSOM,
        CLSOM.replace("\n", "\t\r\n"),
        "\ufeffMy map\n\n" + CLSOM.replace("SIZE=", "size = ") + "\n\n",
        CLSOM.replace("\t", ";").replace(".", ",").replace("=5", "=5;;;;;"),
        CLSOM.replace("\t4\t0", "\t5\t1").replace("\t0\t1\t", "\t1\t2\t"),
        CLSOM.replace("007", "name\tx\ty\tp\tExperiment 1\tExperiment 2\n007"),
    ],
    ids=["plain", "trailing tabs", "title", "semicolons", "counted from 1", "header"],
)
def test_x_is_the_column_however_the_file_was_saved(tmp_path, text):
    clsom = read(tmp_path, text)
    assert clsom.shape == (2, 5)
    assert list(clsom.winners) == [4, 5, -1]
    assert list(clsom.profiles.index) == ["007", "nan", "lost"]
    assert list(clsom.profiles.columns) == ["Experiment 1", "Experiment 2"]
    np.testing.assert_array_equal(clsom.p_values, [0.01, 0.2, np.nan])
    np.testing.assert_array_equal(clsom.profiles, [[1.5, -2], [np.nan, 3], [np.nan, np.nan]])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("gene\ta\tb\ng1\t1\t2\n", "no CLSOM file"),
        ("XSIZE=5\nYSIZE=2\n", "holds no values"),
        (CLSOM.replace("=5", "=9999999"), "line 2: a map must have from 1 to 1,000,000 nodes"),
        (CLSOM.replace("\t4\t", "\t7\t"), "line 3: x = '7', y = '0' is no node"),
        (CLSOM.replace("007", "A title\t\t\t\t\t\n007"), "line 3: x = ''"),
        (CLSOM.replace("\t4\t", "\t1.5\t"), "line 3: x = '1.5'"),
        (CLSOM.replace("\t-2", ""), "line 3 has 5 fields, not 6"),
        (CLSOM.replace("1.5", "high"), "line 3.*high"),
        ("XSIZE=5\nYSIZE=2\ng\t0\t0\t0.5\n", "line 3 must hold"),
        ("XSIZE=2\nYSIZE=1\n0\t0\t1\t0\t0.5\n1\t0\t0\t0\t0.5\n", "weights"),
    ],
)
def test_a_fault_is_named_with_its_file_and_line(tmp_path, text, message):
    with pytest.raises(InputError, match=f"CLSOM.txt: .*{message}"):
        read(tmp_path, text)
