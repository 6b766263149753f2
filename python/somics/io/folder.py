"""Replace the files that a folder's summary lists, so that a kill leaves the old set or the new.

The new files are written in a hidden subfolder. That gains links to the user's own files, moves
beside the folder, and the two are exchanged in one system call. Where this cannot be, the subfolder
is marked as ready and its files move in one by one, while the folder has no summary and so passes
for no result. Whoever next holds the folder finishes what a killed run left, with the same code.
"""

import ctypes
import json
import os
import shutil
import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from somics.errors import InputError
from somics.io.scratch import LOCK, clear_scratch, locked, writing_in
from somics.io.signals import HeldSignals

SUMMARY = "summary.json"
_NEW = ".somics-new"
_READY = ".somics-ready"
_RETIRED = ".somics-old-summary"


def parse_summary(path: Path) -> dict[str, Any] | None:
    """Read a summary. Return None if it is absent or is not ours."""
    with suppress(FileNotFoundError, NotADirectoryError, ValueError, LookupError, TypeError):
        summary: dict[str, Any] = json.loads(path.read_bytes())
        names = map(Path, summary["files"])
        if summary["version"] and not any(name.anchor or ".." in name.parts for name in names):
            return summary
    return None


def listed(summary: Path) -> list[str]:
    """Return the files that a summary lists, other than itself."""
    names = (parse_summary(summary) or {}).get("files", [])
    return [name for name in names if name != SUMMARY]


def refuse_to_overwrite(folder: Path, names: Iterable[str], owned: Collection[str]) -> None:
    """Raise if writing `names` would destroy something that is not ours."""
    for name in names:
        taken = [
            parent
            for parent in map(str, Path(name).parents)
            if parent not in owned and not (folder / parent).is_dir()
        ]
        if name not in owned or (folder / name).is_dir():
            taken.append(name)
        for path in filter(os.path.lexists, map(folder.joinpath, taken)):
            raise InputError(
                f"{path} is in the way, and is no part of an earlier result of somics; "
                "move it, or choose another folder"
            )


@contextmanager
def holding(folder: Path) -> Iterator[None]:
    """Keep other runs out of `folder`, which is set in order before and after."""
    folder = folder.resolve()
    with HeldSignals() as signals, locked(folder, signals):
        _settle(folder)
        try:
            with signals.released():
                yield
        finally:
            _settle(folder)


def recover(folder: Path) -> None:
    """Before reading: if files are moving into `folder`, wait for that or finish it."""
    if (folder / _READY).exists():
        with holding(folder):
            pass


@contextmanager
def replacing(folder: Path) -> Iterator[Path]:
    """Yield an empty folder. Its files, with their summary, then replace those of `folder`."""
    real = folder.resolve()
    with HeldSignals() as signals:
        made = [path for path in (real, *real.parents) if not path.exists()]
        try:
            with signals.released(), holding(real), writing_in(folder):
                (real / _NEW).mkdir()
                yield real / _NEW
                with HeldSignals():
                    _commit(real)
        except BaseException:
            _prune(made)
            raise


def _sibling(folder: Path) -> Path:
    return folder.parent / f".somics-swap-{folder.name}"


def _commit(folder: Path) -> None:
    new = folder / _NEW
    _prune(sorted(new.rglob("*"), reverse=True))
    with suppress(OSError):
        # An exchange would leave this process, and its shell, in a deleted folder.
        if not Path.cwd().is_relative_to(folder):
            _imitate(folder, new)
            new = new.rename(_sibling(folder))
            _exchange(new, folder)
            return
    new.rename(folder / _READY)


def _imitate(folder: Path, new: Path) -> None:
    """Give `new` the lock, the user's files, the owner and the permissions of `folder`."""
    owned = set(map(folder.joinpath, [SUMMARY, *listed(folder / SUMMARY)]))
    subfolders = {parent for path in owned for parent in path.parents if folder in parent.parents}
    for parent in (folder, *subfolders):
        for path in set(parent.iterdir()) - owned - subfolders - {new}:
            # This fails for a folder of the user's, which may be large or in use, and so stays put.
            os.link(path, new / path.relative_to(folder), follow_symlinks=False)
    status = folder.stat()
    os.chown(new, status.st_uid, status.st_gid)
    shutil.copystat(folder, new)


def _exchange(one: Path, other: Path) -> None:
    library, here, swap = ctypes.CDLL(None), -100, 2  # AT_FDCWD; RENAME_EXCHANGE and RENAME_SWAP
    failed = True
    with suppress(AttributeError):  # an old C library
        if sys.platform == "darwin":
            failed = library.renamex_np(bytes(one), bytes(other), swap)
        else:
            failed = library.renameat2(here, bytes(one), here, bytes(other), swap)
    if failed:
        raise OSError("these folders cannot be exchanged")


def _settle(folder: Path) -> None:
    """Finish a replacement that was committed, and drop any other. This can stop at any point."""
    with writing_in(folder, "the next run will set the folder in order"):
        if (folder / _READY).exists():
            _move_in(folder / _READY, folder)
        if (folder / _NEW).exists():
            shutil.rmtree(folder / _NEW)
        sibling = _sibling(folder)
        # In a shared place such as /tmp, somebody else may have taken the name.
        if os.path.lexists(sibling) and sibling.lstat().st_uid == folder.stat().st_uid:
            _remove(sibling, [*listed(sibling / SUMMARY), SUMMARY, LOCK])
            _hand_back(sibling, folder)
        clear_scratch(folder)


def _move_in(ready: Path, folder: Path) -> None:
    if (ready / SUMMARY).exists():
        if parse_summary(folder / SUMMARY):
            (folder / SUMMARY).rename(ready / _RETIRED)
        _remove(folder, listed(ready / _RETIRED))
        (ready / _RETIRED).unlink(missing_ok=True)
        names = [name for name in listed(ready / SUMMARY) if (ready / name).exists()]
        refuse_to_overwrite(folder, [*names, SUMMARY], ())
        for name in (*names, SUMMARY):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (ready / name).rename(folder / name)
    shutil.rmtree(ready)


def _remove(folder: Path, names: Collection[str]) -> None:
    for path in map(folder.joinpath, names):
        if path.is_file() or path.is_symlink():
            path.unlink()
    subfolders = {parent for name in names for parent in Path(name).parents[:-1]}
    _prune(map(folder.joinpath, sorted(subfolders, reverse=True)))


def _prune(folders: Iterable[Path]) -> None:
    for folder in folders:
        with suppress(OSError):  # unless it is empty
            folder.rmdir()


def _hand_back(old: Path, folder: Path) -> None:
    """Empty `old`, keeping what the user saved there between the linking and the exchange."""
    for path in old.iterdir():
        target = folder / path.name
        if not os.path.lexists(target):
            path.rename(target)
        elif path.is_dir() and not path.is_symlink():
            _hand_back(path, target)
        elif path.lstat().st_mtime_ns > target.lstat().st_mtime_ns:
            path.replace(target)
        else:
            path.unlink()
    old.rmdir()
