"""Neighborly SOM, step by step as the paper states it."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

import numpy as np

from reference.draws import mix_bits


def neighbors(X, queries, radius):
    return ~(np.abs(queries[:, None] - X) > radius).any(axis=2)


@dataclass
class Node:
    weights: np.ndarray
    decision: int
    region: list = field(default_factory=list)
    ever: set = field(default_factory=set)

    def add(self, row):
        self.region.append(row)
        self.ever.add(row)

    def cardinality(self, memory):
        return len(self.region if memory == "recent" else self.ever)

    def take_dominant_decision(self, y):
        counts = np.bincount(y[self.region], minlength=y.max() + 1)
        if counts.max() > counts[self.decision]:
            self.decision = counts.argmax()

    def dilution(self, y):
        return np.mean(y[self.region] == self.decision)


def observed_gaps(weights, x):
    gaps = np.abs(weights - x)
    return gaps[~np.isnan(gaps)]


def fires(weights, x, reach, firing):
    gaps = observed_gaps(weights, x)
    if firing == "every":
        return (gaps <= reach).all()
    terms = np.count_nonzero(gaps) if firing == "differing" else len(gaps)
    return sum(gaps) <= reach * np.float32(terms)


def grow(X, y, reach, firing, memory, epochs, rate, decay, draws):
    nodes, order, rate = [], list(range(len(X))), np.float32(rate)
    for _ in range(epochs):
        draws.shuffle(order)
        for node in nodes:
            node.region = []
        for row in order:
            x = X[row]
            candidates = [node for node in nodes if fires(node.weights, x, reach, firing)]
            if not candidates:
                nodes.append(Node(x.copy(), y[row]))
                nodes[-1].add(row)
                continue
            agreeing = [node for node in candidates if node.decision == y[row]]
            candidates, pick = (agreeing, max) if agreeing else (candidates, min)
            size = pick(node.cardinality(memory) for node in candidates)
            tied = [node for node in candidates if node.cardinality(memory) == size]
            winner = tied[draws.below(len(tied)) if len(tied) > 1 else 0]
            winner.add(row)
            old = winner.weights
            moved = np.where(np.isnan(old), x, old + rate * (x - old))
            winner.weights = np.where(np.isnan(x), old, moved)
            winner.take_dominant_decision(y)
        rate *= np.float32(decay)
    return nodes


def adjust(nodes, y, min_dilution, min_size):
    merged = []
    for node in nodes:
        twins = [old for old in merged if np.array_equal(old.weights, node.weights, equal_nan=True)]
        if twins:
            twins[0].region += node.region
        else:
            merged.append(node)
    merged = [node for node in merged if node.region]
    for node in merged:
        node.take_dominant_decision(y)

    def lead(node):
        return np.where(y[node.region] == node.decision, 1, -1).sum()

    kept = [n for n in merged if n.dilution(y) >= min_dilution and len(n.region) >= min_size]
    for lost in {n.decision for n in merged} - {n.decision for n in kept}:
        kept.append(max((n for n in merged if n.decision == lost), key=lead))
    return kept


def verdict(weights, decisions, x, reach):
    degrees = (np.abs(weights - x) <= reach).sum(axis=1)
    (first, most), *others = Counter(decisions[degrees == degrees.max()]).most_common()
    return -1 if degrees.max() == 0 or (others and others[0][1] == most) else first


def mean_gaps(weights, x):
    observed = [observed_gaps(row, x) for row in weights]
    return np.array([sum(gaps) / len(gaps) if len(gaps) else np.inf for gaps in observed])


def thirds(column, attribute):
    below = (column < column[:, None]).sum(axis=1)
    up_to = (column <= column[:, None]).sum(axis=1)
    count = max(np.count_nonzero(~np.isnan(column)), 1)
    scattered = [mix_bits(attribute * len(column) + row) % 3 for row in range(len(column))]
    return np.where(np.isnan(column), scattered, (below + up_to) * 3 // (2 * count))


def conditional_entropy(binned, y):
    cells = defaultdict(list)
    for key, label in zip(map(tuple, binned), y, strict=True):
        cells[key].append(label)
    return -sum(n * np.log2(n / len(c)) for c in cells.values() for n in Counter(c).values())


def reduce(X, y):
    binned = np.column_stack([thirds(column, a) for a, column in enumerate(X.T)])
    chosen, lowest = [], np.inf
    while True:
        after = [conditional_entropy(binned[:, [*chosen, a]], y) for a in range(X.shape[1])]
        best = int(np.round(after, 6).argmin())
        if after[best] > lowest - 1e-6:
            return chosen
        chosen.append(best)
        lowest = after[best]
