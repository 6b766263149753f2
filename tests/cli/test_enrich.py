from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from written import contents

SYMBOLS = [f"Gene{n}" for n in range(40)]


@pytest.fixture(autouse=True)
def probes(run):
    """A result with two clusters of probes, each of which is one gene set."""
    values = np.random.default_rng(0).normal(size=(40, 4)) + np.repeat([[0], [9]], 20, axis=0)
    table = pd.DataFrame(values, [f"{n}_at" for n in range(40)], list("abcd")).rename_axis("probe")
    table.insert(0, "symbol", SYMBOLS)
    table.to_csv("probes.tsv", sep="\t")
    sets = [["=LOW</script>", "na", *SYMBOLS[:20]], ["HIGH", "na", *SYMBOLS[20:]]]
    Path("sets.gmt").write_text("\n".join(map("\t".join, sets)).replace("Gene", "GENE"))
    run("map probes.tsv -k 2 --transform none -o out")
    return table


def test_symbols_are_found_among_the_annotations(run, summary):
    Path("probes.tsv").unlink()  # the result has kept them
    output = run("enrich out --gene-sets sets.gmt")
    assert "Matched 40 of 40 identifiers (symbol)" in output
    assert "2 of 2 clusters" in output
    table = pd.read_csv("out/enrichment.tsv", sep="\t")
    assert dict(zip(table["term"], table["overlap"], strict=True)) == {
        "'=LOW</script>": 20,
        "HIGH": 20,
    }
    page = Path("out/report.html").read_text(encoding="utf-8")
    assert '"HIGH"' in page
    assert "LOW</script>" not in page
    assert "enrichment.tsv" in summary("out")["files"]


@pytest.mark.parametrize(
    "option", ["--table moved.tsv", "--table moved.tsv --genes symbol", "--genes symbols.tsv"]
)
def test_other_sources_of_symbols_give_the_same_result(run, probes, option):
    run("enrich out --gene-sets sets.gmt")
    expected = contents("out")
    Path("probes.tsv").unlink()
    probes[::-1].to_csv("moved.tsv", sep="\t")
    probes["symbol"][::-1].to_csv("symbols.tsv", sep="\t")
    run(f"enrich out --gene-sets sets.gmt {option}")
    assert contents("out") == expected


def test_genes_in_columns_match_by_their_ids(run, probes):
    probes.set_index("symbol").T.to_csv("samples.tsv", sep="\t")
    run("map samples.tsv --transpose -k 2 --transform none -o out")
    assert "Matched 40 of 40 identifiers (id)" in run("enrich out --gene-sets sets.gmt")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("out --genes id", "none of the identifiers ('0_at'"),
        ("out --genes name", "there are 'id', 'symbol'"),
        ("out --min-size 5 --max-size 2", "max_size"),
        (".", "holds no result"),
    ],
)
def test_a_failure_is_one_line_and_changes_nothing(fail, line, cause):
    before = contents("out")
    assert cause in fail(f"enrich {line} --gene-sets sets.gmt")
    assert contents("out") == before


def test_symbols_from_a_file_stay_with_the_result(run, probes):
    probes.drop(columns="symbol").to_csv("bare.tsv", sep="\t")
    probes["symbol"].to_csv("symbols.tsv", sep="\t")
    run("map bare.tsv -k 2 --transform none -o out")
    run("enrich out --gene-sets sets.gmt --genes symbols.tsv")
    assert "Matched 40 of 40 identifiers (gene)" in run("enrich out --gene-sets sets.gmt")


def test_the_background_can_be_all_genes(run):
    Path("one.gmt").write_text("\t".join(["LOW", "na", *SYMBOLS[:20]]))
    assert "0 of 2 clusters" in run("enrich out --gene-sets one.gmt")
    assert "1 of 2 clusters" in run("enrich out --gene-sets one.gmt --background all")


def test_probes_without_symbols_get_advice(run, fail, probes):
    probes.drop(columns="symbol").to_csv("bare.tsv", sep="\t")
    run("map bare.tsv -k 2 --transform none -o out")
    assert "--genes or --table" in fail("enrich out --gene-sets sets.gmt")
