import pandas as pd
import pytest

from somics import InputError
from somics.assays.signatures import contig_bins
from somics.io.genomes import write_bins
from somics.io.read import open_table


def test_each_contig_goes_to_the_cluster_of_most_of_its_windows():
    windows = pd.DataFrame({"file": list("aaaaabbbb"), "record": list("yyyxxyyyz")})
    bins = contig_bins(windows, [2, 0, 2, 3, 1, -1, -1, 4, -1])
    assert bins.to_numpy().tolist() == [
        ["a", "y", 2, 3, 2 / 3],
        ["a", "x", 1, 2, 1 / 2],
        ["b", "y", 4, 3, 1 / 3],
    ]


def test_bins_hold_every_record_whole(write, tmp_path):
    paths = [
        write(f">c one\n{'acgtN' * 20}\n>c two\n{'A' * 50}\n>tiny\nAC\n", "a.fa"),
        write(f">c three\n{'G' * 60}\n", "b.fa"),
    ]
    with pytest.warns(UserWarning, match="left out 1 records"):
        table = open_table(paths, window=50)
    assert table.data.index.tolist() == ["a.fa:c:0", "a.fa:c:50", "a.fa:c (2):0", "b.fa:c:0"]
    write_bins(paths, contig_bins(table.row_info, [0, 0, 1, 0]), tmp_path / "bins")
    assert {path.name: path.read_text() for path in (tmp_path / "bins").iterdir()} == {
        "bin_0.fasta": f">c one\n{'acgtN' * 16}\n{'acgtN' * 4}\n>c three\n{'G' * 60}\n",
        "bin_1.fasta": f">c two\n{'A' * 50}\n",
        "unbinned.fasta": ">tiny\nAC\n",
    }


def test_files_of_one_name_stay_apart(write, tmp_path):
    (tmp_path / "other").mkdir()
    paths = [write(">c\nACGTA\n", name) for name in ("contigs.fa", "other/contigs.fa")]
    assert open_table(paths, window=None).row_info["file"].tolist() == list(map(str, paths))
    with pytest.raises(InputError, match="given twice"):
        open_table([*paths, paths[0]])
    with pytest.raises(InputError, match="only if all are FASTA"):
        open_table([*paths, write("id,a\nx,1\n")])
