"""MLMVN in plain NumPy. A layer is a complex (1 + inputs) x neurons array, with the bias first."""

import numpy as np


def encode(X, training, phase_range=None):
    if phase_range is None:
        phases = np.arctan((X - np.nanmean(training, axis=0)) / np.nanstd(training, axis=0) / 2)
    else:
        low, high = np.nanmin(training, axis=0), np.nanmax(training, axis=0)
        phases = (np.clip((X - low) / (high - low), 0, 1) - 0.5) * phase_range
    return np.exp(1j * np.nan_to_num(phases))


def with_bias(inputs):
    return np.column_stack([np.ones(len(inputs)), inputs])


def activate(sums, sectors=None):
    if sectors is None:
        return sums / abs(sums)
    return np.exp(2j * np.pi * np.floor(np.angle(sums) / (2 * np.pi) * sectors) / sectors)


def forward(layers, inputs, sectors=None):
    """Return each layer's weighted sums."""
    sums = []
    for weights in layers:
        sums.append(with_bias(inputs) @ weights)
        inputs = activate(sums[-1], sectors)
    return sums


def output_errors(sums, targets, margin, sectors, paper):
    if paper or not sectors:
        outside = abs(np.angle(sums / targets)) > margin
        return outside * (targets - (activate(sums) if paper else sums))
    half = np.pi / sectors
    # The unit vector that leads from the nearer border into the sector.
    inward = targets * np.exp(-1j * np.sign(np.angle(sums / targets)) * (np.pi / 2 - half))
    depth = (sums / inward).real
    return (depth < np.sin(half - margin)) * inward * np.minimum(np.sin(half) - depth, 2)


def corrections(layers, sums, errors, paper):
    """Return how far each weighted sum is to move."""
    moves = []
    for index in reversed(range(len(layers))):
        hidden, weights = index < len(layers) - 1, layers[index][1:]
        if paper:
            errors = errors / (len(weights) + 1 if index else 1)
            shares = 1 / weights
        else:
            if hidden:
                tangent = 1j * activate(sums[index])
                errors = tangent * (errors / tangent).real
            shares = weights.conj() / (abs(weights) ** 2).sum(axis=0)
        moves.insert(0, errors / abs(sums[index]) if hidden else errors)
        errors = errors @ shares.T
    return moves


def learn_row(layers, row, target, rate, hidden_sectors=None, **rule):
    """One step of backpropagation: first layer to last, each on recomputed inputs."""
    inputs = row[None]
    sums = forward(layers, inputs, hidden_sectors)
    moves = corrections(layers, sums, output_errors(sums[-1], target, **rule), rule["paper"])
    learned = []
    for weights, before, move in zip(layers, sums, moves, strict=True):
        x = with_bias(inputs)
        learned.append(weights + rate * x.conj().T @ move / (abs(x) ** 2).sum())
        inputs = activate(before + rate * move, hidden_sectors)
    return learned


def ridge(inputs, wanted, alpha):
    x = with_bias(inputs)
    penalty = alpha * np.diag([0] + [1] * inputs.shape[1])
    return np.linalg.solve(x.conj().T @ x + penalty, x.conj().T @ wanted)


def solve_layers(layers, inputs, targets, rate, alpha, **rule):
    """One iteration of least squares, after the first."""
    layers = list(layers)
    for index in range(len(layers)):
        sums = forward(layers, inputs)
        errors = output_errors(sums[-1], targets, **rule)
        below = activate(sums[index - 1]) if index else inputs
        if index == len(layers) - 1:
            layers[index] = ridge(below, sums[-1] + errors, alpha)
        else:
            move = corrections(layers, sums, errors, rule["paper"])[index]
            layers[index] = layers[index] + rate * ridge(below, move, alpha)
    return layers


def standardized(layers, inputs):
    """The same network on centred inputs whose rows have a mean squared length of 1."""
    mean = inputs.mean(axis=0)
    length = np.sqrt((abs(inputs - mean) ** 2).sum(axis=1).mean())
    first = np.vstack([layers[0][0] + mean @ layers[0][1:], layers[0][1:] * length])
    return [first, *layers[1:]], (inputs - mean) / length
