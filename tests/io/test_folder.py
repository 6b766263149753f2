"""A result folder under signals and rivals. Each run is a forked process, which really dies."""

import errno
import fcntl
import itertools
import os
import shutil
import signal
import sys
import threading
from pathlib import Path

import pytest

from somics.io import folder as folders
from somics.io import result
from somics.io.output import write_file

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")

OLD = {"a": "old", "gone": "old", "bins/0": "old", "kept": "old"}
NEW = {"a": "new", "added": "new", "bins/1": "new", "kept": "old"}
CHANGES = {"open", "fcntl.flock", "ctypes.dlsym", "os.chmod", "os.chown", "os.link", "os.mkdir"}
CHANGES |= {"os.remove", "os.rename", "os.rmdir", "os.utime"}


def write(folder, files):
    result.replace_result(folder, {"version": files["a"]}, files)


def write_new(folder):
    write(folder, NEW | {"added": lambda to: write_file(to, "new"), "kept": folder / "kept"})


def visible(folder):
    files = {str(path.relative_to(folder)): path for path in folder.rglob("*") if path.is_file()}
    return {name: path.read_text() for name, path in files.items() if ".somics" not in name}


def hidden(root):
    return list(root.rglob(".somics*"))


def whole(folder, mine):
    """Check that the folder holds the user's files and the result that its summary describes."""
    files = visible(folder)
    version = folders.parse_summary(folder / result.SUMMARY)["version"]
    del files[result.SUMMARY]
    assert files == {"old": OLD, "new": NEW}[version] | mine
    return version


def start(work):
    if child := os.fork():
        return child
    status = 1
    try:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        work()
        status = 0
    except KeyboardInterrupt:
        status = 130
    finally:
        os._exit(status)


def finish(child):
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def stopped(work, number, call):
    """Send a process a signal just before one call to the file system. Say if it got that far."""
    calls = itertools.count()

    def hook(event, _):
        if event in CHANGES and next(calls) == call:
            signal.raise_signal(number)

    status = finish(start(lambda: (sys.addaudithook(hook), work())))
    assert status in (0, 130 if number == signal.SIGINT else -number)
    return status != 0


def failing(code):
    def fail(*_, **__):
        raise OSError(code, os.strerror(code))

    return fail


@pytest.fixture(
    params=["usual", "symlink", "current", "subfolder", "mount", "no links", "no exchange"]
)
def place(request, tmp_path, monkeypatch):
    """A folder, the user's files in it, a function that resets it, and whether it is swapped."""
    kind, folder = request.param, tmp_path / "out"
    mine = {"notes": "mine"} | ({"raw/x": "mine", "bins/y": "mine"} if kind == "subfolder" else {})
    folder.mkdir()
    if kind == "symlink":
        (folder := tmp_path / "link").symlink_to("out")
    elif kind == "current":
        monkeypatch.chdir(folder)
        folder = Path()
    elif kind == "mount":  # nothing can be renamed out of it
        rename, refuse = Path.rename, failing(errno.EXDEV)
        monkeypatch.setattr(
            Path, "rename", lambda a, b: (rename if folder in b.parents else refuse)(a, b)
        )
    elif kind == "no links":
        monkeypatch.setattr(os, "link", failing(errno.EPERM))
    elif kind == "no exchange":
        monkeypatch.setattr(folders, "_exchange", failing(errno.EINVAL))
    monkeypatch.setattr(os, "fsync", lambda _: None)  # slow, and of no use against a signal

    def reset():
        write(folder, OLD)
        for name, text in mine.items():
            (folder / name).parent.mkdir(exist_ok=True)
            if not (folder / name).exists():
                (folder / name).write_text(text)
        assert whole(folder, mine) == "old"
        assert not hidden(tmp_path)

    reset()
    return folder, mine, reset, kind in ("usual", "symlink")


@pytest.mark.parametrize("then", ["read", "write"])
def test_sigkill_at_any_call_leaves_one_result(place, then):
    folder, mine, reset, swapped = place
    seen = set()
    for call in itertools.count():
        if not stopped(lambda: write_new(folder), signal.SIGKILL, call):
            break
        assert visible(folder).items() >= mine.items()
        if swapped or (folder / result.SUMMARY).exists():
            seen.add(whole(folder, mine))
        if then == "read":
            assert result.read_summary(folder)["version"] == whole(folder, mine)
        reset()
    assert seen == {"old", "new"}
    assert whole(folder, mine) == "new"


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_gentler_signal_also_leaves_nothing_hidden(tmp_path, place, number):
    folder, mine, reset, _ = place
    seen = set()
    for call in itertools.count():
        if not stopped(lambda: write_new(folder), number, call):
            break
        seen.add(whole(folder, mine))
        assert not hidden(tmp_path)
        reset()
    assert seen == {"old", "new"}


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_a_single_file_is_old_or_new(tmp_path, number):
    path = tmp_path / "file"
    for call in itertools.count():
        write_file(path, "old")
        assert not hidden(tmp_path)
        if not stopped(lambda: write_file(path, "new"), number, call):
            break
        assert path.read_text() in ("old", "new")
        assert number == signal.SIGKILL or not hidden(tmp_path)
    assert call > 3


def test_runs_at_once_do_not_mix(tmp_path, place):
    folder, mine, *_ = place

    def keep_writing(files):
        for _ in range(15):
            write(folder, files)
            with folders.holding(folder):
                whole(folder, mine)

    children = [start(lambda files=files: keep_writing(files)) for files in (OLD, NEW, NEW)]
    assert list(map(finish, children)) == [0, 0, 0]
    assert not hidden(tmp_path)


def test_a_run_outlives_the_failure_of_one_that_made_the_folder(tmp_path):
    folder = tmp_path / "out"
    waiting = threading.Thread(target=write, args=(folder, NEW))

    def fail_later(_):
        waiting.start()
        waiting.join(0.1)
        raise RuntimeError

    with pytest.raises(RuntimeError):
        write(folder, OLD | {"x": fail_later})
    waiting.join()
    assert whole(folder, {}) == "new"


def test_a_live_scratch_folder_is_not_cleared(tmp_path):
    write_file(tmp_path / "a", lambda to: (to.write_text("1"), write_file(tmp_path / "b", "2")))
    assert visible(tmp_path) == {"a": "1", "b": "2"}


def test_what_the_user_saves_during_the_swap_survives(tmp_path, monkeypatch):
    folder, exchange = tmp_path / "out", folders._exchange
    write(folder, OLD)
    (folder / "edited").write_text("before")
    os.utime(folder / "edited", (0, 0))
    (folder / "dangling").symlink_to("nowhere")
    folder.chmod(0o2750)
    mine = {"edited": "after", "late": "mine", "bins/late": "mine"}

    def late(*paths):
        (folder / "edited").unlink()
        for name, text in mine.items():
            (folder / name).write_text(text)
        exchange(*paths)

    monkeypatch.setattr(folders, "_exchange", late)
    write(folder, NEW)
    assert whole(folder, mine) == "new"
    assert (folder / "dangling").is_symlink()
    assert folder.stat().st_mode & 0o7777 == 0o2750


def test_a_result_whose_files_were_deleted_is_replaced(tmp_path):
    write(tmp_path, OLD)
    shutil.rmtree(tmp_path / "bins")
    write(tmp_path, NEW)
    assert whole(tmp_path, {}) == "new"


def test_without_locks_a_second_run_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(fcntl, "flock", failing(errno.ENOSYS))
    write(tmp_path, OLD)
    with folders.holding(tmp_path), pytest.raises(OSError, match="another run is writing"):
        write(tmp_path, NEW)
    assert whole(tmp_path, {}) == "old"


def test_a_callers_handler_is_called_and_stays(tmp_path):
    calls = []
    before = signal.signal(signal.SIGTERM, handler := lambda number, _: calls.append(number))
    try:
        write(tmp_path, OLD | {"x": lambda to: signal.raise_signal(signal.SIGTERM)})
        assert signal.getsignal(signal.SIGTERM) is handler
    finally:
        signal.signal(signal.SIGTERM, before)
    assert calls == [signal.SIGTERM]
    assert whole(tmp_path, {}) == "old"


def test_any_thread_can_write(tmp_path):
    thread = threading.Thread(target=write, args=(tmp_path, NEW))
    thread.start()
    thread.join()
    assert whole(tmp_path, {}) == "new"
