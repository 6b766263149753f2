import pytest

from somics import InputError
from somics.io.labels import read_labels

IDS = ["s 1", "007", "NA"]


@pytest.mark.parametrize(
    "text",
    [
        "3 2 1\n# ALL AML\n0 1 0\n",
        "3\t2\t1\t\r\n#ALL\tAML\r\n\r\n0\t1\r\n0\r\n",
        "3 2 1\n# ALL AML\n2 1 2\n",
        "3 2 1\n# AML ALL\nALL AML ALL\n",
        "007\tAML\nNA\tALL\ns 1\tALL\nother\tCLL\n",
        '\ufeffOur labels\n\nsample;class;\n"s 1";ALL;\n007; AML ;\n;;\nNA;ALL;\n',
        "class,id\nALL,s 1\nAML,007\nALL,NA\n",
        '"x"\n"s 1" "ALL"\n"007" "AML"\n"NA" "ALL"\n',
        '"","id","class"\n"1","s 1","ALL"\n"2","007","AML"\n"3","NA","ALL"\n',
    ],
)
def test_every_form_gives_the_same_labels(write, text):
    labels = read_labels(write(text), IDS)
    assert labels.to_dict() == {"s 1": "ALL", "007": "AML", "NA": "ALL"}


def test_codes_from_zero_count_the_names_and_say_so(write):
    with pytest.warns(UserWarning, match="as GenePattern does"):
        assert read_labels(write("3 2 1\n# A B\n1 0 1\n"), IDS).tolist() == ["B", "A", "B"]


def test_numeric_labels_are_not_taken_for_ids(write):
    labels = read_labels(write("1,2\n2,1\n3,1\n"), ["1", "2", "3"])
    assert labels.tolist() == ["2", "1", "1"]


def test_an_id_without_a_label_is_missing(write):
    with pytest.warns(UserWarning, match="has no line for 'NA'"):
        labels = read_labels(write("s 1,None\n007,\n"), IDS)
    assert labels.isna().tolist() == [False, True, True]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("2 2 1\n# A B\n0 1\n", "2 samples, but the table has 3 rows.*`transpose`"),
        ("3 2 1\n# A B\n0 1\n", "declares 3 samples, but 2 labels"),
        ("3 2 1\n# A B\n0 1 2\n", "declares 2 classes"),
        ("#numeric\n#dose\n1 2 3\n", "numeric profiles"),
        ("a,A\nb,B\n", "none of its ids"),
        ("007,A,x\nNA,B,y\n", "line 1 has 3 fields"),
        ("007,A\n007,B\n", "line 2 labels '007' 'B', after 'A'"),
    ],
)
def test_a_fault_is_named(write, text, message):
    with pytest.raises(InputError, match=f"table.txt: .*{message}"):
        read_labels(write(text), IDS)


def test_names_in_order_of_first_appearance(data):
    path = data / "formats/cls/Breast_A.cls"
    codes = path.read_text().splitlines()[2].split()
    assert read_labels(path, map(str, range(98))).tolist() == [f"A{code}" for code in codes]
