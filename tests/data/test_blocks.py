"""In memory, mapped or on Dask, with any chunking, a fit gives the same bytes."""

import os
import signal
import tracemalloc

import dask
import dask.array as da
import numpy as np
import pytest
from distributed import Client, LocalCluster
from sklearn.datasets import make_blobs

from somics import BatchSOM
from somics.data import blocks


def table(rows, features, missing=0.0):
    X = make_blobs(rows, features, centers=6, random_state=0)[0].astype(np.float32)
    X[np.random.default_rng(0).random(X.shape) < missing] = np.nan
    return X


def mapped(X, folder):
    np.save(folder / "X.npy", X)
    return np.load(folder / "X.npy", mmap_mode="r")


def assert_same_map(som, expected):
    for name in ("weights_", "labels_", "hits_", "convergence_"):
        assert getattr(som, name).tobytes() == getattr(expected, name).tobytes()


@pytest.mark.parametrize(
    ("size", "options"),
    [
        ((3000, 30), {}),
        ((3000, 30, 0.1), {"metric": "correlation", "init": "random", "n_clusters": 4}),
        ((900, 5), {"shape": 8, "neighborhood": "square", "topology": "hexagonal"}),
        ((40, 700), {}),
        ((200, 300, 0.1), {"metric": "cosine"}),
        ((1100, 1100), {"shape": (3, 4)}),
    ],
)
def test_every_container_gives_the_same_map(size, options, tmp_path, monkeypatch):
    X = table(*size)
    expected = BatchSOM(epochs=3, **options).fit(X)
    monkeypatch.setattr(blocks, "BLOCK_VALUES", X.size // 5 - 1)
    ragged = da.from_array(X, chunks=((1, 0, len(X) - 8, 7), (2, X.shape[1] - 2)))
    even = da.from_array(X, chunks=(len(X) // 11, -1))
    unsized = even[da.ones(len(X), dtype=bool, chunks=even.chunks[:1])]
    for same in (mapped(np.asfortranarray(X), tmp_path), ragged, even, unsized):
        som = BatchSOM(epochs=3, **options).fit(same)
        assert_same_map(som, expected)
        np.testing.assert_array_equal(som.match(same), expected.match(X))
        assert som.quantization_error(same) == expected.quantization_error(X)
        assert som.topographic_error(same) == expected.topographic_error(X)


@pytest.mark.parametrize("scheduler", ["synchronous", "processes"])
def test_the_other_local_schedulers(scheduler):
    X = table(500, 4)
    som = BatchSOM(epochs=2).fit(X)
    with dask.config.set(scheduler=scheduler, num_workers=2):
        np.testing.assert_array_equal(som.winners(da.from_array(X, chunks=100)), som.labels_)


def test_a_mapped_table_is_never_copied_whole(tmp_path, monkeypatch):
    X = mapped(np.random.default_rng(0).integers(100, size=(100_000, 50), dtype=np.int16), tmp_path)
    monkeypatch.setattr(blocks, "BLOCK_VALUES", 100_000)
    tracemalloc.start()
    BatchSOM((3, 3), epochs=1).fit(X).winners(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 2


@pytest.mark.parametrize(
    ("X", "named"),
    [
        (da.zeros((0, 3)), "empty"),
        (da.zeros(3), "2D"),
        (da.zeros((3, 3), dtype=complex), "real numbers"),
        (da.full((30, 3), np.inf, chunks=10), "infinity"),
    ],
)
def test_a_bad_dask_array_is_named(X, named):
    with pytest.raises(ValueError, match=named):
        BatchSOM().fit(X)


def test_a_cluster_survives_the_death_of_a_worker():
    X = table(20_000, 12, missing=0.02)
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ) as cluster,
        Client(cluster) as client,
    ):
        held = da.from_array(X, chunks=(1500, -1)).persist()
        victim, _ = client.run(os.getpid).values()

        def kill_one_worker(done, total):
            if done == 2:
                os.kill(victim, signal.SIGKILL)

        som = BatchSOM((8, 10), epochs=5).fit(held, progress=kill_one_worker)
        assert victim not in client.run(os.getpid).values()
    assert_same_map(som, BatchSOM((8, 10), epochs=5).fit(X))


def test_only_the_parts_that_hold_wanted_rows_are_read():
    X, read = table(9, 2), []
    parts = [lambda at=at: read.append(at) or X[at : at + 3] for at in (0, 3, 6)]
    negated = blocks.Blocks(parts, X.shape, sizes=[3, 3, 3]).then(np.negative, 2)
    np.testing.assert_array_equal(negated.take(np.array([1, 2, 6])), -X[[1, 2, 6]])
    assert read == [0, 6]
    assert negated.take(np.array([], int)).shape == (0, 2)
