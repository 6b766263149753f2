"""Learning from a sample: as good a map, with every promise of a fit on all rows."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.datasets import make_blobs

from somics import BatchSOM, OnlineSOM, _core
from somics.data import Blocks, as_blocks
from somics.som.sampling import Sampler


def table(rows=30_000, features=6, seed=0):
    X, _ = make_blobs(rows, features, centers=8, cluster_std=2, random_state=seed)
    return X.astype(np.float32)


def with_gaps():
    X = table()
    X[np.random.default_rng(0).random(X.shape) < 0.2] = np.nan
    X[:500] = np.nan
    return X


def repeated(kind):
    X, random = table(), np.random.default_rng(0)
    if kind == "one row":
        X[:20_000] = 15
    elif kind == "zipf":
        X = X[np.minimum(random.zipf(1.1, len(X)), np.arange(len(X)))]
    else:
        X = X[random.integers(kind, size=len(X))]
    return X


TABLES = {
    "plain": table,
    "gaps": with_gaps,
    **{f"repeats {k}": lambda k=k: repeated(k) for k in ("one row", "zipf", 1, 300, 4000)},
}


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize("weighted", [False, True])
def test_a_sample_stands_for_the_table(name, weighted):
    X = TABLES[name]()
    weights = np.random.default_rng(1).poisson(np.where(X[:, 0] > 0, 5, 1)) if weighted else None
    sampled, full = (
        BatchSOM((4, 5), subsample=on).fit(X, sample_weight=weights) for on in (True, False)
    )
    assert_array_equal(sampled.labels_, sampled.predict(X))
    assert sampled.hits_.sum() == full.hits_.sum()
    assert_allclose(sampled.convergence_[0], full.convergence_[0], rtol=0.15, atol=1e-9)
    errors = [np.ma.masked_invalid(som.match(X)[1]) for som in (sampled, full)]
    ours, best = (np.ma.average(error, weights=weights) for error in errors)
    assert ours <= 1.05 * best + 1e-9  # so small a map has several optima


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("weighted", [False, True])
def test_same_bytes_for_any_order_threads_chunks_and_container(name, metric, weighted):
    X, random = TABLES[name](), np.random.default_rng(0)
    weights = random.integers(4, size=len(X)) / 2 if weighted else np.ones(len(X))
    som = BatchSOM((4, 5), epochs=4, metric=metric, n_jobs=1)
    first = som.fit(X, sample_weight=weights if weighted else None).weights_, som.convergence_
    order, before = random.permutation(len(X)), _core.instruction_set()
    pieces = Blocks(np.array_split(X[order].astype(float), 37), X.shape)
    for same, target in ((pieces, "baseline"), (sparse.csr_array(X[order]), before)):
        _core.use_instruction_set(target)
        som.set_params(n_jobs=2).fit(same, sample_weight=weights[order] if weighted else None)
        _core.use_instruction_set(before)
        assert som.weights_.tobytes() == first[0].tobytes()
        assert som.convergence_.tobytes() == first[1].tobytes()


def test_forty_rows_in_a_million_are_kept():
    X, random = table(1_000_000, 16), np.random.default_rng(0)
    rare = random.normal(size=(40, 16)) + X[50]
    X[:40] = rare + 30 * np.eye(16)[0]
    sample = Sampler(as_blocks(X), 100).for_epoch(100, 0.5, last=True).blocks
    drawn = np.isin(np.asarray(sample)[:, :2], X[:40, :2]).all(axis=1)
    assert len(sample) < 40_000
    assert_allclose(sample.weights.units[drawn] * sample.weights.unit, np.ones(40))

    X[:40] = rare + 300 * np.eye(16)[0]
    som = BatchSOM((30, 30), epochs=20).fit(X)
    assert som.hits_.ravel()[np.unique(som.labels_[:40])].sum() == 40


def test_the_option_the_square_rule_and_a_small_table_use_all_rows():
    def differ(X, **options):
        a, b = (BatchSOM((4, 5), subsample=on, **options).fit(X).weights_ for on in (True, False))
        return not np.array_equal(a, b)

    assert differ(table(), epochs=3)
    assert not differ(table(), epochs=3, neighborhood="square")
    assert not differ(table(9999), epochs=3)


def test_a_feature_that_few_rows_have_is_learnt():
    X = table()
    X[3:, 0], X[:3, 0] = np.nan, 7
    som = BatchSOM((3, 3)).fit(X)
    assert_allclose(som.weights_[..., 0], 7)


def test_an_epoch_takes_all_rows_where_too_small_a_sample_can_be_held(monkeypatch):
    monkeypatch.setattr("somics.som.sampling._MOST_VALUES", 6 * 1500)
    sampler = Sampler(as_blocks(table()), 100)
    assert len(sampler.for_epoch(100, 0.7, last=False).blocks) == pytest.approx(1500, rel=0.3)
    assert sampler.for_epoch(100, 0.5, last=False) is sampler
    assert sampler.for_epoch(10, 0.5, last=True) is sampler


def test_dask_gives_the_same_bytes():
    X, array = table(), pytest.importorskip("dask.array")
    weights = BatchSOM((4, 5)).fit(array.from_array(X, chunks=(7000, 4))).weights_
    assert_array_equal(weights, BatchSOM((4, 5)).fit(X).weights_)


class Memory(dict):
    """Keeps the state after the third epoch."""

    def restore(self, key):
        return self.get(key)

    def keep(self, key, nodes, convergence):
        if len(convergence) == 3:
            self[key] = nodes.copy(), list(convergence)


def test_a_fit_resumes_to_the_same_bytes():
    X, memory, epochs = table(), Memory(), []
    whole = BatchSOM((4, 5), epochs=6).fit(X, checkpoint=memory)
    resumed = BatchSOM((4, 5), epochs=6)
    resumed.fit(X[::-1], checkpoint=memory, progress=lambda done, _: epochs.append(done))
    assert epochs == [4, 5, 6]
    assert resumed.weights_.tobytes() == whole.weights_.tobytes()


def test_a_table_behind_steps_is_read_three_times():
    X, rows_read = table(), []
    blocks = Blocks(np.array_split(X, 3), X.shape).then(lambda r: rows_read.append(len(r)) or r, 6)
    BatchSOM((4, 5)).fit(blocks, checkpoint=Memory())
    assert sum(rows_read) == 3 * len(X)


def test_an_extreme_value_that_the_sample_would_miss_changes_nothing():
    X = table()
    clean = BatchSOM((4, 5)).fit(X[1:])
    X[0, 0] = 3.4e38
    with pytest.warns(UserWarning, match="no part in the fit"):
        assert_allclose(BatchSOM((4, 5)).fit(X).weights_, clean.weights_, atol=1e-9)


def test_an_online_epoch_draws_500_rows_a_node_by_their_weights():
    X = table()
    X = X[np.argsort(X[:, 0])]
    for weights in (None, np.where(X[:, 0] > 0, 3, 0.5)):
        sampled, full = (
            OnlineSOM((3, 4), subsample=on).fit(X, sample_weight=weights) for on in (True, False)
        )
        assert sampled.steps_ == sampled.total_steps_ == 10 * 6000 < full.steps_
        assert_allclose(sampled.convergence_[-1], full.convergence_[-1], rtol=0.1)
    assert OnlineSOM((3, 4)).partial_fit(X).steps_ == len(X)
    assert OnlineSOM((3, 4), epochs=1, total_steps=len(X)).fit(X).steps_ == len(X)
