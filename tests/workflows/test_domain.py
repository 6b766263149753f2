"""A model knows rows, and whole tables, that are unlike those that it was trained on."""

import flowio
import numpy as np
import pandas as pd
import pytest

import somics
from somics.domain import fit_domain, outside

FITS = {
    "map": lambda X, y: somics.map_table(X),
    "cluster": lambda X, y: somics.cluster_table(X, 3),
    "neighborly": lambda X, y: somics.train(X, labels=y, networks=3, folds=2),
    "mlmvn": lambda X, y: somics.train(X, labels=y, model="mlmvn", folds=2),
}


def draw(rows, features, seed):
    kind = np.arange(rows) % 3
    centers = 3 * np.random.default_rng(99).normal(size=(3, features))
    values = centers[kind] + np.random.default_rng(seed).normal(size=(rows, features))
    return pd.DataFrame(values).add_prefix("f"), kind


def share_outside(result, X, **options):
    return somics.predict(result, X, **options).assignments["outside"].mean()


@pytest.mark.parametrize("size", [(24, 80), (600, 12)])
@pytest.mark.parametrize("fit", FITS)
def test_ordinary_rows_are_inside_and_alien_ones_outside(fit, size, tmp_path):
    FITS[fit](*draw(*size, seed=0)).save(tmp_path)
    new = draw(600, size[1], seed=1)[0]
    assert share_outside(tmp_path, new) < 0.05
    unseen = new * 0 + 3 * np.random.default_rng(2).normal(size=new.shape)
    assert share_outside(tmp_path, unseen) > 0.9
    assert share_outside(tmp_path, new[:2].assign(f0=1000.0)) == 1


def test_a_rare_population_that_the_map_knows_is_inside():
    X = np.random.default_rng(0).normal(size=(20_000, 4))
    X[:30] = X[:30] / 4 + 9
    assert share_outside(somics.map_table(X, shape=(10, 10), final_radius=0.2), X[:30]) == 0


def test_shifted_rows_are_marked_and_other_units_refused():
    X = draw(300, 6, seed=0)[0]
    result = somics.map_table(X)
    assert share_outside(result, X + 1000) == 1
    assert share_outside(result, pd.concat([X, X * 1000])) == pytest.approx(0.5, abs=0.02)
    with pytest.raises(ValueError, match="other units"):
        somics.predict(result, X * 1000)


def test_logged_counts_are_refused_but_not_a_shallow_library(run, fail):
    random = np.random.default_rng(0)
    means = random.lognormal(4, 1.2, (400, 1)) * random.lognormal(0, 0.5, (400, 6))
    counts = pd.DataFrame(random.poisson(means)).add_prefix("g", axis=0).add_prefix("s", axis=1)
    counts.to_csv("counts.csv")
    np.log2(counts + 1).to_csv("logged.csv")
    (counts // 50).to_csv("shallow.csv")
    run("map counts.csv --counts --samples columns -o out")
    message = fail("predict out logged.csv -o new")
    assert all(
        part in message for part in ("another scale", "training table's from", "--any-scale")
    )
    run("predict out logged.csv --any-scale -o new")
    run("predict out shallow.csv -o new")


def test_transformed_events_are_refused_but_not_unstained_ones(run, fail):
    noise = np.random.default_rng(0).normal(0, 60, (600, 3))
    stained = noise + 20_000 * (np.arange(600)[:, None] % 3 == np.arange(3))
    for name, events in ("raw", stained), ("blank", noise), ("done", np.arcsinh(stained / 150)):
        with open(f"{name}.fcs", "wb") as file:  # noqa: PTH123
            flowio.create_fcs(file, events.ravel().tolist(), ["CD3", "CD4", "CD8"])
    run("map raw.fcs -o out")
    run("predict out blank.fcs -o new")
    assert "transformed already" in fail("predict out done.fcs -o new")
    run("map done.fcs --transform none -o out")
    assert "seem to be raw" in fail("predict out raw.fcs -o new")


def test_one_value_far_beyond_its_range_is_outside_though_the_row_is_near():
    X = np.random.default_rng(0).normal(size=(400, 5)) * [1, 1, 1, 1, 0.001]
    domain = fit_domain(X, "euclidean")
    assert outside(domain, np.array([[0, 0, 0, 0, 0], [0, 0, 0, 0, 0.1]])).tolist() == [False, True]
