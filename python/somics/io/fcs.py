"""Flow and mass cytometry: FCS files, compensated by their own spillover matrix."""

import re
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from somics._text import some
from somics.data.table import Table
from somics.errors import InputError
from somics.io.annotations import annotation_frame, name_index, numbered
from somics.io.files import PathLike, decoding, import_extra, reading

SUFFIXES = (".fcs", ".lmd")

# Time, scatter, and what instruments record about each pulse.
NOT_A_MARKER = re.compile(
    r"time\b.*|hdr-.*|([vb]?(fsc|ssc)|[fs]s\b).*|(event|cell)[ _]?(length|#|number|count)"
    r"|center|offset|width|residual",
    re.IGNORECASE,
)


def is_fcs(path: PathLike) -> bool:
    return Path(path).suffix.lower() in SUFFIXES


def open_fcs(files: dict[str, PathLike], spillover: PathLike | None = None) -> Table:
    """Make one table of these files, by name."""
    tables = {}
    for name, path in files.items():
        with reading(path):
            tables[name] = read_fcs(path).finite()
    return stack_files(tables) if len(tables) > 1 else tables[name]


def read_fcs(path: PathLike) -> Table:
    flowio = import_extra("flowio", "fcs")
    with decoding("FCS"), Path(path).open("rb") as file, warnings.catch_warnings():
        # Several makers count the end of the data one byte too far, which flowio can repair.
        warnings.filterwarnings("ignore", ".*incorrect data offset")
        flow = flowio.FlowData(file, ignore_offset_error=True)
        events = flow.as_array()
        if len(events) != flow.event_count:
            raise InputError(f"it declares {flow.event_count:,} events but holds {len(events):,}")
        channels = [channel.strip() for channel in flow.pnn_labels]
        if spillover := flow.text.get("spillover") or flow.text.get("spill"):
            _compensate(events, channels, spillover)

    markers = [marker.strip() for marker in flow.pns_labels]
    wanted = [i for i, channel in enumerate(channels) if not NOT_A_MARKER.fullmatch(channel)]
    if not wanted or not len(events):
        raise InputError("the file holds no events, or only time and scatter")
    names = [c if m in ("", c) else f"{c}:{m}" for c, m in zip(channels, markers, strict=True)]
    rows = pd.Index(numbered(len(events)), dtype=object, name="event")
    columns = name_index([names[i] for i in wanted], "channel")
    others = {channel: events[:, i] for i, channel in enumerate(channels) if i not in wanted}
    about = [("channel", [channels[i] for i in wanted]), ("marker", [markers[i] for i in wanted])]
    row_info = pd.DataFrame(others, index=rows)
    return Table(events[:, wanted], row_info, annotation_frame(about, columns), "fcs")


def _compensate(events: NDArray[np.float64], channels: list[str], spillover: str) -> None:
    """Undo the spillover, which the file gives as a count, that many channels, and a matrix."""
    count, *fields = (field.strip() for field in spillover.split(","))
    size = int(count)
    if len(fields) == size:
        return  # MACSQuant lists the channels even where no matrix was set
    names, matrix = fields[:size], np.array(fields[size:], dtype=float).reshape(size, size)
    place = dict(zip(numbered(len(channels)), range(len(channels)), strict=True))
    place |= {channel: i for i, channel in enumerate(channels)}
    if absent := [name for name in names if name not in place]:
        raise InputError(f"its spillover matrix names channels that it lacks: {some(absent)}")
    columns = [place[name] for name in names]
    # einsum, unlike BLAS, gives the same bits on any number of threads.
    events[:, columns] = np.einsum("ij,jk->ik", events[:, columns], np.linalg.inv(matrix))


def stack_files(tables: dict[str, Table]) -> Table:
    """Put the events of several files, by name, into one table with a `file` annotation."""
    (first_name, first), *_ = tables.items()
    columns = first.data.columns
    for name, table in tables.items():
        if differing := set(columns) ^ set(table.data.columns):
            raise InputError(
                f"{name} and {first_name} differ in channels: {some(sorted(differing))}"
            )
    names = [f"{name}:{event}" for name, table in tables.items() for event in table.data.index]
    rows = pd.Index(names, dtype=object, name="event")
    data = pd.concat([table.data.reindex(columns=columns) for table in tables.values()])
    info = pd.concat([table.row_info for table in tables.values()])
    sizes = [len(table.data) for table in tables.values()]
    info.insert(0, "file", np.repeat(np.array(list(tables), dtype=object), sizes))
    return Table(data.to_numpy(), info.set_axis(rows), first.column_info, "fcs")
