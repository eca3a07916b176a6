"""Which of the catalog's texts lack a vector, and which of the table's vectors are no longer used."""

from __future__ import annotations

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from memlore.embeddings.languages import is_readable
from memlore.embeddings.space import Coverage, explained

Keys = NDArray[np.int64]
NO_KEYS: Keys = np.empty(0, np.int64)

# Inserting among this many takes microseconds, and sorting a million again is rare enough not to count.
_RECENT_KEYS = 8192

# Below the 999 parameters that the oldest SQLite builds allow.
_KEYS_PER_QUERY = 900
_MARK = """SELECT (SELECT value FROM meta WHERE name = 'birth'), (SELECT value FROM meta WHERE name = 'generation'),
    (SELECT value FROM meta WHERE name = 'removed'), coalesce((SELECT max(number) FROM embeddable), 0)"""

# Only reading every key shows which ones left. Waiting for this share makes that 100 keys read for each row deleted.
_LINGERING_SHARE = 0.01
_TRIAGED = np.dtype([("key", np.int64), ("priority", np.int64), ("readable", np.bool_)])


def among(keys: Keys, ascending: Keys) -> NDArray[np.bool_]:
    """For each of `keys`, whether it is in `ascending`."""
    if not len(ascending):
        return np.zeros(len(keys), np.bool_)
    return np.asarray(ascending.take(ascending.searchsorted(keys), mode="clip") == keys)


def distinct(keys: Keys) -> Keys:
    """Each key once, in ascending order. `np.unique` hashes, which takes many times as long."""
    keys = np.sort(keys)
    return keys[np.append(True, keys[1:] != keys[:-1])] if len(keys) else keys


class Numbering:
    """Numbers keys in the order of their arrival. Adding one costs about the same at every size."""

    def __init__(self, keys: Keys = NO_KEYS) -> None:
        self._settled = _by_key(keys, np.arange(len(keys)))
        self._recent = NO_KEYS, NO_KEYS

    def __len__(self) -> int:
        return len(self._settled[0]) + len(self._recent[0])

    def extend(self, keys: Keys) -> None:
        """Give the next numbers to keys that have none yet."""
        self._recent = _merged(self._recent, _by_key(keys, np.arange(len(self), len(self) + len(keys))))
        if len(self._recent[0]) > _RECENT_KEYS:
            self._settled, self._recent = _merged(self._settled, self._recent), (NO_KEYS, NO_KEYS)

    def numbers(self, keys: Keys) -> Keys:
        """The number of each key, or -1."""
        found = np.full(len(keys), -1)
        for ascending, numbers in (self._settled, self._recent):
            if len(ascending):
                places = np.minimum(ascending.searchsorted(keys), len(ascending) - 1)
                found = np.where(ascending[places] == keys, numbers[places], found)
        return found

    def ascending(self) -> Keys:
        return np.insert(self._settled[0], self._settled[0].searchsorted(self._recent[0]), self._recent[0])


def _by_key(keys: Keys, numbers: Keys) -> tuple[Keys, Keys]:
    order = np.argsort(keys)
    return keys[order], numbers[order]


def _merged(first: tuple[Keys, Keys], second: tuple[Keys, Keys]) -> tuple[Keys, Keys]:
    places = first[0].searchsorted(second[0])
    return np.insert(first[0], places, second[0]), np.insert(first[1], places, second[1])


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


class Ledger:
    """Follows the catalog at a cost in proportion to its changes. One thread at a time."""

    def __init__(self, catalog: Catalog, scripts: Collection[str]) -> None:
        self.unused = NO_KEYS
        """The stored keys that the catalog is known not to have, ascending."""
        self._catalog = catalog
        self._scripts = scripts
        self._missing = self._priorities = NO_KEYS  # By ascending key.
        self._unreadable = NO_KEYS
        self._marks: tuple[Mark, Mark] | None = None  # Of the last reading of every key, and of the last of any.

    def coverage(self, stored: Numbering) -> Coverage:
        return Coverage(len(stored) - len(self.unused), len(self._missing))

    def expire(self) -> None:
        """Make the next `catch_up` read every key, because the table changed in an unknown way."""
        self._marks = None

    def catch_up(self, stored: Numbering, *, exact: bool) -> None:
        """Take in new rows. Unless `exact`, the keys of a few deleted rows may still count as used."""
        with self._catalog.explaining():
            # Taken before the reading that it stands for, so that a write in between shows next time.
            now = self._catalog.mark()
            marks, self._marks = self._marks, None
            lingering = 0 if exact else _LINGERING_SHARE * len(stored)
            if marks is None or now.birth != marks[0].birth or now.removed - marks[0].removed > lingering:
                self._read_all(stored)
                marks = now, now
            elif now != marks[1]:
                self._read_new(stored, self._catalog.keys(after=marks[1].last))
            self._marks = marks[0], now

    def next_texts(self, limit: int) -> dict[int, str]:
        """The most urgent of the texts that lack a vector. Keys whose rows turn out to be gone are struck off."""
        texts: dict[int, str] = {}
        while limit > 0 and len(self._missing) and not texts:
            keys = self._missing[np.argpartition(-self._priorities, min(limit, len(self._missing)) - 1)[:limit]]
            with self._catalog.explaining():
                texts = {key: text for key, text, _ in self._catalog.texts(keys)}
            self.strike_off(np.array([key for key in keys.tolist() if key not in texts], np.int64))
        return texts

    def lacks(self, keys: Keys) -> Keys:
        """The places in `keys` of those that are missing."""
        return np.flatnonzero(among(keys, self._missing))

    def strike_off(self, keys: Keys) -> None:
        """These keys are no longer missing."""
        places = self._missing.searchsorted(keys[self.lacks(keys)])
        self._missing, self._priorities = np.delete(self._missing, places), np.delete(self._priorities, places)

    def _read_all(self, stored: Numbering) -> None:
        wanted, held = self._catalog.keys(), stored.ascending()
        self.unused = held[~among(held, wanted)]
        lacking = wanted[~among(wanted, held)]
        self.strike_off(self._missing[~among(self._missing, lacking)])
        self._unreadable = self._unreadable[among(self._unreadable, lacking)]
        self._triage(lacking[~among(lacking, self._missing)])

    def _read_new(self, stored: Numbering, keys: Keys) -> None:
        self.unused = self.unused[~among(self.unused, keys)]
        # A key that was missing before may have become more urgent.
        self.strike_off(keys)
        self._triage(keys[stored.numbers(keys) < 0])

    def _triage(self, keys: Keys) -> None:
        """List keys that have no vector as missing, or as in a script that the model cannot read."""
        texts = self._catalog.texts(keys[~among(keys, self._unreadable)])
        rows = np.fromiter(((key, rank, is_readable(text, self._scripts)) for key, text, rank in texts), _TRIAGED)
        if not rows["readable"].all():
            self._unreadable = distinct(np.append(self._unreadable, rows["key"][~rows["readable"]]))
        rows = rows[rows["readable"]]
        rows = rows[np.argsort(rows["key"])]
        places = self._missing.searchsorted(rows["key"])
        self._missing = np.insert(self._missing, places, rows["key"])
        self._priorities = np.insert(self._priorities, places, rows["priority"])
