"""The catalog as a hook uses it: it never waits long, and never reads a whole history."""

from __future__ import annotations

import re
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing, suppress
from typing import TypeVar

from memlore.entry import CAPTURED_ROLES, CONVERSATIONS, DAILY, UNDONE
from memlore.errors import StorageError, Warn
from memlore.index.catalog import Catalog, index_paths
from memlore.index.queries import Row
from memlore.index.sync import sync_captured, sync_view, view_of, with_added_folders
from memlore.store.project import Store
from memlore.store.sources import project_sources
from memlore.text.document import read_bytes

T = TypeVar("T")

_BUSY_SECONDS = 0.2
_CATCH_UP_SECONDS = 1.0


def read_for_hook(store: Store, warn: Warn, query: Callable[[sqlite3.Connection], T]) -> T:
    """Catch up with the project's own files, unless another process is writing the catalog, and answer `query`."""

    def work(connection: sqlite3.Connection) -> T:
        sources = with_added_folders(connection, project_sources(store, warn))
        _unless_busy(lambda: sync_view(connection, view_of(store.root), sources, warn, until=_deadline()))
        return query(connection)

    with closing(Catalog(index_paths(store)[0], warn, _BUSY_SECONDS)) as catalog:
        return catalog.run(work)


def index_captured(store: Store, warn: Warn) -> None:
    """Index what was captured, as far as a second allows. The next call or search does the rest."""
    with closing(Catalog(index_paths(store)[0], warn, _BUSY_SECONDS)) as catalog:
        catalog.run(lambda connection: _unless_busy(lambda: sync_captured(connection, store, warn, until=_deadline())))


def is_still_there(row: Row) -> bool:
    """Whether a row's file still holds it. The catalog may be behind a deletion or a rewind, and a hook must not be."""
    # A day's summary loses single lines. Letters, digits and spaces are stored as they are, whatever is escaped.
    lines = row.text.split("\n")[: None if row.role == DAILY else 1]
    words = [max(re.findall(r"[^\W_](?:[^\W_]| )*", line), key=len, default="").strip() for line in lines]
    with suppress(StorageError):
        if (data := read_bytes(row.path)) is None or (row.role == CONVERSATIONS and _is_undone(data, row.line)):
            return False
        return all(each.encode() in data for each in words) or (row.role not in CAPTURED_ROLES and b"\0" in data)
    return False


def _is_undone(conversation: bytes, line: int) -> bool:
    mark = f" {UNDONE}=".encode()
    above = conversation.split(b"\n")[:line] if mark in conversation else []
    return mark in next((each for each in reversed(above) if each.startswith(b"## ")), b"")


def _deadline() -> float:
    return time.monotonic() + _CATCH_UP_SECONDS


def _unless_busy(work: Callable[[], None]) -> None:
    try:
        work()
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode & 0xFF not in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
            raise
