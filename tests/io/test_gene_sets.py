import gzip

import pytest

from somics import InputError
from somics.io.gene_sets import read_gene_sets

GMT = "first\tna\tA\tB\tA\nsecond set\t\tC\n"
GO_SLIM = (
    "YAL001C\tTFC3\tS000000001\tC\tnucleus\tGO:0005634\tORF|Verified\n"
    "YAL002W\t\tS000000002\tC\tnucleus\tGO:0005634\tORF|Verified\n"
    "YAL003W\tEFB1\tS000000003\tP\tbiological process\tGO:0008150\tORF|Verified\n"
    "YAL003W\tEFB1\tS000000003\tF\tother\t\tORF|Verified\n"
)


def read(tmp_path, text):
    (tmp_path / "sets.txt").write_text(text, encoding="utf-8", newline="")
    return read_gene_sets(tmp_path / "sets.txt")


@pytest.mark.parametrize(
    "text",
    [
        GMT,
        "\ufeff" + GMT.replace("\n", "\t\t\r\n\r\n"),
        GMT.replace("\t", ";"),
        GMT.replace("\t", ","),
        "My sets\n# name\tnote\tgenes\n" + GMT.replace("\tB", '\t" B "'),
        GMT + GMT,
        "first\tA\tB\nsecond set\tC\n",
        "first\tabout\tA\tB\nsecond set\tmore\tC\n",
        "first\tsecond set\nna\tsome words\nA\tC\nB\n",
    ],
)
def test_gmt_as_people_save_it(tmp_path, text):
    assert dict(read(tmp_path, text)) == {"first": ("A", "B"), "second set": ("C",)}


def test_gmx_without_descriptions_is_known_by_its_name(write):
    sets = read_gene_sets(write("one\ttwo\nA\tC\nB\tD\n\tE\n", "sets.gmx"))
    assert dict(sets) == {"one": ("A", "B"), "two": ("C", "D", "E")}


def test_gaf_drops_denials_and_roots_and_knows_unshared_synonyms(tmp_path):
    line = "DB\t{}\t{}\t{}\tGO:{:07}\tPMID:1\tIDA\t\tP\ta name\t{}\tgene\ttaxon:1\t20200101\tDB\n"
    rows = [
        ("P1", "Abc", "enables", 7, "YAL1|p40"),
        ("P2", "Def", "NOT|enables", 7, "p40|Abc"),
        ("P2", "Def", "", 8150, ""),
    ]
    sets = read(tmp_path, "!gaf-version: 2.2\n" + "".join(line.format(*row) for row in rows))
    assert dict(sets) == {"GO:0000007": ("Abc",)}
    assert {sets.resolve(name) for name in ("P1", "yal1", "Abc")} == {"ABC"}
    assert not sets.knows("p40")


def test_go_slim_knows_each_name_of_a_gene_and_drops_the_roots(tmp_path):
    (tmp_path / "mapping.gz").write_bytes(gzip.compress(GO_SLIM.encode()))
    sets = read_gene_sets(tmp_path / "mapping.gz")
    assert dict(sets) == {"nucleus (GO:0005634)": ("YAL001C", "YAL002W")}
    assert {sets.resolve(name) for name in ("yal001c ", "Tfc3", "S000000001")} == {"YAL001C"}
    assert sets.knows("EFB1")
    assert not sets.knows("")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no values"),
        ("A\nB\n", "no gene sets"),
        ("first some words A B\n", "with tabs"),
        (GMT + "first\tna\tZ\n", "line 3 repeats the set 'first'"),
    ],
)
def test_other_files_are_refused_by_name(tmp_path, text, cause):
    with pytest.raises(InputError, match=rf"sets\.txt: .*{cause}"):
        read(tmp_path, text)
