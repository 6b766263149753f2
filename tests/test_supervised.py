"""Each model answers in one pass, and the same for every container."""

import tracemalloc

import dask.array as da
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.base import clone, is_classifier
from sklearn.datasets import make_blobs
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import somics
from somics import BatchSOM, MLMVNClassifier, MLMVNRegressor, NeighborlySOM, Table, supervised
from somics.assignment import assign
from somics.data import blocks, gate
from somics.evaluation import LabelledSOM

X, Y = make_blobs(150, 40, centers=3, cluster_std=6, random_state=0)
X = X.astype(np.float32)
MODELS = [NeighborlySOM(), MLMVNClassifier(), MLMVNRegressor(), LabelledSOM(BatchSOM((3, 3)))]


@pytest.fixture(scope="module", params=MODELS, ids=lambda model: type(model).__name__)
def model(request):
    return clone(request.param).fit(X, Y)


def assert_same(found, expected):
    pd.testing.assert_frame_equal(
        pd.DataFrame(found.columns()), pd.DataFrame(expected.columns()), check_exact=True
    )


def test_every_container_gets_the_same_answers(model, tmp_path, monkeypatch):
    new = X.copy()
    new[::3, ::2] = new[7] = np.nan
    expected = model.assign(new)
    monkeypatch.setattr(blocks, "BLOCK_VALUES", 2000)
    monkeypatch.setattr(gate, "BLOCK_VALUES", 2000)
    monkeypatch.setattr(supervised, "_BATCH_ROWS", 16)
    np.save(tmp_path / "X.npy", new)
    masked = np.ma.array(np.nan_to_num(new, nan=99), mask=np.isnan(new))
    for same in (
        np.asfortranarray(new),
        masked,
        sparse.coo_matrix(new),
        np.load(tmp_path / "X.npy", mmap_mode="r"),
        da.from_array(masked, chunks=(40, 7)),
        Table(new, pd.DataFrame(index=range(150)), pd.DataFrame(index=range(40)), named=False),
    ):
        assert_same(model.assign(same), expected)


def test_a_row_with_no_value_is_unassigned_also_once_saved(model, tmp_path):
    somics.save(model, tmp_path / "model.somics")
    new = np.r_[X[:2], np.full((1, 40), np.nan)]
    found = assign(somics.load(tmp_path / "model.somics"), new)
    assert_same(found, model.assign(new))
    assert found.quality()["unassigned"] == 1
    assert pd.isna(model.predict(new)).tolist() == [False, False, True]
    if is_classifier(model):
        assert model.score(new, [*model.predict(X[:2]), 0]) == 2 / 3
        assert found.probabilities is None or np.isnan(found.probabilities[2]).all()


@pytest.mark.parametrize(("dtype", "order"), [("f4", "C"), ("f8", "F"), ("i1", "C")])
def test_a_big_array_is_not_copied_whole(model, dtype, order, monkeypatch):
    monkeypatch.setattr(gate, "BLOCK_VALUES", 40_000)
    big = np.tile(X, (200, 1)).astype(dtype, order=order)
    tracemalloc.start()
    model.assign(big)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < big.size * 8 / 2


def test_infinity_is_refused(model):
    with pytest.raises(ValueError, match="infinit"):
        model.predict(np.full((1, 40), np.inf))


def test_labels_and_weights_are_joined_by_index(model):
    frame = pd.DataFrame(X, [f"s{n}" for n in range(150)])
    y, weights = pd.Series(Y, frame.index), pd.Series(np.arange(150.0), frame.index)
    shuffled = y.sample(frac=1, random_state=0)
    assert_array_equal(clone(model).fit(frame, shuffled).predict(frame), model.predict(X))
    wrong = y.where(weights > 30, 0)
    expected = model.score(X, wrong.to_numpy(), weights.to_numpy())
    assert model.score(frame, wrong[shuffled.index], weights[::-1]) == expected
    piped = make_pipeline(StandardScaler(), clone(model)).set_output(transform="pandas")
    assert piped.fit(frame, shuffled).score(frame, shuffled) == piped.fit(frame, Y).score(frame, Y)


def test_numbers_are_not_scored_against_text():
    with pytest.raises(ValueError, match="text"):
        NeighborlySOM().fit(X, Y).score(X, Y.astype(str))


def test_assign_reaches_into_a_pipeline_and_takes_other_classifiers():
    new = np.r_[X[:2], np.full((1, 40), np.nan)]
    piped = make_pipeline(StandardScaler(), "passthrough", NeighborlySOM()).fit(X, Y)
    assert assign(piped, new).abstained[2]
    search = GridSearchCV(NeighborlySOM(), {"n_networks": [3]}, cv=2).fit(X, Y)
    assert assign(search, sparse.csr_array(new)).choices.tolist() == [*Y[:2], -1]
