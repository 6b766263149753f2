"""`--scheduler`: run a fit's passes on a Dask cluster."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import click
import pandas as pd

from somics.data import Blocks, validate_blocks
from somics.io.files import import_extra


@contextmanager
def connected(address: str | None) -> Iterator[None]:
    """Make the cluster at `address` Dask's current scheduler, if there is one."""
    if address is None:
        yield
        return
    distributed = import_extra("distributed", "dask")
    try:
        client = distributed.Client(address)
    except (OSError, ValueError) as error:
        raise ValueError(f"--scheduler {address}: no Dask scheduler answers ({error})") from error
    with client:
        click.echo(f"Cluster: {len(client.nthreads())} workers at {address}")
        try:
            yield
        except (distributed.KilledWorker, distributed.client.FutureCancelledError) as error:
            raise OSError(f"the cluster at {address} failed: {error}") from error


def on_cluster(X: pd.DataFrame | Blocks) -> Blocks:
    """Have the workers read a file's blocks themselves; send them a table that is in memory."""
    if isinstance(X, Blocks):
        return replace(X, on_dask=True)
    array = import_extra("dask.array", "dask").from_array(X.to_numpy(), chunks=("8MiB", -1))
    return replace(validate_blocks(None, array.persist()), feature_names=list(X.columns))
