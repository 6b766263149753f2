"""The part of a map's page that draws how foreign each window is, along its record."""

import numpy as np
import pandas as pd

from somics.report.page import Section
from somics.report.shown import Shown
from somics.som.base import BaseSOM

MAX_TRACKS = 100
MAX_BARS = 1200
FEWEST_WINDOWS = 10


def genomes_section(shown: Shown, som: BaseSOM) -> Section | None:
    """Give each of the longest records a track. A bar is the highest of some adjacent windows."""
    table = shown.findings.tables.get("foreignness")
    if table is None:
        return None
    table = table.assign(position=pd.to_numeric(table["position"])).dropna()
    records = table.sort_values("position", kind="stable").groupby(["file", "record"])
    sizes = records.size()
    longest = sizes[sizes >= FEWEST_WINDOWS].nlargest(MAX_TRACKS).sort_index()
    tracks = []
    for (file, record), size in zip(longest.index, longest, strict=True):
        windows = records.get_group((file, record))
        bars = windows.groupby(np.arange(size) * min(size, MAX_BARS) // size)
        starts, scores = bars["position"].min(), bars["foreignness"].max()
        arrays = {"starts": starts.to_numpy(np.float64), "scores": scores.to_numpy(np.float32)}
        tracks.append({"file": str(file), "record": str(record), **arrays})
    parts = {"shown": len(tracks), "records": len(sizes)}
    return Section("genomes", ["genomes"], {"tracks": tracks}, parts) if tracks else None
