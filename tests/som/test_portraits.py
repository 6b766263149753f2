"""Portraits and spots."""

import numpy as np
import pytest

from somics.som.lattice import Lattice
from somics.som.portraits import find_spots, portraits


@pytest.mark.parametrize("hexagonal", [False, True])
def test_a_portrait_is_the_weighted_mean_of_the_genes_around(hexagonal):
    rng, lattice = np.random.default_rng(0), Lattice(4, 6, hexagonal)
    values, winners = rng.normal(size=(60, 3)), rng.integers(-1, 12, 60)
    values[rng.random(values.shape) < 0.2] = np.nan
    places = lattice.positions()
    gaps = np.linalg.norm(places[:, None] - places[winners], axis=2)
    weights = np.select([gaps == 0, gaps < 1.01], [1, 0.25]) * (winners >= 0)
    with np.errstate(invalid="ignore"):
        expected = weights @ np.nan_to_num(values) / (weights @ ~np.isnan(values))
    np.testing.assert_allclose(portraits(values, winners, lattice), expected)
    assert np.isnan(expected[-1]).all()


def line(*peaks):
    """Portraits on a row of nodes, each high where its list says, and low in the others."""
    levels = np.array(peaks, float).T
    levels = np.column_stack([levels, np.zeros((len(levels), 4))])
    return levels - levels.mean(axis=1, keepdims=True)


def test_a_spot_ends_at_a_third_of_its_height_and_at_another_profile():
    levels = line([1, 3, 4, 3, 0, 0, 0, 0], [0, 0, 0, 0, 5, 6, 1.5, 0])
    assert find_spots(levels, np.full(8, 10), Lattice(1, 8)).tolist() == [-1, 1, 1, 1, 0, 0, -1, -1]


def test_a_low_peak_and_one_of_few_genes_are_no_spots():
    levels, hits = line([8, 0, 1, 0, 6, 0, 6]), np.array([10, 10, 10, 10, 9, 10, 10])
    assert find_spots(levels, hits, Lattice(1, 7)).tolist() == [0, -1, -1, -1, -1, -1, 1]
    assert (find_spots(0 * levels, hits, Lattice(1, 7)) == -1).all()


def test_a_shoulder_of_a_higher_peak_is_no_spot():
    hits, lattice = np.full(4, 10), Lattice(1, 4)
    assert find_spots(line([10, 2.8, 3, 0]), hits, lattice).tolist() == [0, -1, -1, -1]
    assert find_spots(line([10, 0.5, 3, 0]), hits, lattice).tolist() == [0, -1, 1, -1]


def test_a_spot_goes_round_a_torus():
    levels, hits = line([4, 0, 0, 3]), np.full(4, 10)
    assert find_spots(levels, hits, Lattice(1, 4)).tolist() == [0, -1, -1, 1]
    assert find_spots(levels, hits, Lattice(1, 4, toroidal=True)).tolist() == [0, -1, -1, 0]
