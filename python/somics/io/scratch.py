"""Locks and scratch folders that a killed process does not leave for good."""

import fcntl
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from somics.io.signals import HeldSignals

LOCK = ".somics-lock"
_SCRATCH = ".somics-scratch-"


@contextmanager
def writing_in(folder: Path, outcome: str = "nothing was changed") -> Iterator[None]:
    """Make any OSError name `folder`, and not a hidden file in it."""
    try:
        yield
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        reason = f"cannot write here ({cause}); {outcome}"
        raise OSError(error.errno, reason, str(folder)) from error


def _try_lock(folder: Path, until: ExitStack) -> bool:
    """Lock `folder` until the stack closes, unless a live process has it."""
    path = folder / LOCK
    with ExitStack() as stack:
        try:
            file, is_new = stack.enter_context(path.open("xb")), True
        except FileExistsError:
            file, is_new = stack.enter_context(path.open("ab")), False
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        except OSError:  # on a file system without locks, the file's presence is the lock
            if not is_new:
                raise OSError(f"another run is writing; if none is, delete {path}") from None
        # The last holder deletes the file, perhaps just after we opened it.
        if not (path.exists() and os.path.samestat(path.stat(), os.fstat(file.fileno()))):
            return False
        stack.callback(path.unlink, missing_ok=True)
        until.push(stack.pop_all())
        return True


@contextmanager
def locked(folder: Path, signals: HeldSignals) -> Iterator[None]:
    """Make `folder`, wait until no other run writes in it, and keep others out."""
    with ExitStack() as stack:
        with writing_in(folder):
            while True:
                with suppress(FileExistsError):  # each time: a run that fails removes what it made
                    folder.mkdir(parents=True)
                if _try_lock(folder, stack):
                    break
                with signals.released():
                    time.sleep(0.05)
        yield


def clear_scratch(folder: Path) -> None:
    """Remove the scratch folders that killed processes left in `folder`."""
    for scratch in folder.glob(f"{_SCRATCH}*"):
        with suppress(OSError), ExitStack() as stack:
            ours = not scratch.is_symlink() and scratch.stat().st_uid == os.geteuid()
            if ours and _try_lock(scratch, stack):
                shutil.rmtree(scratch, ignore_errors=True)
                stack.close()
                scratch.rmdir()  # NFS keeps the folder while the lock is open


@contextmanager
def staging_folder(folder: Path) -> Iterator[Path]:
    """Yield a scratch folder inside `folder`. Any OSError comes out naming `folder`."""
    with HeldSignals() as signals, writing_in(folder), ExitStack() as stack:
        clear_scratch(folder)
        while True:  # until it is locked, another run may take it for a leftover
            scratch = Path(tempfile.mkdtemp(prefix=_SCRATCH, dir=folder))
            stack.callback(shutil.rmtree, scratch, ignore_errors=True)
            with suppress(FileNotFoundError):
                if _try_lock(scratch, stack):
                    break
        with signals.released():
            yield scratch
