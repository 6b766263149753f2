"""Run a fit's passes on a Dask cluster."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from somics._text import log
from somics.data import Blocks, Table, validate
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
        raise ValueError(f"`scheduler={address}`: no Dask scheduler answers ({error})") from error
    with client:
        log.info("Cluster: %d workers at %s", len(client.nthreads()), address)
        try:
            yield
        except (distributed.KilledWorker, distributed.client.FutureCancelledError) as error:
            raise OSError(f"the cluster at {address} failed: {error}") from error


def on_dask(table: Table) -> Table:
    """Have the workers read a file's blocks themselves; send them a table that is in memory."""
    if isinstance(table.values, Blocks):
        return replace(table, values=replace(table.values, on_dask=True))
    array = import_extra("dask.array", "dask").from_array(table.array(), chunks=("8MiB", -1))
    return replace(table, values=validate(None, array.persist()))
