from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import somics
from reference.assembly import genome
from somics.steps.signatures import WhitenSignatures


def fasta(path, **records):
    path.write_text("".join(f">{name}\n{bases}\n" for name, bases in records.items()))
    return path


@pytest.fixture
def references(tmp_path):
    return [fasta(tmp_path / f"{n}.fa", chromosome=genome(n, 400_000)[:300_000]) for n in range(3)]


def test_whitening_evens_out_the_noise_in_any_order(references):
    profiles = somics.kmer_profiles(references, k=3, window=500)
    step = WhitenSignatures(k=10)
    white = pd.DataFrame(step.fit_transform(profiles), profiles.index)
    noise = np.linalg.eigvalsh(white.sub(white.groupby("file").transform("mean")).cov())
    np.testing.assert_allclose(noise, [0] * 22 + [1] * 10, atol=0.2)
    step.fit(profiles.sample(frac=1, random_state=0))
    np.testing.assert_array_equal(step.transform(profiles[7:8]), white[7:8])
    with pytest.raises(ValueError, match="each row's record"):
        step.fit(profiles.to_numpy())


def test_maps_are_whitened_unless_they_cannot_or_must_not_be(references):
    def steps(**options):
        return list(somics.map_table(references, shape=(2, 2), **options).model.named_steps)

    assert steps() == ["whiten", "model"]
    assert steps(transform="none") == steps(window=0) == ["model"]


# A short piece of the fourth genome can pass for one of the others.
@pytest.mark.parametrize(("size", "genomes"), [(2000, 3), (30_000, 4)])
def test_a_saved_map_names_new_sequences_or_says_unknown(references, tmp_path, size, genomes):
    somics.map_table(references, output=tmp_path / "map")
    pieces = {
        f"{n}_{start}": genome(n, 400_000)[start : start + size]
        for n in range(genomes)
        for start in range(300_000, 370_000, 7000)
    }
    found = somics.predict(tmp_path / "map", fasta(tmp_path / "new.fa", **pieces), window=0)
    expected = np.repeat(["0.fa", "1.fa", "2.fa", "unknown"][:genomes], 10)
    assert (found.assignments["genome"] != expected).sum() <= 2
    assert found.assignments["outside"].equals(found.assignments["genome"] == "unknown")


def test_an_island_is_the_most_foreign(tmp_path):
    host = genome(0, 600_000)
    path = fasta(tmp_path / "a.fa", a=host[:200_000] + genome(1, 20_001)[:20_000] + host[200_000:])
    scores = somics.map_table(path).tables["foreignness"].set_index("position")["foreignness"]
    assert sorted(scores.nlargest(4).index) == [200_000, 205_000, 210_000, 215_000]
    assert scores.median() == pytest.approx(1, abs=0.01)


def test_map_bins_lists_every_record_and_needs_k(run, fail, tmp_path):
    fasta(tmp_path / "a.fa", a=genome(0, 30_000), short="ACGT" * 10, b=genome(1, 30_000))
    assert "somics bin" in fail("map a.fa --bins -o out")
    run("map a.fa --bins -k 2 -o out")
    bins = pd.read_csv("out/bins.tsv", sep="\t", index_col="record")
    assert bins["windows"].to_dict() == {"a": 6, "short": 0, "b": 6}
    assert bins.loc["short", "bin"] == -1
    assert Path("out/bins/unbinned.fasta").read_text().startswith(">short\n")


def test_columns_added_to_a_table_of_signatures_are_no_features(references, run, summary):
    run("kmers -k 2 -o k.tsv", *references)
    table = pd.read_csv("k.tsv", sep="\t")
    table.assign(site="soil", depth=table.index * 1.5).to_csv("k.tsv", sep="\t", index=False)
    run("map k.tsv -o out")
    assert summary("out")["input"]["features"] == 10


def test_a_window_of_0_is_the_whole_record(references):
    whole = somics.kmer_profiles(references, window=None)
    pd.testing.assert_frame_equal(somics.kmer_profiles(references, window=0), whole)
