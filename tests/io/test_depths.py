import numpy as np
import pandas as pd
import pytest

from somics import InputError
from somics.io.depths import read_depths

LENGTHS = pd.Series({"007": 3000, "NA": 2000, "tiny": 200})
JGI = "contigName|contigLen|totalAvgDepth|a.bam|a.bam-var|b.bam|b.bam-var\n"


def read(tmp_path, text, name="depth.txt"):
    (tmp_path / name).write_text(text.replace("|", "\t"), encoding="utf-8")
    return read_depths(tmp_path / name, LENGTHS, np.arange(2))


@pytest.mark.parametrize(
    "text",
    [
        JGI + "NA|2000|7|3|9|4|9\n007|3e+03|3|1|9|2|9\nfiltered|500|2|1|1|1|1\n",
        "Contig|a Mean|a Trimmed Mean|a Length|b Mean|b RPKM\n007|1|9|3000|2|9\nNA|3|9|2000|4|9\n",
        "contig|a|b\r\n007 flag=1|1|2\r\nNA|3|4\r\n",
        "|1|2\n007|1|2\nNA|3|4\n",
        "id|length|a|b\n007|3000|1|2\nNA|2000|3|4\n",
        "id a b\n007 1 2\nNA 3 4\n",
        "Depths of run 7\n\nid;a;b;\n007;1;2;\n;;;\nNA;3;4;\n",
        "id;a;b\n007;1,0;2\nNA;3;4,00\n",
        "id|a|remark|b\n007|1|a plasmid?|2\nNA|3||4\n",
        "\ufeffNA|3|4\n007|1|2\n",
    ],
)
def test_each_layout_gives_the_depths_by_name(tmp_path, text):
    np.testing.assert_array_equal(read(tmp_path, text), [[1, 2], [3, 4], [np.nan, np.nan]])


def test_commas_and_samtools(tmp_path):
    assert read(tmp_path, "id,a\n007,1\nNA,3\n", "depth.csv")["a"].tolist()[:2] == [1, 3]
    text = "#rname|startpos|endpos|coverage|meandepth\n007|1|3000|99|1\nNA|1|2000|98|3\n"
    assert read(tmp_path, text).dropna().to_dict("list") == {"meandepth": [1, 3]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id|a\n007|1\n", "no depth for 1 contig: 'NA'"),
        ("id|a\n007|1\nNA|1\nother|1\n", "1 contig that the assembly lacks: 'other'"),
        ("id|a\n007|1\nNA|1\nNA|2\n", "several lines for 'NA'"),
        ("id|a|a\n007|1|1\nNA|1|1\n", "several columns named 'a'"),
        ("id|a\n007|1\nNA|-1\n", "'NA' has '-1' under 'a'"),
        ("id|a\n007|\nNA|1\n", "'007' has '' under 'a'"),
        ("id|a|b\n007|1|n.d.\nNA|1|2\n", "'007' has 'n.d.' under 'b'"),
        ("id|a|b\n007|1|1,234\nNA|1|2,345\n", "'007' has '1,234' under 'b'"),
        ("id|a\n", "holds no depths"),
        ("id|a RPKM\n007|1\nNA|1\n", "no column of mean depths"),
        (JGI + "007|3000|1|1|1|1|1\nNA|2001|1|1|1|1|1\n", "2,001 bases, and the assembly 2,000"),
        ("", "holds no values"),
    ],
)
def test_a_mismatch_is_an_error(tmp_path, text, message):
    with pytest.raises(InputError, match=f"depth.txt: .*{message}"):
        read(tmp_path, text)
