"""The other batch maps, each set to the same neighbourhood widths as BatchSOM's default."""

import os
from functools import cache

import numpy as np

from cases import Case
from somics import _core

LAST_WIDTH = 0.5


def widths(case: Case) -> tuple[float, float]:
    """Both peers aim at a width that they would reach one epoch after their last."""
    first = max(max(case.shape) / 4, LAST_WIDTH)
    return first, first * (LAST_WIDTH / first) ** (case.epochs / (case.epochs - 1))


def fastersom(X: np.ndarray, case: Case) -> np.ndarray:
    from fastersom import SOM

    som = SOM(*case.shape, case.epochs, *widths(case), init="sample", random_state=0, device="cpu")
    return som.fit(X).weights_.reshape(*case.shape, -1)


def xpysom(X: np.ndarray, case: Case) -> np.ndarray:
    from xpysom import XPySom

    first, last = widths(case)
    som = XPySom(*case.shape, X.shape[1], first, last, std_coeff=1, random_seed=0, xp=np)
    som.train(X, case.epochs)
    return som.get_weights()


def faiss_winners(X: np.ndarray, nodes: np.ndarray) -> np.ndarray:
    index = _faiss().IndexFlatL2(nodes.shape[1])
    index.add(nodes)
    return index.search(X, 1)[1]


@cache
def _faiss():
    """Load faiss. Its own OpenBLAS is old, and would fall back to SSE on a newer CPU."""
    cores = {"avx512": "SkylakeX", "avx2": "Haswell"}
    if core := cores.get(_core.supported_instruction_sets()[-1]):
        os.environ["OPENBLAS_CORETYPE"] = core
    import faiss

    return faiss
