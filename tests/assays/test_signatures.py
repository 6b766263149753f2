from itertools import product

import pytest

from somics.assays.signatures import kmer_options

PAIRS = ["".join(pair) for pair in product("ACGT", repeat=2)]


@pytest.mark.parametrize(
    ("features", "expected"),
    [
        (PAIRS, {"k": 2, "canonical": False}),
        (["AA", "AC", "AG", "AT", "CA", "CC", "CG", "GA", "GC", "TA"], {"k": 2, "canonical": True}),
        (["CAT", "TAT", "AGA"], {}),  # genes, as it happens
    ],
)
def test_kmer_options_follow_from_the_names(features, expected):
    assert kmer_options(features) == expected
