"""All neighbours within a radius on every attribute."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from somics import _core
from somics._options import check_integer, check_real, thread_count
from somics.data.gate import TableLike, unpack, validate_array
from somics.data.labels import align


def neighbors_within(
    X: TableLike,
    radius: ArrayLike,
    queries: TableLike | None = None,
    *,
    max_pairs: int = 200_000_000,
    n_jobs: int | None = None,
) -> "csr_array[np.bool_]":
    """Find the rows of `X` that lie within `radius` of each query on every attribute.

    The result is that of comparing every pair in float64. An attribute that is missing in either
    row of a pair does not keep them apart.

    Parameters
    ----------
    X : table of shape (rows, attributes)
    radius : float, or one per attribute
        In the units of `X`. A gap equal to the radius is within it.
    queries : table of shape (queries, attributes), optional
        By default the rows of `X`, each of which is then its own neighbour.
    max_pairs : int, default 200,000,000
        The search stops with a ValueError once it has found more. A pair takes 8 bytes.
    n_jobs : int, optional
        Threads; by default all that OpenMP allows.

    Returns
    -------
    scipy.sparse.csr_array of bool, of shape (queries, rows)

    Examples
    --------
    >>> found = neighbors_within([[0, 0], [1, 1], [-1, 0.5]], radius=1)
    >>> found[[1]].indices.tolist()
    [0, 1]
    """
    values, names = unpack(X)
    asked = rows = validate_array(None, values, dtype=np.float64)
    if queries is not None:
        values, asked_names = unpack(queries)
        if names is not None and asked_names is not None and list(names) != list(asked_names):
            raise ValueError("queries must have the columns of X, in the same order")
        asked = validate_array(None, values, dtype=np.float64)
    radius = align(radius, None if names is None else pd.Index(names), "radius")
    width = rows.shape[1]
    if asked.shape[1] != width:
        raise ValueError(f"queries has {asked.shape[1]} attributes, but X has {width}")
    if np.shape(radius) not in ((), (width,)):
        raise ValueError(f"radius must be one number, or one for each of the {width} attributes")
    radii = [check_real("radius", value, 0) for value in np.broadcast_to(radius, width).tolist()]

    limit = check_integer("max_pairs", max_pairs, 0, 2**31 - 1)
    starts, found = _core.neighborly.search(
        rows, asked, np.array(radii), limit, thread_count(n_jobs)
    )
    return csr_array((np.ones(len(found), bool), found, starts), shape=(len(asked), len(rows)))
