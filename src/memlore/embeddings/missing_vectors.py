"""Which of the catalog's texts lack a vector, and which of the table's vectors are no longer used."""

from __future__ import annotations

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from memlore.embeddings.keys import NO_KEYS, Keys, Numbering, among, distinct
from memlore.embeddings.languages import is_readable
from memlore.embeddings.space import Coverage, explained

# Below the 999 parameters that the oldest SQLite builds allow.
_KEYS_PER_QUERY = 900
_VERSION = """SELECT (SELECT value FROM meta WHERE name = 'birth'), (SELECT value FROM meta WHERE name = 'generation'),
    (SELECT value FROM meta WHERE name = 'removed'), coalesce((SELECT max(number) FROM embeddable), 0)"""

# Only a read of every key shows which were deleted. It is put off until this share of the rows has gone.
_STALE_SHARE = 0.01
_CLASSIFIED = np.dtype([("key", np.int64), ("priority", np.int64), ("readable", np.bool_)])


class _Version(NamedTuple):
    """The catalog's state at one moment. Two of them tell what changed in between."""

    birth: object
    """Differs for a rebuilt catalog, and for a copy that was put in its place."""
    generation: int
    removed: int
    """How many rows were ever deleted."""
    last: int
    """The highest number of a row. Later rows have higher ones."""


class CatalogReader:
    """A read-only view of the catalog that survives the file being replaced. One thread at a time."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._connection: sqlite3.Connection | None = None
        self._file: tuple[int, int] | None = None

    def naming_errors(self) -> AbstractContextManager[None]:
        """Report a failure inside as the catalog's."""
        return explained(f"The catalog {self._path} cannot be read", "run `memlore index --rebuild`")

    def version(self) -> _Version:
        status = self._path.stat()
        if self._file != (status.st_dev, status.st_ino):
            self.close()
            self._file = status.st_dev, status.st_ino
        birth, *counts = self._open().execute(_VERSION).fetchall()[0]
        return _Version((self._file, birth), *counts)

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


class MissingVectors:
    """Tracks the keys that lack a vector, reading only what changed in the catalog. One thread at a time."""

    def __init__(self, catalog: CatalogReader, scripts: Collection[str]) -> None:
        self.unused = NO_KEYS
        """The stored keys that the catalog is known not to have, ascending."""
        self._catalog = catalog
        self._scripts = scripts
        self._missing = self._priorities = NO_KEYS  # By ascending key.
        self._unreadable = NO_KEYS
        self._versions: tuple[_Version, _Version] | None = None  # At the last full read, and at the last of any kind.

    def coverage(self, stored: Numbering) -> Coverage:
        return Coverage(len(stored) - len(self.unused), len(self._missing))

    def expire(self) -> None:
        """Make the next `catch_up` read every key, because the table changed in an unknown way."""
        self._versions = None

    def catch_up(self, stored: Numbering, *, exact: bool) -> None:
        """Take in new rows. Unless `exact`, the keys of a few deleted rows may still count as used."""
        with self._catalog.naming_errors():
            # Taken before the reading that it stands for, so that a write in between shows next time.
            now = self._catalog.version()
            versions, self._versions = self._versions, None
            tolerated = 0 if exact else _STALE_SHARE * len(stored)
            if versions is None or now.birth != versions[0].birth or now.removed - versions[0].removed > tolerated:
                self._read_all(stored)
                versions = now, now
            elif now != versions[1]:
                self._read_new(stored, self._catalog.keys(after=versions[1].last))
            self._versions = versions[0], now

    def next_texts(self, limit: int) -> dict[int, str]:
        """The most urgent of the texts that lack a vector. Keys whose rows turn out to be gone are dropped."""
        texts: dict[int, str] = {}
        while limit > 0 and len(self._missing) and not texts:
            keys = self._missing[np.argpartition(-self._priorities, min(limit, len(self._missing)) - 1)[:limit]]
            with self._catalog.naming_errors():
                texts = {key: text for key, text, _ in self._catalog.texts(keys)}
            self.remove(np.array([key for key in keys.tolist() if key not in texts], np.int64))
        return texts

    def lacks(self, keys: Keys) -> Keys:
        """Return the positions in `keys` of those that lack a vector."""
        return np.flatnonzero(among(keys, self._missing))

    def remove(self, keys: Keys) -> None:
        """Note that these keys no longer lack a vector."""
        places = self._missing.searchsorted(keys[self.lacks(keys)])
        self._missing, self._priorities = np.delete(self._missing, places), np.delete(self._priorities, places)

    def _read_all(self, stored: Numbering) -> None:
        wanted, held = self._catalog.keys(), stored.ascending()
        self.unused = held[~among(held, wanted)]
        lacking = wanted[~among(wanted, held)]
        self.remove(self._missing[~among(self._missing, lacking)])
        self._unreadable = self._unreadable[among(self._unreadable, lacking)]
        self._classify(lacking[~among(lacking, self._missing)])

    def _read_new(self, stored: Numbering, keys: Keys) -> None:
        self.unused = self.unused[~among(self.unused, keys)]
        # A key that was missing before may have become more urgent.
        self.remove(keys)
        self._classify(keys[stored.numbers(keys) < 0])

    def _classify(self, keys: Keys) -> None:
        """List keys that have no vector as missing, or as in a script that the model cannot read."""
        texts = self._catalog.texts(keys[~among(keys, self._unreadable)])
        rows = np.fromiter(((key, rank, is_readable(text, self._scripts)) for key, text, rank in texts), _CLASSIFIED)
        if not rows["readable"].all():
            self._unreadable = distinct(np.append(self._unreadable, rows["key"][~rows["readable"]]))
        rows = rows[rows["readable"]]
        rows = rows[np.argsort(rows["key"])]
        places = self._missing.searchsorted(rows["key"])
        self._missing = np.insert(self._missing, places, rows["key"])
        self._priorities = np.insert(self._priorities, places, rows["priority"])
