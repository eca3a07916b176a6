"""Read from the catalog which texts should have a vector."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from memlore.semantic.failures import explained

# Below the 999 parameters that the oldest SQLite builds allow.
_KEYS_PER_QUERY = 900


class Catalog:
    """A read-only view of the catalog that survives the file being replaced. One thread at a time."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._connection: sqlite3.Connection | None = None
        self._file: tuple[int, int] | None = None
        self._openings = 0

    def explaining(self) -> AbstractContextManager[None]:
        """Report a failure inside as the catalog's."""
        return explained(f"The catalog {self._path} cannot be read", "run `memlore index --rebuild`")

    def stamp(self) -> tuple[int, int]:
        """A value that changes whenever the texts do. A rebuilt catalog may repeat an old generation."""
        status = self._path.stat()
        if self._file != (status.st_dev, status.st_ino):
            self.close()
            self._file = status.st_dev, status.st_ino
        rows = self._open().execute("SELECT value FROM meta WHERE name = 'generation'").fetchall()
        return self._openings, rows[0][0] if rows else 0

    def keys(self) -> list[int]:
        """Every key once, the most urgent first."""
        rows = self._open().execute("SELECT key FROM embeddable ORDER BY priority DESC")
        return list(dict.fromkeys(key for (key,) in rows))

    def texts(self, keys: Sequence[int]) -> Iterator[tuple[int, str]]:
        """The texts of those keys that are still there, in any order and perhaps more than once."""
        for start in range(0, len(keys), _KEYS_PER_QUERY):
            some = keys[start : start + _KEYS_PER_QUERY]
            query = f"SELECT key, text FROM embeddable WHERE key IN ({','.join('?' * len(some))})"
            yield from self._open().execute(query, some).fetchall()

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def _open(self) -> sqlite3.Connection:
        if self._connection is None:
            address = f"{self._path.absolute().as_uri()}?mode=ro"
            self._connection = sqlite3.connect(address, uri=True, check_same_thread=False)
            self._openings += 1
        return self._connection
