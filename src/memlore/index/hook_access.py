"""The catalog as a hook uses it: it never waits long, and never reads a whole history."""

from __future__ import annotations

import re
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing, suppress
from typing import TypeVar

from memlore.entry import CAPTURED_ROLES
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
    """Whether a row's file still holds it. The catalog may be behind, and a hook must not bring back deleted text."""
    # Letters, digits and spaces are stored as they are, whatever is escaped around them.
    words = max(re.findall(r"[^\W_](?:[^\W_]| )*", row.text.partition("\n")[0]), key=len, default="").strip()
    with suppress(StorageError):
        data = read_bytes(row.path)
        return data is not None and (words.encode() in data or (row.role not in CAPTURED_ROLES and b"\0" in data))
    return False


def _deadline() -> float:
    return time.monotonic() + _CATCH_UP_SECONDS


def _unless_busy(work: Callable[[], None]) -> None:
    try:
        work()
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode & 0xFF not in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
            raise
