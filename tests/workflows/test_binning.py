from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import somics
from reference.assembly import assembly, genome, write

# The twins differ in depth alone, and "c" and "d" in their words alone.
GENOMES = {"twin1": (1, [30, 4]), "twin2": (1, [5, 25]), "c": (2, [12, 12]), "d": (3, [12, 12])}


@pytest.fixture(scope="module")
def contigs():
    table = assembly(GENOMES)
    table.loc["short"] = ["ACGT" * 100, None, 1, 1]
    table.loc["gap"] = ["N" * 3000, None, 0, 0]
    return table


def genomes_in_bins(result):
    """Return the genomes of which each bin holds nearly all. It must hold next to nothing else."""
    bins = result.tables["bins"]
    shares = pd.crosstab(
        bins["bin"],
        bins["record"].str.split("_").str[0],
        bins["length"],
        aggfunc="sum",
        normalize="columns",
    ).drop(-1, errors="ignore")
    assert ((shares < 0.03) | (shares > 0.9)).all(axis=None)
    return sorted(" ".join(row.index[row > 0.9]) for _, row in shares.iterrows())


def test_words_part_genomes_and_depths_part_twins(contigs, tmp_path):
    fasta, depth = write(contigs, tmp_path)
    assert genomes_in_bins(somics.bin_contigs(fasta, depth)) == ["c", "d", "twin1", "twin2"]
    assert genomes_in_bins(somics.bin_contigs(fasta)) == ["c", "d", "twin1 twin2"]
    assert genomes_in_bins(somics.bin_contigs(fasta, min_bin=800_000)) == ["twin1 twin2"]


@pytest.mark.parametrize("count", [1, 2, 9])
@pytest.mark.parametrize("samples", [1, 40])
def test_the_number_of_genomes_is_found(count, samples, tmp_path):
    rng = np.random.default_rng(count)
    genomes = {
        f"g{n}": (n, rng.lognormal(2, 1, samples) * (rng.random(samples) < 0.8))
        for n in range(count)
    }
    result = somics.bin_contigs(*write(assembly(genomes, 400_000, count), tmp_path))
    assert genomes_in_bins(result) == list(genomes)


@pytest.mark.parametrize("count", [1, 5])
def test_a_whole_genome_in_one_contig_is_a_bin(count, tmp_path):
    whole = pd.DataFrame(
        {f"g{n}_0": [genome(n, 500_000), 7.0] for n in range(count)}, ["bases", "s0"]
    )
    assert len(genomes_in_bins(somics.bin_contigs(*write(whole.T, tmp_path)))) == count


def test_too_little_for_a_bin_is_no_error(contigs, tmp_path):
    with pytest.warns(UserWarning, match="no group of contigs makes a bin"):
        result = somics.bin_contigs(*write(contigs[:1], tmp_path), output=tmp_path / "out")
    assert result.tables["bins"]["bin"].tolist() == [-1]


def test_the_files_agree_and_list_every_contig(contigs, run, tmp_path):
    write(contigs, tmp_path)
    run("bin contigs.fa --depth depth.tsv --min-length 2000 --sample-id soil -o out")
    bins = pd.read_csv("out/bins.tsv", sep="\t", index_col="record")
    assert sorted(bins.index) == sorted(contigs.index)
    assert (bins["bin"][(bins["length"] < 2000) | (bins.index == "gap")] == -1).all()
    summary = pd.read_csv("out/bin_summary.tsv", sep="\t", index_col="bin")
    assert summary["bases"].is_monotonic_decreasing
    for number, members in bins.groupby("bin"):
        path = Path("out/bins", "unbinned.fasta" if number < 0 else f"bin_{number}.fasta")
        bases = contigs["bases"][members.index]
        assert path.read_text() == "".join(f">{name} note\n{s}\n" for name, s in bases.items())
        if number >= 0:
            lengths, text = bases.str.len(), "".join(bases)
            depths = np.average(contigs.loc[bases.index, ["s0", "s1"]], axis=0, weights=lengths)
            n50 = np.sort(np.repeat(lengths, lengths))[len(text) // 2]
            gc = (text.count("G") + text.count("C")) / len(text)
            expected = [len(text), len(bases), n50, gc, depths.sum(), *depths]
            np.testing.assert_allclose(summary.loc[number], expected, atol=1e-3)
    assert Path("out/bins.cami").read_text().startswith("@Version:0.9.1\n@SampleID:soil\n")
    cami = pd.read_csv("out/bins.cami", sep="\t", skiprows=3, index_col="@@SEQUENCEID")
    assert cami["BINID"].to_dict() == {
        name: f"bin_{n}" for name, n in bins["bin"].items() if n >= 0
    }
    pd.testing.assert_frame_equal(
        somics.Result.load("out").tables["bin_summary"], summary.reset_index(), check_dtype=False
    )


def test_order_and_threads_change_no_byte(contigs, run, tmp_path):
    folders = []
    for threads in (1, 3):
        write(contigs.sample(frac=1, random_state=threads), tmp_path)
        run(f"bin contigs.fa --depth depth.tsv --threads {threads} -o out")
        folders.append({p: p.read_bytes() for p in Path("out").rglob("*") if p.is_file()})
    assert [path for path, content in folders[0].items() if content != folders[1][path]] == []


def test_several_files_of_depths_are_several_samples(contigs, tmp_path):
    fasta, depth = write(contigs, tmp_path)
    for sample in ("s0", "s1"):
        contigs[sample].to_csv(tmp_path / sample, sep="\t", header=False)
    apart = somics.bin_contigs(fasta, [tmp_path / "s0", tmp_path / "s1"])
    pd.testing.assert_frame_equal(apart.assignments, somics.bin_contigs(fasta, depth).assignments)


def test_bad_input_is_refused(contigs, fail, tmp_path):
    fasta, _ = write(contigs, tmp_path)
    assert "one FASTA file" in fail("bin depth.tsv -o out")
    assert "--min-length" in fail("bin contigs.fa --min-length 9000000 -o out")
    assert "--sample-id" in fail("bin contigs.fa -o out --sample-id", "a\nb")
    result = somics.bin_contigs(fasta)
    write(contigs.iloc[[0, 0, 1]], tmp_path)
    assert "repeated: 'twin1_0'" in fail("bin contigs.fa -o out")
    with pytest.raises(somics.InputError, match="has changed"):
        result.save(tmp_path / "out")


def test_a_true_assembly(data):
    folder = data / "assembly"
    bins = somics.bin_contigs(folder / "contigs.fa.gz", folder / "depth3.txt").tables["bins"]
    truth = pd.read_csv(folder / "truth.tsv", sep="\t", index_col="contig")["genome"]
    bases = bins.groupby(["bin", bins["record"].map(truth)])["length"].sum().unstack(fill_value=0)
    whole = (bases / bases.sum() > 0.9) & (bases.div(bases.sum(axis=1), axis=0) > 0.95)
    assert whole.drop(-1).to_numpy().sum() >= 7


def test_a_contig_that_either_twin_could_own_gets_no_bin(tmp_path):
    contigs = assembly(GENOMES)
    between = contigs["bases"].filter(like="twin").str.len().nsmallest(12).index
    contigs.loc[between, ["s0", "s1"]] = np.linspace([30, 4], [5, 25], len(between))
    bins = somics.bin_contigs(*write(contigs, tmp_path)).tables["bins"].set_index("record")
    assert (bins["bin"][between] == -1).mean() >= 0.5
    assert bins["probability"].min() >= 0.8


def test_two_genomes_that_differ_only_in_depth_are_parted(tmp_path):
    contigs = assembly({"first": (1, [30, 4]), "second": (1, [4, 30])}, 600_000)
    bins = somics.bin_contigs(*write(contigs, tmp_path)).tables["bins"].set_index("record")["bin"]
    assert (bins >= 0).all()
    assert bins.groupby(contigs["genome"]).unique().map(list).sort_values().tolist() == [[0], [1]]
