"""Folders of work that waits for a lock. Adding to one needs no lock, so a hook never waits or loses anything."""

from __future__ import annotations

import json
import os
import time
from pathlib import Path
from typing import Any

from memlore.store.writes import overwrite, overwrite_without_sync
from memlore.system import when_free

INBOX = "inbox"
"""Events that wait for the capture lock, or for a later hook."""
OUTBOX = "outbox"
"""Facts that wait for the store's lock."""
UNFINISHED_FORGETS = "forgetting"
"""The target of each `forget` that has not ended."""


def put(folder: Path, work: object, *, sync: bool = False) -> Path:
    """Leave `work`, already redacted, for whoever next holds the lock."""
    # The name gives the order. It must sort after those that wait already, even if the clock was put back.
    places = (name.partition("-")[0] for name in _names(folder))
    place = max(time.time_ns(), 1 + max((int(place) for place in places if place.isdecimal()), default=0))
    path = folder / f"{place:020}-{os.getpid()}.json"
    write = overwrite if sync else overwrite_without_sync
    write(path, json.dumps(work, ensure_ascii=False))
    return path


def waiting(folder: Path) -> list[Path]:
    """The files of work, oldest first."""
    return [folder / name for name in sorted(_names(folder))]


def read_json(path: Path) -> Any:
    """What one of memlore's own JSON files holds, or None when it is missing or a power cut left it unfinished."""
    try:
        return json.loads(when_free(path.read_bytes))
    except (FileNotFoundError, NotADirectoryError, ValueError, RecursionError):
        return None


def _names(folder: Path) -> list[str]:
    try:
        return [name for name in os.listdir(folder) if name.endswith(".json")]
    except OSError:
        return []
