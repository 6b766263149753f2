"""Layers: each has its share whatever its width and units, and a row may lack one."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

import somics
from somics import BatchSOM, OnlineSOM
from somics.data import Blocks

random = np.random.default_rng(0)
kinds = random.integers(3, size=300)
names = [f"s{row}" for row in range(300)]
narrow = pd.DataFrame(8 * np.eye(3)[kinds] + random.normal(size=(300, 3)), names, list("abc"))
wide = pd.DataFrame(1000 * random.normal(size=(300, 60)), names).add_prefix("g")
both = pd.concat([narrow, wide], axis=1)
GROUPS = {"narrow": list(narrow), "wide": list(wide)}


@pytest.mark.parametrize("estimator", [BatchSOM, OnlineSOM])
def test_it_is_the_map_of_the_scaled_table(estimator):
    som = estimator((4, 6), layers=GROUPS, layer_weights={"narrow": 3}).fit(both)
    shares = 0.75 / narrow.var(ddof=0).sum(), 0.25 / wide.var(ddof=0).sum()
    scales = np.sqrt(np.repeat(shares, [3, 60]))
    assert_allclose(som.feature_scales_, scales)
    scaled = both * som.feature_scales_
    plain = estimator((4, 6)).fit(scaled)
    assert_allclose(som.weights_ * scales, plain.weights_, atol=1e-12)
    assert_allclose(som.transform(both), plain.transform(scaled))
    assert_allclose(som.u_matrix(), plain.u_matrix())
    assert_array_equal(som.labels_, som.predict(both))


def test_width_and_units_do_not_decide():
    def agreement(**options):
        return adjusted_rand_score(kinds, BatchSOM(n_clusters=3, **options).fit(both).labels_)

    assert agreement(layers=GROUPS) > 0.95
    assert agreement() < 0.1
    assert agreement(layers=GROUPS, layer_weights=[0.001, 1]) < 0.1


@pytest.mark.parametrize(
    ("X", "layers"),
    [
        ({"narrow": narrow, "wide": wide[::-1]}, None),
        ({"narrow": narrow.to_numpy(), "wide": sparse.csr_array(wide)}, None),
        (both.to_numpy()[::-1], [range(3), slice(3, None)]),
        (sparse.csr_array(both), [np.arange(63) < 3, np.arange(63) >= 3]),
        (Blocks(np.array_split(both.to_numpy(), 7), both.shape), [[0, 1, 2], range(3, 63)]),
    ],
)
def test_every_way_to_give_layers_gives_the_same_bytes(X, layers):
    expected = BatchSOM(layers=GROUPS).fit(both).weights_
    assert_array_equal(BatchSOM(layers=layers).fit(X).weights_, expected)


def test_a_row_or_new_data_may_lack_a_layer(tmp_path):
    tables = {"wide": wide[:250], "narrow": narrow[20:]}
    somics.save(BatchSOM(n_clusters=3).fit(tables), tmp_path / "map")
    som = somics.load(tmp_path / "map")
    assert som.feature_names_in_[som.layers_["narrow"]].tolist() == [f"narrow:{c}" for c in "abc"]
    assert adjusted_rand_score(kinds[20:], som.labels_[20:]) > 0.95
    assert adjusted_rand_score(kinds, som.predict({"narrow": narrow})) > 0.95
    filled = som.impute({"narrow": narrow})
    assert_array_equal(filled[:, 60:], narrow)
    assert_array_equal(
        filled[:, :60], som.weights_.reshape(-1, 63)[som.winners({"narrow": narrow}), :60]
    )


def test_a_start_and_later_pieces_are_in_the_units_of_the_table():
    som = OnlineSOM((4, 6), layers=GROUPS).partial_fit(both[:150]).partial_fit(both[150:])
    scaled = both * som.feature_scales_
    plain = OnlineSOM((4, 6)).partial_fit(scaled[:150]).partial_fit(scaled[150:])
    assert_allclose(som.weights_ * som.feature_scales_, plain.weights_, atol=1e-12)
    again = BatchSOM(init=som.weights_, epochs=0, layers=GROUPS).fit(both)
    assert_allclose(again.weights_, som.weights_)
    assert "layers_" not in vars(again.set_params(layers=None).fit(both))


@pytest.mark.parametrize(
    ("X", "options", "message"),
    [
        (both, {"layers": {"narrow": list(narrow)}}, "'g0' is in 0"),
        (both, {"layers": [list(both), ["a"]]}, "'a' is in 2"),
        (both, {"layers": {"rna": ["x"]}}, "'rna' lists 'x'"),
        (both, {"layers": {"rna": 2}}, "weights go in `layer_weights`"),
        (both, {"layers": "rna"}, "groups of features"),
        (both, {"layer_weights": [1, 2]}, "each of 0 layers"),
        (both, {"layers": GROUPS, "layer_weights": {"rna": 2}}, "'rna', which is no layer"),
        (both, {"layers": GROUPS, "layer_weights": [1, 0]}, "layer_weights"),
        (both, {"layers": GROUPS, "metric": "cosine"}, "euclidean"),
        ({"a": narrow}, {"layers": GROUPS}, "tables of X are the layers"),
        ({"a": narrow, "b": wide.to_numpy()[1:]}, {}, "as many rows"),
        ({"a": narrow, "b": wide.rename(index=str.upper)}, {}, "shares no row name"),
        ({"a": narrow, "b": wide.iloc[[0, 0, 1]]}, {}, "repeats the row name 's0'"),
        ({}, {}, "no layer"),
    ],
)
def test_bad_layers_are_named(X, options, message):
    with pytest.raises(ValueError, match=message):
        BatchSOM(**options).fit(X)


def test_new_tables_must_be_those_of_the_fit():
    som = BatchSOM().fit({"narrow": narrow, "wide": wide})
    with pytest.raises(ValueError, match="'rna', but the map's are"):
        som.predict({"rna": narrow})
    with pytest.raises(ValueError, match="other features"):
        som.predict({"narrow": narrow[["a", "b"]]})
