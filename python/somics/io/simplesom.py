"""The four files of the original SimpleSOM: WTSPCA, WTSSOM, CLSOM and Convergence.txt.

Their coordinates count from 0, with x the map's column and y its row.
"""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from somics.io.output import Content


def simplesom_files(
    profiles: pd.DataFrame,
    places: pd.DataFrame,
    start: np.ndarray,
    weights: np.ndarray,
    convergence: np.ndarray,
) -> dict[str, Content]:
    """Return the files by name. `places` has the x, y and p-value of each of the `profiles`."""
    rows, columns, _ = weights.shape
    write = partial(_write, header=f"XSIZE={columns}\nYSIZE={rows}\n")
    cycles = enumerate(convergence.tolist(), start=1)
    return {
        "WTSPCA": partial(write, _by_coordinates(start)),
        "WTSSOM": partial(write, _by_coordinates(weights)),
        "CLSOM": partial(write, pd.concat([places.set_axis(profiles.index), profiles], axis=1)),
        "Convergence.txt": "".join(f"{cycle}\t{total}\n" for cycle, total in cycles),
    }


def _by_coordinates(weights: np.ndarray) -> pd.DataFrame:
    rows, columns, features = weights.shape
    coordinates = pd.MultiIndex.from_product([range(columns), range(rows)])
    return pd.DataFrame(weights.swapaxes(0, 1).reshape(-1, features), index=coordinates)


def _write(table: pd.DataFrame, path: Path, header: str) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(header)
        table.to_csv(file, sep="\t", header=False, na_rep="NA", lineterminator="\n")
