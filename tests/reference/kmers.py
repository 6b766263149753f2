"""K-mer frequencies, counted word by word."""

from collections import Counter
from itertools import product

import numpy as np


def signature(sequence, k, canonical):
    """Return each k-mer's frequency, or None if the sequence says too little."""
    sequence = sequence.upper().replace("U", "T")

    def name(word):
        reverse = "".join("TGCA"["ACGT".index(base)] for base in reversed(word))
        return min(word, reverse) if canonical else word

    words = [sequence[i : i + k] for i in range(len(sequence) - k + 1)]
    counts = Counter(name(word) for word in words if set(word) <= set("ACGT"))
    if not counts or 2 * sum(base in "ACGT" for base in sequence) < len(sequence):
        return None
    columns = sorted({name("".join(word)) for word in product("ACGT", repeat=k)})
    return np.array([counts[column] for column in columns]) / counts.total()
