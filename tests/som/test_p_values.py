import numpy as np
from numpy.testing import assert_allclose

from somics import BatchSOM
from somics.som.p_values import node_p_values


def test_features_are_drawn_independently_from_their_observed_values():
    corners = BatchSOM.from_weights([[[0, 0], [0, 1]], [[1, 0], [1, 1]]])
    X = [[0, 0], [0, 0], [0, np.nan], [1, 1], [np.nan, 1]]
    assert_allclose(node_p_values(corners, X), [3 / 8, 3 / 8, 1 / 8, 1 / 8], atol=0.02)


def test_a_node_without_hits_has_the_least_p():
    som = BatchSOM.from_weights([[[0], [9]]])
    assert node_p_values(som, [[0], [1]], draws=99).tolist() == [1, 0.01]
