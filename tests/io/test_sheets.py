import numpy as np
import pandas as pd
import pytest

import somics
from somics.data import Table
from somics.io.sheets import join_sheet

NAMES = ["1-a", "1-b", "2-a", "2-b"]
DIET = ["lean", "high fat", "lean", "high fat"]
LINES = [f"{name},{diet}" for name, diet in zip(NAMES, DIET, strict=True)][::-1]
BODY = "\n".join(LINES) + "\n"


def table_of(columns, rows=("1", "2", "3", "4", "9")):
    values = np.ones((len(rows), len(columns)))
    return Table(values, pd.DataFrame(index=list(rows)), pd.DataFrame(index=list(columns)))


SHEETS = {
    "plain": "sample,diet\n" + BODY,
    "semicolons and a mark": "\ufeffsample;diet\r\n" + BODY.replace(",", ";"),
    "titled": "Study 12,,\n\nsample,diet,\n" + BODY.replace("\n", ",\n") + ",,\n",
    "commented": "# made by hand, in May\nsample,diet\n" + BODY,
    "qiime": "#SampleID\tdiet\n#q2:types\tcategorical\n" + BODY.replace(",", "\t"),
    "r": '"diet"\n' + "".join('"{}" "{}"\n'.format(*line.split(",")) for line in LINES),
    "numbered": ",sample,diet\n" + "".join(f"{i},{line}\n" for i, line in enumerate(LINES, 1)),
    "key last": "diet,id\n" + "".join("{1},{0}\n".format(*line.split(",")) for line in LINES),
    "illumina": "[Header],\nDate,1 May\n[Data],\nSample_ID,diet\n" + BODY,
    "across": f"sample,{','.join(NAMES)}\ndiet,{','.join(DIET)}\n",
    "grouped headings": "Who,What,\nsample,diet,age\n" + BODY.replace("\n", ",3\n"),
    "lanes": "sample,diet\n" + BODY + BODY,
}


@pytest.mark.parametrize("text", SHEETS.values(), ids=SHEETS)
def test_sheets_as_people_save_them(write, text):
    table, unlisted = join_sheet(table_of([*NAMES, "length"]), write(text))
    assert table.column_info["diet"].tolist()[:4] == DIET
    assert (table.samples, unlisted) == ("columns", ["length"])
    assert "diet" in table.metadata


@pytest.mark.parametrize(
    "spell",
    [
        lambda name: "X" + name.replace("-", "."),
        str.upper,
        "out/{0}/{0}.bam".format,
        "LFQ intensity {}".format,
        "{}.mzML Peak area".format,
        "{}_Aligned.sortedByCoord.out.bam".format,
    ],
)
def test_names_as_programs_spell_them(spell):
    sheet = pd.DataFrame({"diet": DIET}, NAMES)[::-1]
    table, _ = join_sheet(table_of([*map(spell, NAMES)]), sheet)
    assert table.column_info["diet"].tolist() == DIET


def test_rows_that_either_side_lacks_are_named():
    sheet = pd.DataFrame({"diet": DIET, "id": [*NAMES[:3], "3-a"]})
    with pytest.warns(UserWarning, match="3-a|2-b") as caught:
        table, _ = join_sheet(table_of("xy", NAMES), sheet)
    assert len(caught) == 2
    assert table.samples == "rows"
    assert table.row_info["diet"].isna().tolist() == [False, False, False, True]


def test_lines_that_contradict_each_other_give_no_value(write):
    with pytest.warns(UserWarning, match="'1-a' more than once"):
        table, _ = join_sheet(table_of(NAMES), write(f"sample,diet\n{BODY}1-a,none\n"))
    assert table.column_info["diet"].isna().tolist() == [True, False, False, False]


def test_events_get_the_line_of_their_file():
    files = pd.DataFrame({"file": pd.Categorical(["b.fcs", "a.fcs", "b.fcs"])})
    events = Table(np.ones((3, 1)), files, pd.DataFrame(index=["CD3"]), "fcs")
    sheet = pd.DataFrame({"donor": [1, 2], "path": ["C:\\run\\a.FCS", "b"]})
    donors = join_sheet(events, sheet)[0].row_info["donor"]
    assert (donors.dtype, donors.tolist()) == ("category", ["2", "1", "2"])


def test_a_sheet_of_other_samples_is_refused(write):
    with pytest.raises(somics.InputError, match="names neither"):
        join_sheet(table_of("wxyz", "pq"), write("sample,diet\n" + BODY))
