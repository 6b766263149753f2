import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, stats
from sklearn.base import clone
from sklearn.decomposition import PCA

from somics.data import Blocks, Table
from somics.steps.batches import RemoveBatch
from somics.steps.components import PrincipalComponents
from somics.steps.row_filters import ExpressedRows, VariableRows
from somics.steps.scaling import CenterRows
from somics.steps.selection import ExpressedFeatures
from somics.steps.size_factors import SizeFactors

RNG = np.random.default_rng(0)
COUNTS = RNG.poisson(RNG.lognormal(2, 2, 60) * RNG.lognormal(0, 0.5, (40, 60))).astype(float)


def table(values, rows=None, columns=None):
    row_info = pd.DataFrame(rows, pd.RangeIndex(len(values)))
    return Table(values, row_info, pd.DataFrame(columns, [f"c{n}" for n in range(values.shape[1])]))


@pytest.mark.parametrize(
    "step",
    [
        SizeFactors(),
        SizeFactors("columns"),
        SizeFactors(logged=True),
        ExpressedFeatures(),
        ExpressedRows(400),
        VariableRows(top=7),
        CenterRows(),
        PrincipalComponents(5),
    ],
    ids=repr,
)
def test_row_order_blocks_and_sparse_storage_change_no_bit(step):
    result = clone(step).fit_transform(COUNTS)
    shuffled = clone(step).fit(np.asfortranarray(RNG.permutation(COUNTS)))
    assert_array_equal(np.vstack([shuffled.transform(row[None]) for row in COUNTS]), result)
    stored = clone(step).fit_transform(sparse.csr_array(COUNTS))
    assert_array_equal(stored.toarray() if sparse.issparse(stored) else stored, result)


def test_size_factors_are_trimmed_means_of_ratios_on_either_axis():
    X = RNG.lognormal(3, 1, (7, 50))
    factors = np.exp(stats.trim_mean(np.log(X / stats.gmean(X)), 0.3, axis=1))[:, None]
    assert_allclose(SizeFactors().fit_transform(X), X / factors)
    assert_allclose(SizeFactors("columns").fit_transform(X.T).T, X / factors)
    assert_allclose(SizeFactors(logged=True).fit_transform(np.log(X)), np.log(X / factors))


def test_a_sample_without_counts_becomes_missing():
    X = np.vstack([COUNTS, np.zeros(60)])
    for result in (
        SizeFactors().fit_transform(X),
        SizeFactors("columns").fit_transform(X.T).T,
        PrincipalComponents(3).fit_transform(sparse.csr_array(X)),
    ):
        assert np.isnan(result).sum(axis=1).tolist() == [0] * 40 + [result.shape[1]]


def test_components_are_those_of_scikit_learn():
    X = RNG.normal(size=(80, 3)) @ RNG.normal(size=(3, 30)) + RNG.normal(5, 0.01, (80, 30))
    assert_allclose(PrincipalComponents(3).fit_transform(X), PCA(3).fit_transform(X), atol=1e-6)


def test_filters_count_the_rows_that_each_left_out():
    X = np.repeat([[0.0, 1], [50, 50], [50, 50.1], [20, 90]], [3, 1, 1, 12], axis=0)
    rows = VariableRows().fit_transform(ExpressedRows().fit_transform(table(X)))
    assert rows.history == ("Left out as silent: 3 rows", "Left out as flat: 2 rows")
    assert_array_equal(np.isnan(rows.array()).all(axis=1), np.arange(17) < 5)


def test_where_no_row_changes_much_only_constant_ones_are_flat():
    result = VariableRows().fit_transform([[0.1] * 3, [1, 1, 1.01]])
    assert np.isnan(result[:, 0]).tolist() == [True, False]


def test_batches_get_equal_means_on_either_axis():
    batches = {"run": ["a", "b", "b", "c"] * 10}
    frame = pd.DataFrame(COUNTS)
    expected = frame - frame.groupby(np.array(batches["run"])).transform("mean") + frame.mean()
    step = RemoveBatch("run").set_output(transform="pandas")
    assert_allclose(step.fit_transform(table(COUNTS, batches)).array(), expected, atol=1e-9)
    in_blocks = step.transform(table(Blocks([COUNTS[:7], COUNTS[7:]], COUNTS.shape), batches))
    assert isinstance(in_blocks.values, Blocks)
    assert_allclose(in_blocks.array(), expected, atol=1e-9)
    genes = RemoveBatch("run", "columns").fit_transform(table(COUNTS.T, columns=batches))
    assert_allclose(genes.array().T, expected, atol=1e-9)
    with pytest.raises(ValueError, match="no correction for the run 'd'"):
        step.transform(table(COUNTS[:1], {"run": ["d"]}))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ({"site": list("aabb")}, "none of their annotations"),
        ({"batch": list("aaab")}, "single sample in 'b'"),
        ({"batch": ["a", "a", "a", None]}, "missing for '3'"),
    ],
)
def test_batches_that_cannot_be_removed(rows, message):
    with pytest.raises(ValueError, match=message):
        RemoveBatch().fit(table(COUNTS[:4], rows))
