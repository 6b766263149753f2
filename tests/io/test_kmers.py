import gzip
import warnings

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from reference.kmers import signature
from somics import InputError, _core, kmer_profiles, read_table
from somics.cli import main
from somics.io import fasta


def random_dna(length, seed=0):
    return "".join(np.random.default_rng(seed).choice(list("ACGT"), length))


def test_no_kmer_spans_an_ambiguous_base(write):
    row = kmer_profiles(write(">r\nACGTACNacgt\n"), window=None).iloc[0]
    assert len(row) == 136
    assert row[row > 0].to_dict() == {"ACGT": 0.5, "CGTA": 0.25, "GTAC": 0.25}


@given(
    records=st.lists(st.text("ACGTACGTacgtUNR-", max_size=90), max_size=4),
    k=st.integers(2, 5),
    windows=st.just((None, None)) | st.tuples(st.integers(6, 40), st.integers(5, 50)),
    canonical=st.booleans(),
    block=st.integers(1, 200),
)
def test_profiles_equal_the_reference(write, monkeypatch, records, k, windows, canonical, block):
    monkeypatch.setattr(fasta, "_BLOCK_BYTES", block)
    window, step = windows
    records = [*records, random_dna(40)]
    lines = (f">r{i} x\n{bases[:7]}\n{bases[7:]}\n" for i, bases in enumerate(records))
    expected, covered = {}, set()
    for i, bases in enumerate(records):
        length = window or len(bases)
        for start in range(0, len(bases) - length + 1, step or 1):
            if (row := signature(bases[start : start + length], k, canonical)) is not None:
                expected["table.txt", f"r{i}", start] = row
                covered |= {(i, base) for base in range(start, start + length)}

    with warnings.catch_warnings(action="ignore"):
        profiles = kmer_profiles(write("".join(lines)), k, window, step=step, canonical=canonical)
    assert profiles.index.tolist() == list(expected)
    np.testing.assert_array_equal(profiles, list(expected.values()))
    assert profiles.attrs["left_out"]["bases"] == sum(map(len, records)) - len(covered)
    assert profiles.attrs["left_out"]["records"] == len(records) - len({i for i, _ in covered})


def test_six_mers_on_any_number_of_threads(write):
    bases = random_dna(700_000)
    path = write(f">r\n{bases}\n")
    one, *more = (kmer_profiles(path, 6, n_jobs=threads) for threads in (1, 2, 7))
    np.testing.assert_array_equal(one.iloc[-1], signature(bases[-5000:], 6, canonical=True))
    assert all(one.equals(other) for other in more)


@pytest.mark.parametrize(
    "content",
    [
        ">a é\r\nACGT\r\nAC\r\n>b\r\nGGGA",
        ">a 7A>G\rACGTAC\r>b\rGGGA\r",
        "\ufeff\n\n> a\nACG TAC \n\n>b\tx\nGG\tGA\n\n",
        gzip.compress(b">a\nACGTAC\n") + gzip.compress(b">b\nGGGA\n"),
    ],
)
def test_the_layout_of_a_file_does_not_matter(write, content):
    expected = kmer_profiles(write(">a\nACGTAC\n>b\nGGGA\n"), window=None)
    assert kmer_profiles(write(content), window=None).equals(expected)


def test_what_is_left_out_is_reported(write):
    path = write(f">short\nACGT\n>gap\n{'A' * 10}{'N' * 6}AAAA{'C' * 13}\n")
    with pytest.warns(UserWarning, match="1 records and 1 windows, 14 bases"):
        profiles = kmer_profiles(path, window=10)
    assert profiles.index.get_level_values("position").tolist() == [0, 20]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "not FASTA"),
        ("@read\nACGT\n+\nIIII\n", "not FASTA"),
        (">r\nACGT\n", "no record is as long as a window"),
        (">protein\n" + "MKLVE" * 9, "is this DNA"),
        (">a\nACGT>b\nACGT\n", "record 'a' has a '>'"),
        (gzip.compress(b">r\n" + b"ACGT" * 99)[:-9], "cannot be read as FASTA"),
    ],
)
def test_a_bad_file_is_named(write, content, message):
    with pytest.raises(InputError, match=f"table.txt: .*{message}"):
        kmer_profiles(write(content), window=10)


@pytest.mark.parametrize(
    "options", [{"k": 1}, {"k": 7}, {"window": 3}, {"step": 0}, {"step": 5, "window": None}]
)
def test_a_bad_option_is_named(write, options):
    with pytest.raises(ValueError, match=f"^{next(iter(options))} "):
        kmer_profiles(write(">r\nACGT\n"), **options)


def test_too_many_windows_are_refused(write):
    with pytest.raises(InputError, match=r"table\.txt: .*past the limit"):
        kmer_profiles(write(">r\n" + "ACGT" * 600_000), k=6, step=1)


def test_the_kernel_guards_its_indices():
    start, columns = np.array([0]), np.arange(16)
    for end, k, table in [(5, 2, columns), (4, 3, columns), (4, 2, columns - 1)]:
        with pytest.raises(ValueError, match=r"out of range|expected"):
            _core.kmers.frequencies(b"ACGT", start, np.array([end]), k, table, 1)


@pytest.mark.parametrize("name", ["out.tsv", "out.csv.gz"])
def test_the_command_writes_a_table_that_reads_back_as_signatures(write, tmp_path, name):
    paths = [write(f">1\n{random_dna(250, seed)}\n", f"{seed}.fna") for seed in (1, 2)]
    options = ["-k", "2", "--window", "100", "-o", tmp_path / name]
    result = CliRunner().invoke(main, ["kmers", *map(str, paths + options)])
    assert "4 windows x 10 k-mers" in result.output
    table = read_table(tmp_path / name)
    assert table.kind == "kmers"
    assert table.data.index[1] == "1.fna:1:100"
    assert table.row_info.iloc[1].to_dict() == {"file": "1.fna", "record": "1", "position": "100"}
    np.testing.assert_allclose(table.data, kmer_profiles(paths, 2, 100), rtol=1e-7)


def test_the_command_does_not_overwrite_a_genome(write):
    first, second = (str(write(">r\nACGTA\n", name)) for name in ("a.fna", "b.fna"))
    result = CliRunner().invoke(main, ["kmers", "--window", "0", "-o", first, second])
    assert result.exit_code == 2
    assert fasta.is_fasta(first)


def test_real_genomes(data):
    profiles = kmer_profiles(sorted((data / "genomes").iterdir()))
    assert profiles.shape == (7271, 136)
    np.testing.assert_allclose(profiles.sum(axis=1), 1)
