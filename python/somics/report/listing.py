"""The rows that a page lists, within limits that keep it small and quick to open."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from somics.data.table import as_text
from somics.report import colors
from somics.report.shown import Shown
from somics.results.expression import GeneMap, centered
from somics.steps import StandardizeRows
from somics.steps.pipeline import steps_of

Column: TypeAlias = tuple[str, Any]  # A name, and a value per row.

MAX_ROWS = 100_000
MAX_COLUMN_BYTES = 5_000_000  # Names and annotations together.
MAX_PROFILE_BYTES = 7_000_000
MAX_WHOLE_PROFILE = 600  # Features; a longer profile cannot be read.
SHORT_PROFILE = 60


def sample(groups: NDArray[np.integer], limit: int) -> NDArray[np.intp]:
    """Return at most `limit` positions, ascending: one of each group, and the rest at random."""
    if len(groups) <= limit:
        return np.arange(len(groups))
    priority = np.random.default_rng(0).random(len(groups))
    priority[~pd.Index(groups).duplicated()] -= 1
    return np.sort(np.argpartition(priority, limit)[:limit])


def encode_column(name: str, values: Any) -> dict[str, Any]:
    """Encode numbers as they are, and anything else as positions in a list of texts."""
    column = pd.Series(values)
    if pd.api.types.is_float_dtype(column):
        return {"name": name, "values": column.to_numpy(np.float64, na_value=np.nan)}
    if pd.api.types.is_integer_dtype(column) and column.abs().lt(2**31).fillna(False).all():
        return {"name": name, "values": column.to_numpy(np.int32)}
    positions, levels = pd.factorize(column)
    return {"name": name, "values": positions, "levels": [str(level) for level in levels.tolist()]}


def _size(column: dict[str, Any]) -> int:
    texts = column.get("levels")
    if texts is None:
        return 8 * len(column["values"])
    return 4 * len(column["values"]) + len(repr(texts).encode())


def list_rows(
    shown: Shown, groups: NDArray[np.integer], results: Sequence[Column]
) -> tuple[NDArray[np.intp], dict[str, Any]]:
    """Choose the rows to list, and encode their names, results and the annotations that fit."""
    names = shown.names
    tried = names[:: max(1, len(names) // 1000)]
    name_size = len(repr(tried.tolist()).encode()) / len(tried)
    listed = sample(groups, min(MAX_ROWS, max(1, int(0.7 * MAX_COLUMN_BYTES / name_size))))
    if len(listed) < shown.total:
        shown.notes.append(
            f"Lists, search and downloads have a sample of {len(listed):,} of the {shown.total:,} "
            "rows. The full list is in the result's assignments.tsv, or from predict."
        )
    columns, left_out = [], []
    room = MAX_COLUMN_BYTES - name_size * len(listed)
    for name, values in shown.annotations:
        column = encode_column(name, values.iloc[listed])
        if (size := _size(column)) > room:
            left_out.append(name)
        else:
            columns.append(column)
            room -= size
    if left_out:
        shown.notes.append(f"For size, the lists leave out: {', '.join(left_out)}.")
    own = [encode_column(name, np.asarray(values)[listed]) for name, values in results]
    # The first annotation mostly says what a row is, so it goes beside the name.
    return listed, {
        "total": shown.total,
        "names": as_text(names[listed]).tolist(),
        "groups": groups[listed],
        "columns": [*columns[:1], *own, *columns[1:]],
    }


def profile_features(shown: Shown) -> NDArray[np.intp]:
    """Return the features that a profile shows: all, or of a wide table the most variable.

    The samples of a map of genes are all kept, since their groups are averaged.
    """
    wide = len(shown.features) > MAX_WHOLE_PROFILE and GeneMap.of(shown.findings) is None
    return shown.most_variable(SHORT_PROFILE) if wide else np.arange(len(shown.features))


def profile_values(
    shown: Shown, rows: NDArray[np.intp], features: NDArray[np.intp]
) -> tuple[NDArray[np.floating], str]:
    """Return the profiles of some shown rows, and their unit if it is known."""
    values = shown.values
    if (len(rows), len(features)) != values.shape:
        values = values[np.ix_(rows, features)]
    if genes := GeneMap.of(shown.findings):
        return centered(values, genes.scales[shown.positions[rows]]), genes.unit
    if shown.layers:  # The features keep their own units, which share no axis.
        mean, deviation = (moment[features] for moment in shown.moments)
        return (values - mean) / np.where(deviation > 0, deviation, 1), "z-score of the feature"
    steps = [] if shown.findings.model is None else steps_of(shown.findings.model)
    return values, "z-score" if steps and isinstance(steps[-1][1], StandardizeRows) else ""


def encode_profiles(
    shown: Shown, listed: NDArray[np.intp], groups: NDArray[np.integer]
) -> dict[str, Any]:
    """Round each profile to a byte a value, between its own extremes: finer than a chart shows."""
    features = profile_features(shown)
    valued = np.flatnonzero(~np.isnan(np.fmax.reduce(shown.values, axis=1))[listed])
    kept = valued[sample(groups[listed[valued]], MAX_PROFILE_BYTES // (len(features) + 16))]
    if len(kept) < len(valued):
        shown.notes.append(f"Profiles are drawn from a sample of {len(kept):,} rows.")
    values, unit = profile_values(shown, listed[kept], features)
    low, high = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
    slots = np.full(len(listed), -1)
    slots[kept] = np.arange(len(kept))
    return {
        "names": [shown.captions[feature] for feature in features],
        "unit": unit,
        "slots": slots,
        "low": low,
        "high": high,
        "codes": colors.ramp_codes(values, low[:, None], high[:, None]),
    }
