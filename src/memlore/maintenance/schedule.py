"""When `maintain` runs by itself. Hooks import this: on most starts it costs them one `stat`."""

from __future__ import annotations

import os
import sys
import time

from memlore.errors import as_storage_error
from memlore.store.project import Store
from memlore.system.processes import start_detached

_STAMP = "maintained"
# Less than a day, so that someone who starts work at about the same hour is not skipped every other morning.
_INTERVAL_SECONDS = 20 * 3600


def start_when_due(store: Store) -> None:
    """Start `maintain` in a process of its own, if a day has passed since it last ran or the store was first used."""
    if os.environ.get("MEMLORE_WORKER") == "0":
        return
    stamp = last_stamp(store)
    # A stamp from the future was made by a clock that has been put right since.
    if stamp is not None and abs(time.time() - stamp) < _INTERVAL_SECONDS:
        return
    # Stamped before the start, so that a run which fails is not tried again by every session.
    set_stamp(store)
    if stamp is not None:
        # The process starts in another folder, where a relative home would be another one.
        os.environ["MEMLORE_HOME"] = str(store.home)
        start_detached([sys.executable, "-P", "-m", "memlore", "maintain", "--background", f"--project={store.root}"])


def last_stamp(store: Store) -> float | None:
    """When the current day of waiting began, in seconds since 1970."""
    try:
        return os.stat(store.data_dir / _STAMP).st_mtime
    except FileNotFoundError:
        return None


def set_stamp(store: Store) -> None:
    path, seconds = store.make_data_dir() / _STAMP, time.time()
    with as_storage_error(path):
        path.touch()
        os.utime(path, (seconds, seconds))
