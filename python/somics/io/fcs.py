"""Flow and mass cytometry: one or many FCS files as a Table whose values stay on disk."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from somics._text import listing, quoted
from somics.data import Blocks, Table
from somics.data.blocks import BLOCK_VALUES, row_spans
from somics.errors import InputError
from somics.io.annotations import name_index
from somics.io.channels import NO_STAIN, full_name, plain
from somics.io.fcs_events import Events, Recording
from somics.io.fcs_file import HEADER_BYTES, SIGNATURE
from somics.io.files import PathLike, decoding, reading
from somics.io.spillover import Spillover, read_spillover

SUFFIXES = (".fcs", ".lmd")


def is_fcs(path: PathLike) -> bool:
    """Know a file by its suffix or its first bytes: older instruments number their files."""
    if Path(path).suffix.lower() in SUFFIXES:
        return True
    if not Path(path).is_file():  # a pipe can be read only once
        return False
    with reading(path), decoding("a file"), Path(path).open("rb") as file:
        return bool(SIGNATURE.match(file.read(HEADER_BYTES)))


def open_fcs(files: dict[str, PathLike], spillover: Spillover = None) -> Table:
    """Make one table of these files, by name, with every channel that all of them have.

    The values are linear and compensated. `column_info` is as `describe_channels` gives it, with a
    `scale`, "linear" or "transformed", where the files tell.
    """
    matrix, recordings = read_spillover(spillover), {}
    for name, path in files.items():
        with reading(path):
            recordings[name] = Recording(path, matrix)
            if recordings[name].channels["role"].isin(NO_STAIN).all():
                raise InputError("it holds only time and scatter")
    channels = {name: _by_channel(recording.channels) for name, recording in recordings.items()}
    shared, left_out = _shared_channels(channels)
    parts = [
        Events(recording, span, channels[name].index.get_indexer(shared.index))
        for name, recording in recordings.items()
        for span in row_spans(recording.file.events, len(shared), BLOCK_VALUES)
    ]
    rows = _events({name: recording.file.events for name, recording in recordings.items()})
    names = [
        channel if role in NO_STAIN else full_name(channel, marker or "")
        for channel, marker, role in shared[["channel", "marker", "role"]].to_numpy()
    ]
    return Table(
        Blocks(parts, (len(rows), len(names))),
        rows,
        shared.assign(scale=_scale(recordings)).set_axis(name_index(names, "channel")),
        "fcs",
        unused={"not in every file": left_out} if left_out else {},
        history=(*_history(recordings), *_renamed_markers(shared, channels)),
    )


def stains_only(table: Table) -> Table:
    """Make annotations of time, scatter and the like, in one file's table, for `read_table`."""
    others = table.column_info.index[table.column_info["role"].isin(NO_STAIN)]
    return replace(table, row_info=table.row_info.drop(columns="file")).set_aside(others)


def named_as(table: Table, features: Sequence[str]) -> Table:
    """Give channels the names that a model knows them by, where only their markers differ."""
    if "channel" not in table.column_info:
        return table
    absent = [name for name in features if name not in table.features]
    names = {
        name: feature
        for name, channel in table.column_info["channel"].dropna().items()
        for feature in absent
        if name not in features and f"{feature}:".startswith(f"{channel}:")
    }
    if not names:
        return table
    channels = table.column_info.loc[list(names)]
    known = [feature.partition(":")[2] for feature in features]
    for (channel, marker), feature in zip(
        channels[["channel", "marker"]].to_numpy(), names.values(), strict=True
    ):
        _check_in_place(channel, feature[len(channel) + 1 :], marker or "", known)
    said = listing([f"{name} as the model's {feature}" for name, feature in names.items()], 8)
    history = (*table.history, f"Matched by channel: {said}")
    return replace(table, column_info=table.column_info.rename(names), history=history)


def _check_in_place(channel: str, ours: str, theirs: str, panel: Sequence[str]) -> None:
    """Refuse to match by channel where a marker of the `panel` has moved to this channel."""
    if theirs and plain(theirs) != plain(ours) and plain(theirs) in map(plain, panel):
        raise InputError(f"the panels differ: {theirs!r} has moved to the channel {channel}")


def _by_channel(channels: pd.DataFrame) -> pd.DataFrame:
    """Index the channels by name, and by turn where a name repeats."""
    names = channels["channel"].str.casefold()
    return channels.set_axis(names + "\n" + names.groupby(names).cumcount().astype(str))


def _shared_channels(channels: dict[str, pd.DataFrame]) -> tuple[pd.DataFrame, list[str]]:
    """Return the first file's channels that all files have, and the names of all others."""
    (first_name, first), *_ = channels.items()
    for name, other in channels.items():
        ours, theirs = (
            set(c["channel"][c["role"] == "marker"].str.casefold()) for c in (first, other)
        )
        if len(ours & theirs) < len(ours ^ theirs):
            both = pd.concat([first, other])["channel"]
            differing = quoted(both[~both.index.duplicated(keep=False)])
            raise InputError(f"{name} and {first_name} differ in channels: {differing}")
    every = pd.concat(channels.values())
    counts = Counter(every.index)
    everywhere = [key for key in first.index if counts[key] == len(channels)]
    if not everywhere:
        raise InputError("no channel is in every file")
    return first.loc[everywhere], every["channel"].drop(everywhere).unique().tolist()


def _renamed_markers(shared: pd.DataFrame, channels: dict[str, pd.DataFrame]) -> list[str]:
    stains = shared[~shared["role"].isin(NO_STAIN)]
    ours = stains["marker"].fillna("").tolist()
    notes: dict[tuple[str, str], str] = {}
    for name, other in channels.items():
        theirs = other["marker"][stains.index].fillna("").tolist()
        for channel, our, their in zip(stains["channel"], ours, theirs, strict=True):
            if our != their:
                with reading(name):
                    _check_in_place(channel, our, their, ours)
                notes.setdefault((channel, their), f"{channel} is {our!r}, but {their!r} in {name}")
    return [f"Matched by channel: {listing(list(notes.values()), 8)}"] if notes else []


def _scale(recordings: dict[str, Recording]) -> str | None:
    transformed = [name for name, recording in recordings.items() if recording.transformed]
    if 0 < len(transformed) < len(recordings):
        raise InputError(
            f"the values of {quoted(transformed)} are transformed, and the others' not"
        )
    if transformed:
        return "transformed"
    return "linear" if any(recording.is_linear for recording in recordings.values()) else None


def _history(recordings: dict[str, Recording]) -> list[str]:
    """Say each thing once, with the files that it holds for."""
    files: dict[str, list[str]] = {}
    for name, recording in recordings.items():
        for done in recording.history:
            files.setdefault(done, []).append(name)
    return [
        f"{'Each file' if 1 < len(names) == len(recordings) else listing(names, 8)}: {done}"
        for done, names in files.items()
    ]


def _events(sizes: dict[str, int]) -> pd.DataFrame:
    """Give each event its file, and its number there, at a few bytes an event."""
    counts = list(sizes.values())
    codes = np.repeat(np.arange(len(counts), dtype=np.min_scalar_type(-len(counts))), counts)
    files = pd.Categorical.from_codes(codes, pd.Index(list(sizes)))
    index: pd.Index = pd.RangeIndex(1, max(counts) + 1, name="event")
    if len(counts) > 1:
        events = np.concatenate([np.arange(count, dtype=np.int32) for count in counts])
        index = pd.MultiIndex([files.categories, index], [codes, events], names=["file", "event"])  # type: ignore[list-item]
    return pd.DataFrame({"file": files}, index)
