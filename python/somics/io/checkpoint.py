"""The state of a long fit, kept beside its result so that a rerun can go on from there."""

import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from somics.errors import InputError
from somics.io.files import decoding
from somics.io.folder import holding
from somics.io.output import write_file

NAME = "somics-checkpoint.npz"


class FileCheckpoint:
    """A `checkpoint` for `BatchSOM.fit`, in a file in `folder`.

    It is written every `seconds` at most, and so rarely that it takes under 5% of the time. One
    that is damaged, or from other data or options, is passed over. `on_resume` is told how many
    epochs were restored.

    Examples
    --------
    >>> from somics import BatchSOM
    >>> som = BatchSOM((1, 2)).fit([[0.0], [1.0], [9.0]], checkpoint=FileCheckpoint(Path("map")))
    """

    def __init__(
        self, folder: Path, seconds: float = 1.0, on_resume: Callable[[int], object] | None = None
    ) -> None:
        self.path = Path(folder) / NAME
        self._seconds = seconds
        self._on_resume = on_resume
        self._due = time.monotonic() + seconds

    def restore(self, key: str) -> tuple[np.ndarray, list[float]] | None:
        """Return the nodes and the Q of each finished epoch, if they were kept under this key."""
        try:
            with decoding("a checkpoint"), self.path.open("rb") as file, np.load(file) as saved:
                if saved["key"] != key:
                    return None
                nodes, convergence = saved["nodes"], saved["convergence"].tolist()
        except InputError:
            return None
        if self._on_resume:
            self._on_resume(len(convergence))
        return nodes, convergence

    def keep(self, key: str, nodes: np.ndarray, convergence: list[float]) -> None:
        """Write the state after an epoch, if it is time to."""
        if (start := time.monotonic()) < self._due:
            return
        with holding(self.path.parent):  # or another run might swap the folder away meanwhile
            write_file(
                self.path, lambda to: np.savez(to, key=key, nodes=nodes, convergence=convergence)
            )
        end = time.monotonic()
        self._due = end + max(self._seconds, 20 * (end - start))

    def discard(self) -> None:
        """Remove the file, once the result is safe."""
        self.path.unlink(missing_ok=True)
