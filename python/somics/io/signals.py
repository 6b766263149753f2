"""Let Ctrl-C, SIGTERM and SIGHUP stop a write only where it can be cleaned up."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any, Self

_STOPS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class HeldSignals:
    """Hold those signals until the block ends, and then give them to the handlers of before.

    Only the main thread can do so. To any other, SIGTERM is as sudden as SIGKILL.
    """

    def __init__(self) -> None:
        self._handlers: dict[int, Any] = {}
        self._held: list[int] = []
        self._holding = True

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            for number in _STOPS:
                if (handler := signal.getsignal(number)) not in (signal.SIG_IGN, None):
                    self._handlers[number] = handler  # first, since a signal may come at once
                    signal.signal(number, self._receive)
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in reversed(self._handlers.items()):  # Ctrl-C's last: it raises
            signal.signal(number, handler)
        for number in self._held:
            signal.raise_signal(number)

    @contextmanager
    def released(self) -> Iterator[None]:
        """Let signals through for slow work. One that would end the process first unwinds it."""
        self._holding = False
        try:
            for _ in range(len(self._held)):
                self._receive(self._held.pop(0), None)
            yield
        finally:
            self._holding = True

    def _receive(self, number: int, frame: FrameType | None) -> None:
        handler = self._handlers[number]
        if not self._holding and callable(handler):
            handler(number, frame)
            return
        self._held.append(number)
        if not self._holding:
            raise SystemExit(128 + number)
