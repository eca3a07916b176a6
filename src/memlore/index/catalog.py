"""The connection to the catalog. It opens in milliseconds, is safe for many processes, and heals by starting over."""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from memlore.errors import LockTimeoutError, StorageError
from memlore.files.sources import Warn
from memlore.files.writing import create
from memlore.index import schema
from memlore.system import locked, make_private_folder

T = TypeVar("T")

# Another process may be indexing a large import; it commits every second or so.
BUSY_SECONDS = 30.0

_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
_BUSY = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED)
_PRAGMAS = (
    "PRAGMA synchronous=NORMAL",
    # A small log keeps the index near the size of a fresh one under many single writes.
    "PRAGMA wal_autocheckpoint=128",
    "PRAGMA journal_size_limit=262144",
)


class Catalog:
    """The SQLite file at `path`. Where that cannot be written, a copy in memory stands in."""

    def __init__(self, path: Path, warn: Warn, busy_seconds: float = BUSY_SECONDS) -> None:
        self.path = path
        self.on_disk = True
        self._warn = warn
        self._busy_seconds = busy_seconds
        self._connection: sqlite3.Connection | None = None
        self._inode = 0

    def run(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """Call `work`, and call it again on a fresh catalog if this one proves damaged or unwritable."""
        try:
            return work(self._connect())
        except (sqlite3.DatabaseError, OSError) as error:
            self._recover(error)
        try:
            return work(self._connect())
        except (sqlite3.DatabaseError, OSError) as error:
            raise StorageError(f"The index at {self.path} cannot be used: {error}.") from error

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def discard(self) -> None:
        """Delete the catalog. Other processes notice, and open the new one."""
        self.close()
        for suffix in ("-wal", "-shm", ""):
            Path(f"{self.path}{suffix}").unlink(missing_ok=True)

    def _recover(self, error: Exception) -> None:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in _BUSY:
            raise LockTimeoutError(f"Another process is still writing the index at {self.path}. Try again.") from error
        if code in _DAMAGED and self.on_disk:
            with suppress(OSError):
                self.discard()
                self._warn(f"The index at {self.path} was damaged ({error}), and is rebuilt from the files.")
                return
        self.close()
        self.on_disk = False
        cause = getattr(error, "strerror", None) or error
        self._warn(f"The index at {self.path} cannot be written ({cause}), so search is by keyword only.")

    def _connect(self) -> sqlite3.Connection:
        if self._connection and (not self.on_disk or self._inode == _inode(self.path)):
            return self._connection
        self.close()
        self._connection = self._open_file() if self.on_disk else _copy_in_memory(self.path)
        return self._connection

    def _open_file(self) -> sqlite3.Connection:
        if not self.path.parent.is_dir():
            make_private_folder(self.path.parent)
            # The folder may be one that the user chose inside the project.
            with suppress(StorageError):
                create(self.path.parent / ".gitignore", "*\n")
        # Switching a new file to WAL does not wait for other processes, as statements do.
        with locked(self.path.with_suffix(".lock"), self._busy_seconds):
            connection = self._open_current()
            if connection is None:
                self.discard()
                connection = _connect(self.path, self._busy_seconds)
                connection.execute("PRAGMA auto_vacuum=INCREMENTAL")
                connection.execute("PRAGMA journal_mode=WAL")
                _create_tables(connection)
            self._inode = _inode(self.path)
        return connection

    def _open_current(self) -> sqlite3.Connection | None:
        if not self.path.exists():
            return None
        connection = _connect(self.path, self._busy_seconds)
        if _version(connection) == schema.VERSION:
            return connection
        connection.close()
        return None


@contextmanager
def transaction(connection: sqlite3.Connection) -> Iterator[None]:
    """Write atomically. The write lock is taken at once, so that what is read inside stays true."""
    connection.execute("BEGIN IMMEDIATE")
    try:
        yield
        connection.execute("COMMIT")
    finally:
        if connection.in_transaction:
            connection.execute("ROLLBACK")


def mark_changed(connection: sqlite3.Connection) -> None:
    """Tell whoever holds vectors for this catalog to look again. A time, since a rebuild restarts a counter."""
    connection.execute("INSERT OR REPLACE INTO meta VALUES ('generation', ?)", (time.time_ns(),))


def merge_postings(connection: sqlite3.Connection) -> None:
    """Merge the full-text tables, which drops what they still hold of deleted rows."""
    connection.execute("INSERT INTO terms(terms) VALUES ('optimize')")
    connection.execute("INSERT INTO links(links) VALUES ('optimize')")


def tidy(connection: sqlite3.Connection) -> None:
    """Merge the full-text tables and give free pages back."""
    merge_postings(connection)
    connection.executescript("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(PASSIVE);")


def _connect(path: Path | str, busy_seconds: float) -> sqlite3.Connection:
    connection = sqlite3.connect(path, timeout=busy_seconds, isolation_level=None, check_same_thread=False)
    try:
        for pragma in _PRAGMAS:
            connection.execute(pragma)
    except sqlite3.Error:
        connection.close()
        raise
    return connection


def _create_tables(connection: sqlite3.Connection) -> None:
    with transaction(connection):
        for statement in schema.STATEMENTS:
            connection.execute(statement)
        mark_changed(connection)
        connection.execute(f"PRAGMA user_version={schema.VERSION}")


def _copy_in_memory(path: Path) -> sqlite3.Connection:
    # Starting from the last state on disk saves reading a long history again.
    copy = _connect(":memory:", 0)
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"{path.as_uri()}?immutable=1&mode=ro", uri=True)) as stored:
        stored.backup(copy)
        if _version(copy) == schema.VERSION and copy.execute("PRAGMA quick_check(1)").fetchone() == ("ok",):
            return copy
    copy.close()
    fresh = _connect(":memory:", 0)
    _create_tables(fresh)
    return fresh


def _version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def _inode(path: Path) -> int:
    try:
        return os.stat(path).st_ino
    except OSError:
        return 0
