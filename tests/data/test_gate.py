"""Every container gives the same values, and labels meet their own rows."""

import tracemalloc

import anndata
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from somics import NeighborlySOM, Table, metrics
from somics.data import Blocks, align, gate, validate, validate_array, validate_targets
from somics.data.labels import encode_clusters
from somics.enrich import enrich
from somics.evaluation import AnovaSelector, BalancedSubsampling, compare, nearest_neighbors
from somics.fuzzy_rough import DependencySelector, approximations, granules
from somics.neighborly import neighbors_within

RANDOM = np.random.default_rng(0)
Y = np.arange(60) % 3
X = RANDOM.normal(size=(60, 6)) + np.outer(Y, [0, 2, 0, 0, 3, 0])
X[RANDOM.random(X.shape) < 0.1] = np.nan
FRAME = pd.DataFrame(X, [f"s{n:02}" for n in range(60)], list("abcdef"))
SHUFFLED = pd.Series(Y, FRAME.index).sample(frac=1, random_state=0)
MASKED = np.ma.array(np.nan_to_num(X, nan=99), mask=np.isnan(X))

NAMED = {
    "frame": FRAME,
    "nullable": FRAME.astype("Float64"),
    "anndata": anndata.AnnData(FRAME),
    "table": Table(sparse.csr_array(X), FRAME[[]], FRAME.T[[]]),
    "dask frame": dd.from_pandas(FRAME, npartitions=3),
}
BARE = {"masked": MASKED, "sparse": sparse.csc_matrix(X), "dask": da.from_array(MASKED, (25, 4))}
SELECTORS = [AnovaSelector(2), DependencySelector(2)]


def cross_validate(X, y):
    models = {"ours": NeighborlySOM(n_networks=3), **nearest_neighbors(1)}
    steps = [("select", AnovaSelector(3))]
    return compare(models, X, y, steps=steps, cv=BalancedSubsampling(2)).table()


USES = {
    "values": lambda X, y: validate_array(None, X),
    "blocks": lambda X, y: np.asarray(gate.validate_blocks(None, X, one_pass=True)),
    "indices": lambda X, y: list(metrics.internal_indices(X, y).values()),
    "neighbours": lambda X, y: neighbors_within(X, 1.5, X).toarray(),
    "granules": lambda X, y: granules(X, y).dependency,
    "approximations": lambda X, y: approximations(X, y / 2),
    "anova": lambda X, y: AnovaSelector().fit(X, y).scores_,
    "dependency": lambda X, y: DependencySelector().fit(X, y).scores_,
    "selected": lambda X, y: validate_array(None, AnovaSelector(2).fit_transform(X, y)),
    "splitter": lambda X, y: next(BalancedSubsampling(3).split(X, y))[0],
    "compare": cross_validate,
}


@pytest.mark.parametrize("use", USES)
@pytest.mark.parametrize("container", [*NAMED, *BARE])
def test_every_container_gives_the_same_result(container, use):
    same, y = (NAMED[container], SHUFFLED) if container in NAMED else (BARE[container], Y)
    assert_allclose(USES[use](same, y), USES[use](X, Y), rtol=1e-12)


@pytest.mark.parametrize("selector", SELECTORS, ids=repr)
def test_a_selector_leaves_a_table_as_it_is_held(selector):
    bare, named = clone(selector).fit(X, Y), clone(selector).fit(FRAME, Y)
    assert sparse.issparse(bare.transform(BARE["sparse"]))
    assert isinstance(bare.transform(BARE["dask"]), Blocks)
    assert_array_equal(bare.transform(MASKED), X[:, [1, 4]])
    assert named.transform(NAMED["table"]).features == ["b", "e"]
    piped = make_pipeline(named, NeighborlySOM()).set_output(transform="pandas")
    assert piped.fit(FRAME, SHUFFLED).score(FRAME, SHUFFLED) > 0.8


def test_anova_does_not_expand_a_sparse_table(monkeypatch):
    monkeypatch.setattr("somics.data.blocks.BLOCK_VALUES", 50_000)
    wide = sparse.random_array((3000, 1000), density=0.01, format="csr", random_state=0)
    y = np.arange(3000) % 2
    tracemalloc.start()
    scores = AnovaSelector().fit(wide, y).scores_
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3000 * 1000 * 8 / 5
    assert_allclose(scores, AnovaSelector().fit(wide.toarray(), y).scores_, atol=1e-12)


def test_float32_stays_and_an_array_is_not_copied():
    single = X.astype(np.float32)
    assert validate(None, single) is single
    assert validate(None, sparse.coo_array(single)).dtype == np.float32


@pytest.mark.parametrize("one_pass", [False, True])
@pytest.mark.parametrize("bad", [X[0], X[:0], X + 1j, [["a"]], FRAME.assign(a="text")], ids=type)
def test_what_is_no_table_of_numbers_is_refused(bad, one_pass):
    with pytest.raises(ValueError, match=r"2D|0 sample|Complex|string"):
        validate(None, bad, one_pass=one_pass)


def test_features_are_compared_by_name():
    model = AnovaSelector().fit(NAMED["anndata"], Y)
    with pytest.raises(ValueError, match="feature names"):
        validate(model, FRAME.iloc[:, ::-1])


@pytest.mark.parametrize(
    ("own", "rows", "expected"),
    [
        ("cab", "abc", [1, 2, 0]),
        ("cab", "aab", [1, 1, 2]),
        ("ca", "abc", [1, np.nan, 0]),
        ("aab", "aab", [0, 1, 2]),
        ([30, 10, 20], ["10", "20", "30"], [1, 2, 0]),
        # An index that counts is joined where the other picks from it.
        ([2, 0, 1], [0, 1, 2], [1, 2, 0]),
        ([2, 0], [0, 1, 2], [1, np.nan, 0]),
        ([0, 1, 2], [2, 0], [2, 0]),
        # Otherwise it names nothing.
        ([0, 1, 2], "abc", [0, 1, 2]),
        ([0, 1, 2], [1, 2, 3], [0, 1, 2]),
        ([7, 0, 1], [0, 1, 2], [0, 1, 2]),
        ([7, 0, 1], "012", [0, 1, 2]),
    ],
)
def test_the_join(own, rows, expected):
    values = pd.Series(range(len(own)), list(own))
    assert_array_equal(align(values, pd.Index(list(rows))), expected)


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (pd.Series(Y).rename(lambda n: f"other{n}"), "joined to the rows"),
        (pd.Series(Y, ["s00"] * 60), "repeats"),
        (SHUFFLED[1:], "missing"),
        (np.ma.array(Y, mask=Y == 0), "missing"),
        (["a"] * 59 + [np.nan], "missing"),
        (Y[1:], "each of 60 rows"),
    ],
)
def test_labels_that_do_not_fit_are_refused(y, message):
    with pytest.raises(ValueError, match=message):
        validate_targets(FRAME, y, 60)


def test_renumbered_rows_do_not_take_the_first_labels():
    kept = FRAME[Y > 0].reset_index(drop=True)
    with pytest.raises(ValueError, match="each of 40 rows"):
        validate_targets(kept, pd.Series(Y), 40)


def test_two_series_are_joined():
    clusters = pd.Series(Y, FRAME.index)
    assert metrics.purity(SHUFFLED, clusters) == metrics.purity(SHUFFLED[9:], clusters) == 1
    assert metrics.purity(np.ma.array(np.where(Y == 2, np.arange(60), Y), mask=Y == 2), Y) == 1
    assert encode_clusters(SHUFFLED[9:], 60, FRAME.index)[1].dtype.kind == "i"
    for genes in (FRAME.index, FRAME.index.to_series()):
        found = enrich(genes, SHUFFLED, {"term": FRAME.index[Y == 1]}).table
        assert found[["cluster", "overlap"]].to_numpy().tolist() == [[1, 20]]
