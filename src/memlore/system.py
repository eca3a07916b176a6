"""All that differs between operating systems: the data folder, locks and durable writes."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from memlore.errors import LockTimeoutError

_LOCK_POLL_SECONDS = 0.005


def data_home() -> Path:
    """The folder for all that memlore keeps outside projects: `MEMLORE_HOME`, or the platform's own."""
    if chosen := os.environ.get("MEMLORE_HOME"):
        return Path(chosen).expanduser().absolute()
    if sys.platform == "win32":
        return Path(os.environ.get("LOCALAPPDATA") or Path.home() / "AppData/Local") / "memlore"
    if sys.platform == "darwin":
        return Path.home() / "Library/Application Support/memlore"
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / "memlore"


def make_private_folder(folder: Path) -> None:
    """Create `folder` and its missing parents so that only this user can open them."""
    if not folder.is_dir():
        make_private_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)


if sys.platform == "win32":
    import msvcrt

    def _try_lock(descriptor: int) -> bool:
        try:
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        except OSError:
            return False
        return True

    def sync_folder(folder: Path) -> None:
        """Windows has no way to sync a folder; its renames are journalled."""

else:
    import fcntl

    def _try_lock(descriptor: int) -> bool:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True

    def sync_folder(folder: Path) -> None:
        """Make a rename in `folder` survive a power cut, where the file system supports it."""
        with suppress(OSError):
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)


@contextmanager
def locked(path: Path, timeout: float) -> Iterator[None]:
    """Hold an exclusive lock on the file `path`. The system frees it when its holder dies. Not reentrant."""
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT | getattr(os, "O_NOFOLLOW", 0), 0o666)
    try:
        deadline = time.monotonic() + timeout
        while not _try_lock(descriptor):
            if time.monotonic() >= deadline:
                raise LockTimeoutError(f"Another memlore process has held {path} for {timeout:g} s. Try again.")
            time.sleep(_LOCK_POLL_SECONDS)
        yield
    finally:
        os.close(descriptor)
