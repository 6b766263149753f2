import numpy as np
import pytest

from somics import _core
from somics.binning.kernels import moments, nearest, squared_distances

SIZES = [(1, 1, 1), (300, 3, 5), (700, 33, 40)]


def draw(rows, features, groups):
    rng = np.random.default_rng(rows)
    values, centers = (rng.normal(size=(n, features)).astype(np.float32) for n in (rows, groups))
    return rng, values, centers, rng.integers(groups, size=(rows, 3))


@pytest.mark.parametrize("size", SIZES)
def test_nearest_centers_come_in_order(instruction_set, size):
    _, values, centers, _ = draw(*size)
    squares = np.square(values[:, None] - centers).sum(axis=2)
    found = np.take_along_axis(squares, nearest(values, centers, 6), axis=1)
    np.testing.assert_allclose(found, np.sort(squares)[:, :6], rtol=1e-5)


@pytest.mark.parametrize("size", SIZES)
def test_distances_are_whitened(instruction_set, size):
    rng, values, centers, choices = draw(*size)
    whiteners = np.triu(rng.normal(size=(size[2], size[1], size[1])))
    white = np.einsum("rcf,rcfg->rcg", values[:, None] - centers[choices], whiteners[choices])
    found = squared_distances(values, choices, centers, whiteners)
    np.testing.assert_allclose(found, np.square(white).sum(axis=2), rtol=1e-4)


@pytest.mark.parametrize("size", SIZES)
def test_moments_are_weighted(instruction_set, size):
    rng, values, _, choices = draw(*size)
    weights = rng.random(choices.shape, np.float32)
    totals, means, scatters = moments(values, choices, weights, size[2] + 1)
    for group in np.unique(choices):
        shares = (weights * (choices == group)).sum(axis=1, dtype=float)
        mean = np.average(values, axis=0, weights=shares)
        np.testing.assert_allclose(totals[group], shares.sum())
        np.testing.assert_allclose(means[group], mean)
        expected = ((values - mean).T * shares) @ (values - mean)
        np.testing.assert_allclose(scatters[group], expected, atol=1e-9)
    assert not any(part[-1].any() for part in (totals, means, scatters))


def test_the_instruction_set_changes_no_bit(instruction_set):
    rng, values, centers, choices = draw(*SIZES[-1])
    whiteners, weights = np.triu(rng.normal(size=(40, 33, 33))), rng.random(choices.shape)

    def results():
        squares = squared_distances(values, choices, centers, whiteners)
        return nearest(values, centers, 6), squares, *moments(values, choices, weights, 40)

    found = results()
    _core.use_instruction_set("baseline")
    np.testing.assert_equal(found, results())


def test_a_choice_must_be_a_group():
    with pytest.raises(ValueError, match="out of range"):
        moments(np.ones((1, 1)), np.array([[2]]), np.ones((1, 1)), 2)
