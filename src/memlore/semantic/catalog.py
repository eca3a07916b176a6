"""Read from the catalog which texts should have a vector."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from memlore.semantic.failures import explained
from memlore.semantic.keys import Keys, distinct

# Below the 999 parameters that the oldest SQLite builds allow.
_KEYS_PER_QUERY = 900
_MARK = """SELECT (SELECT value FROM meta WHERE name = 'birth'), (SELECT value FROM meta WHERE name = 'generation'),
    (SELECT value FROM meta WHERE name = 'removed'), coalesce((SELECT max(number) FROM embeddable), 0)"""


class Mark(NamedTuple):
    """A moment in a catalog's life. Two of them tell what happened in between."""

    birth: object
    """Differs for a rebuilt catalog, and for a copy that was put in its place."""
    generation: int
    removed: int
    """How many rows were ever deleted."""
    last: int
    """The highest number of a row. Later rows have higher ones."""


class Catalog:
    """A read-only view of the catalog that survives the file being replaced. One thread at a time."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._connection: sqlite3.Connection | None = None
        self._file: tuple[int, int] | None = None

    def explaining(self) -> AbstractContextManager[None]:
        """Report a failure inside as the catalog's."""
        return explained(f"The catalog {self._path} cannot be read", "run `memlore index --rebuild`")

    def mark(self) -> Mark:
        status = self._path.stat()
        if self._file != (status.st_dev, status.st_ino):
            self.close()
            self._file = status.st_dev, status.st_ino
        birth, *counts = self._open().execute(_MARK).fetchall()[0]
        return Mark((self._file, birth), *counts)

    def keys(self, after: int | None = None) -> Keys:
        """The distinct keys, ascending, of all rows or of those with a number above `after`."""
        if after is None:
            # With no condition SQLite reads the index of keys, and not the texts.
            rows = self._open().execute("SELECT key FROM embeddable")
        else:
            rows = self._open().execute("SELECT key FROM embeddable WHERE number > ?", (after,))
        return distinct(np.fromiter(chain.from_iterable(rows), np.int64))

    def texts(self, keys: Keys) -> Iterator[tuple[int, str, int]]:
        """The key, text and highest priority of each of those keys that is still there, in any order."""
        for start in range(0, len(keys), _KEYS_PER_QUERY):
            some = keys[start : start + _KEYS_PER_QUERY].tolist()
            marks = ",".join("?" * len(some))
            query = f"SELECT key, text, max(priority) FROM embeddable WHERE key IN ({marks}) GROUP BY key"
            yield from self._open().execute(query, some).fetchall()

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def _open(self) -> sqlite3.Connection:
        if self._connection is None:
            address = f"{self._path.absolute().as_uri()}?mode=ro"
            self._connection = sqlite3.connect(address, uri=True, check_same_thread=False)
        return self._connection
