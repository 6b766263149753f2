import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import false_discovery_control, fisher_exact

import somics
from somics.enrich import best_identifiers, enrich, read_gene_sets
from somics.workflows.enriching import enriched

SETS = {"first": ["A", "B", "UNMEASURED"], "second": ["B", "C"]}


@given(seed=st.integers(0, 1000), count=st.integers(2, 6))
def test_p_values_are_fishers_and_the_correction_counts_every_test(seed, count):
    rng = np.random.default_rng(seed)
    genes, clusters = np.array([f"g{n}" for n in range(40)]), np.arange(40) % count
    sets = {f"set{n}": rng.choice(genes, n, replace=False) for n in (1, 2, 9, 30)}
    sets["planted"] = genes[clusters == 0]
    known = np.isin(genes, np.concatenate(list(sets.values())))
    tests = {}
    for cluster in set(clusters[known]):
        for term, members in sets.items():
            inside, member = clusters[known] == cluster, np.isin(genes[known], members)
            counts = [[sum(a & b) for a in (inside, ~inside)] for b in (member, ~member)]
            tests[cluster, term] = (counts[0][0], fisher_exact(counts, "greater").pvalue)
    expected = pd.DataFrame(tests, index=["overlap", "p_value"]).T
    expected["fdr"] = false_discovery_control(expected["p_value"].clip(upper=1))
    expected = expected[expected["overlap"] > 0].sort_index()

    table = enrich(genes, clusters, sets).table.set_index(["cluster", "term"]).sort_index()
    assert table.index.tolist() == expected.index.tolist()
    np.testing.assert_allclose(table[expected.columns], expected, rtol=1e-9)
    assert table.loc[(0, "planted"), "genes"] == ", ".join(sets["planted"])


def test_the_background_can_be_all_measured_genes():
    result = enrich(["a  ", " B", "c", "d"], [0, 0, 1, 1], SETS, background="all")
    assert (result.matched, result.identifiers) == (3, 4)
    assert result.best(1, fdr=1).iloc[0].to_dict() == {
        "cluster": 0,
        "term": "first",
        "overlap": 2,
        "size": 2,
        "cluster_size": 2,
        "fold": 2,
        "p_value": pytest.approx(1 / 6),
        "fdr": pytest.approx(4 / 6),
        "genes": "a, B",
    }


def test_a_cluster_of_the_annotated_genes_has_no_term():
    genes, rng = [f"g{n}" for n in range(400)], np.random.default_rng(0)
    sets = {f"set{n}": rng.choice(genes[:200], 30, replace=False) for n in range(20)}
    clusters = np.arange(400) // 200
    assert enrich(genes, clusters, sets).best().empty
    assert len(enrich(genes, clusters, sets, background="all").best(20)) == 20


def test_ensembl_versions_are_passed_over_and_other_dots_are_not():
    sets = {"a": ["ENSG00000000001", "ENSMUSG00000000002.3", "AC004.1"]}
    result = enrich(["ENSG00000000001.12", "ensmusg00000000002", "AC004.2"], [0, 0, 1], sets)
    assert result.matched == 2


def test_spots_are_tested_against_all_clustered_genes_and_symbols_are_kept():
    rows = pd.DataFrame({"cluster": [0, 0, 1, 1, -1], "spot": [0, 0, -1, -1, -1]}, list("vwxyz"))
    genes = pd.Series(list("ABCDE"), rows.index)
    with pytest.warns(UserWarning, match="a few sets"):
        result = enriched(somics.Result(None, rows), {"a": "AB", "b": "CDE"}, genes, None, 1, None)
    spots = result.tables["spot_enrichment"][["spot", "term", "p_value"]]
    assert spots.to_numpy().tolist() == [[0, "a", pytest.approx(1 / 6)]]
    assert result.annotations["gene"].tolist() == list("ABCDE")


def test_repeated_probes_blanks_and_unassigned_rows_change_nothing():
    plain = enrich(list("ABCD"), [0, 0, 1, 1], SETS)
    messy = enrich([*"ABCD", "a", "B /// X", None, " ", "E"], [0, 0, 1, 1, 0, 0, 0, 1, -1], SETS)
    pd.testing.assert_frame_equal(messy.table, plain.table)


def test_a_gene_goes_with_most_of_its_probes():
    table = enrich(list("AAAD"), [0, 1, 1, 0], SETS).table
    assert table[["cluster", "genes", "cluster_size"]].to_numpy().tolist() == [[1, "A", 1]]


def test_size_limits_choose_the_terms():
    genes, clusters = list("ABDE"), [0, 0, 1, 1]
    assert set(enrich(genes, clusters, SETS, min_size=2).table["term"]) == {"first"}
    assert set(enrich(genes, clusters, SETS, max_size=1).table["term"]) == {"second"}
    assert enrich(genes, clusters, SETS, min_size=3).best().empty


def test_no_match_shows_both_kinds_of_identifier():
    with pytest.raises(ValueError, match=r"'1007_s_at'.*'A', 'B'"):
        enrich(["1007_s_at", "1053_at"], [0, 1], SETS)


def test_the_column_of_symbols_is_found():
    annotations = pd.DataFrame({"id": ["p1", "p2"], "call": ["A", "A"], "symbol": ["b", "c"]})
    assert best_identifiers(annotations, SETS) == "symbol"


def test_padded_yeast_names_match_and_shuffled_clusters_have_no_term(data):
    sets = read_gene_sets(data / "yeast/go_slim_mapping.tab.gz")
    genes = pd.read_csv(data / "yeast/diauxic_shift.txt", sep="\t")
    induced = (genes["1230"] > 0).to_numpy(int)
    result = somics.enrich.enrich(genes["GID"], induced, sets)
    assert result.matched > 0.98 * len(genes)
    assert set(result.best(fdr=1e-6)["cluster"]) == {0, 1}
    assert enrich(genes["GID"], np.random.default_rng(0).permutation(induced), sets).best().empty
