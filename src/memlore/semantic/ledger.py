"""Which of the catalog's keys lack a vector, and which of the table's vectors are no longer used."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np

from memlore.semantic.catalog import Catalog, Mark
from memlore.semantic.keys import NO_KEYS, Keys, Numbering, among, distinct
from memlore.semantic.scripts import is_readable
from memlore.semantic.space import Coverage

# Only reading every key shows which ones left. Waiting for this share makes that 100 keys read for each row deleted.
_LINGERING_SHARE = 0.01
_TRIAGED = np.dtype([("key", np.int64), ("priority", np.int64), ("readable", np.bool_)])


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
