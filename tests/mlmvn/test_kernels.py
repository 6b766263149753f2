"""The kernels against the NumPy statement of the method.

Training to iteration n + 1 repeats training to n and then takes one step, so the reference starts
from the kernel's own weights and needs none of its random numbers.
"""

from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reference import mlmvn as reference
from somics import MLMVNClassifier, _core

RULES = pytest.mark.parametrize("paper", [False, True])
OUTPUTS = pytest.mark.parametrize("sectors", [0, 2, 5])
MARGIN, RATE, ALPHA = 0.05, 0.4, 0.5


def problem(rows, features, sectors):
    rng = np.random.default_rng(rows)
    turns = rng.uniform(-0.1, 0.1, (rows, 3))
    if sectors:
        turns = (rng.integers(sectors, size=(rows, 3)) + 0.5) / sectors
    return rng.normal(size=(rows, features)), np.exp(2j * np.pi * turns)


def train(X, targets, iterations, hidden, sectors, paper, least_squares, hidden_sectors=None):
    rule = _core.mlmvn.RuleOptions(paper, sectors, MARGIN, 0.3)
    options = _core.mlmvn.TrainOptions(
        hidden, hidden_sectors or 0, rule, least_squares, ALPHA, RATE, None, iterations, 1, 7
    )
    encoding = X.mean(axis=0), 2 * X.std(axis=0), None
    [(layers, _, _)] = _core.mlmvn.train(X, encoding, targets, np.full(len(X), -1), options, 1)
    inputs = reference.encode(X, X)
    return (layers, inputs) if paper else reference.standardized(layers, inputs)


def flat(layers):
    return np.concatenate([layer.ravel() for layer in layers])


@RULES
@OUTPUTS
@pytest.mark.parametrize(
    ("features", "hidden", "hidden_sectors"),
    [(2, [], None), (9, [37], None), (3, [5, 4], None), (3, [6], 12)],
)
def test_an_epoch_of_backpropagation(
    instruction_set, features, hidden, hidden_sectors, sectors, paper
):
    X, targets = problem(3, features, sectors)
    (start, inputs), (after, _) = (
        train(X, targets, n, hidden, sectors, paper, False, hidden_sectors) for n in (1, 2)
    )
    rule = {"margin": MARGIN, "sectors": sectors, "paper": paper}
    misses = []
    for order in permutations(range(3)):
        layers = start
        for row in order:
            layers = reference.learn_row(
                layers, inputs[row], targets[row], RATE, hidden_sectors, **rule
            )
        misses.append(abs(flat(layers) - flat(after)).max())
    assert min(misses) < 1e-5 < 1e-3 < abs(flat(start) - flat(after)).max()


@RULES
@OUTPUTS
@pytest.mark.parametrize(
    ("shape", "hidden"), [((150, 4), []), ((150, 40), [35]), ((70, 3), [6, 5]), ((40, 300), [9])]
)
def test_an_iteration_of_least_squares(instruction_set, shape, hidden, sectors, paper):
    X, targets = problem(*shape, sectors)
    (start, inputs), (after, _) = (
        train(X, targets, n, hidden, sectors, paper, True) for n in (1, 2)
    )
    sums = reference.forward(start, inputs)
    below = reference.activate(sums[-2]) if hidden else inputs
    np.testing.assert_allclose(start[-1], reference.ridge(below, targets, ALPHA), atol=1e-4)
    rule = {"margin": MARGIN, "sectors": sectors, "paper": paper}
    expected = reference.solve_layers(start, inputs, targets, RATE, ALPHA, **rule)
    np.testing.assert_allclose(flat(after), flat(expected), atol=1e-4)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@given(
    rows=st.integers(1, 70),
    features=st.integers(1, 20),
    hidden=st.lists(st.integers(1, 40), max_size=3),
    hidden_sectors=st.sampled_from([None, 7]),
    phase_range=st.sampled_from([None, 5.0]),
)
def test_output_sums(instruction_set, rows, features, hidden, hidden_sectors, phase_range):
    rng = np.random.default_rng(rows)
    X, new = rng.normal(5, 3, (30, features)), rng.normal(5, 9, (rows, features))
    X[0, 0] = new[0, 0] = np.nan
    model = MLMVNClassifier(
        hidden, rule="paper", hidden_sectors=hidden_sectors, phase_range=phase_range, max_iter=1
    ).fit(X, np.arange(30) % 3)
    inputs = reference.encode(new, X, phase_range)
    expected = [reference.forward(layers, inputs, hidden_sectors)[-1] for layers in model.weights_]
    np.testing.assert_allclose(model._output_sums(new), np.stack(expected, axis=1), atol=1e-6)


@pytest.mark.parametrize(
    "damage",
    [
        lambda model: model.weights_.clear(),
        lambda model: model.weights_[1].clear(),
        lambda model: model.weights_[1].pop(),
        lambda model: model.weights_[0].reverse(),
        lambda model: setattr(model, "input_scale_", np.ones(1)),
    ],
)
def test_a_damaged_model_is_refused(damage):
    X = np.random.default_rng(0).normal(size=(20, 3))
    model = MLMVNClassifier().fit(X, X[:, 0] > 0)
    damage(model)
    with pytest.raises(ValueError, match=r"expected|layers|outputs|width"):
        model.predict(X)
