"""One space's vectors, kept in step with its catalog and with what other processes write to its table."""

from __future__ import annotations

import heapq
import threading
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from itertools import islice
from typing import TypeVar

import numpy as np

from memlore.errors import SemanticError
from memlore.semantic.catalog import Catalog
from memlore.semantic.encoder import Vectors
from memlore.semantic.failures import explained
from memlore.semantic.folder import Stamp, TableFolder
from memlore.semantic.matrix import Matrix
from memlore.semantic.models import Facts
from memlore.semantic.scripts import is_readable
from memlore.semantic.space import Coverage, Similarities, Space
from memlore.semantic.table import VectorTable

T = TypeVar("T")

# Here exact search takes 150 MB and as long as LanceDB's ANN index does (8 and 9 ms).
ANN_ROWS = 100_000
# Puts the mean within about 2% of a standard deviation.
_SAMPLE_ROWS = 2048
# A write leaves three small files, so this many cost under 300 kB of disk blocks; merging them takes about 50 ms.
_VERSIONS_BEFORE_TIDYING = 24
# With the versions above, this keeps the folder well within twice the size of a fresh one.
_UNUSED_SHARE = 0.25


class VectorStore:
    """Safe to share between threads. Every method first catches up, which costs little when nothing changed."""

    def __init__(self, space: Space, facts: Facts) -> None:
        self.space = space
        self.facts = facts
        self._lock = threading.Lock()
        self._catalog = Catalog(space.catalog)
        self._folder = TableFolder(space.table)
        self._table = VectorTable(self._folder, facts, space.models)
        self._catalog_stamp: tuple[int, int] | None = None
        self._table_stamp: Stamp | None = None
        self._table_is_open = False
        self._wanted: dict[int, None] = {}  # The catalog's keys, the most urgent first.
        self._stored: set[int] = set()  # The table's keys.
        self._live: set[int] = set()  # The keys in both.
        self._missing: dict[int, None] = {}
        self._readable: dict[int, bool] = {}
        self._held = Matrix(facts.width)  # The live vectors, or past ANN_ROWS a sample of them.
        self._held_is_current = False

    def coverage(self) -> Coverage:
        return self._reading(lambda: Coverage(len(self._live), len(self._missing)))

    def next_texts(self, limit: int) -> dict[int, str]:
        """The most urgent of the texts that lack a vector."""

        def read() -> dict[int, str]:
            with self._catalog.explaining():
                return dict(self._catalog.texts(list(islice(self._missing, limit))))

        return self._reading(read)

    def nearest(self, vector: Vectors, limit: int, also: Sequence[int]) -> Similarities:
        return self._reading(lambda: self._nearest(vector, limit, also))

    def add(self, keys: Sequence[int], vectors: Vectors) -> None:
        """Store vectors, except those that another writer stored meanwhile."""
        with self._using_table(), self._folder.writing(), self._lock:
            self._healing(lambda: self._add(keys, vectors))

    def clean(self) -> None:
        """Leave no unused vector and no old version on disk."""
        if self._reading(lambda: self._table_stamp is not None and not self._is_clean()):
            with self._using_table(), self._folder.writing(), self._lock:
                self._healing(lambda: self._tidy(thorough=True))

    def close(self) -> None:
        with self._lock:
            self._catalog.close()

    def _reading(self, action: Callable[[], T]) -> T:
        with self._using_table():
            with self._lock:
                try:
                    self._catch_up()
                    return action()
                except (SemanticError, ImportError):
                    raise
                except Exception:
                    self._table_is_open = False
            # Perhaps a writer removed the version that was being read. Only a failure under its lock means damage.
            with self._folder.writing(), self._lock:
                return self._healing(action)

    def _healing(self, action: Callable[[], T]) -> T:
        """Run `action` under the folder's lock, and start the table again if it turns out to be damaged."""
        try:
            self._catch_up()
            return action()
        except (SemanticError, ImportError):
            raise
        except Exception:
            self._table_is_open = False
            # A full disk fails a write too, and is no reason to throw good vectors away.
            if self._is_damaged():
                self._folder.clear()
        self._catch_up()
        return action()

    def _is_damaged(self) -> bool:
        try:
            _, vectors = self._table.read(self._table.open())
            if len(vectors):
                self._table.search(vectors[0], 1)
        except (SemanticError, ImportError):
            raise
        except Exception:
            return True
        return False

    def _catch_up(self) -> None:
        # Each stamp is taken before the read that it stands for, so a write in between shows next time.
        with self._catalog.explaining():
            catalog_stamp = self._catalog.stamp()
        table_stamp = self._folder.stamp()
        table_changed = not self._table_is_open or table_stamp != self._table_stamp
        if catalog_stamp == self._catalog_stamp and not table_changed:
            return
        known_stamp, self._catalog_stamp = self._catalog_stamp, None
        if table_changed:
            self._table_is_open = False
            self._stored = set(self._table.open())
            self._table_stamp, self._table_is_open = table_stamp, True
        with self._catalog.explaining():
            if catalog_stamp != known_stamp:
                self._wanted = dict.fromkeys(self._catalog.keys())
            self._find_missing()
        self._catalog_stamp = catalog_stamp

    def _find_missing(self) -> None:
        self._live = self._stored.intersection(self._wanted)
        self._held_is_current = False
        lacking = [key for key in self._wanted if key not in self._stored]
        readable = {key: self._readable[key] for key in lacking if key in self._readable}
        for key, text in self._catalog.texts([key for key in lacking if key not in readable]):
            readable[key] = is_readable(text, self.facts.scripts)
        self._readable = readable
        self._missing = dict.fromkeys(key for key in lacking if readable.get(key))

    def _add(self, keys: Sequence[int], vectors: Vectors) -> None:
        rows = [row for row, key in enumerate(keys) if key in self._missing]
        if not rows:
            return
        keys, vectors = [keys[row] for row in rows], vectors[rows]
        self._table.add(keys, vectors)
        self._table_stamp = self._folder.stamp()
        self._stored.update(keys)
        self._live.update(keys)
        for key in keys:
            del self._missing[key]
        if self._held_is_current and not self._is_large():
            self._held.add(keys, vectors)
        else:
            self._held_is_current = False
        if self._versions() >= _VERSIONS_BEFORE_TIDYING:
            self._tidy(thorough=False)

    def _tidy(self, *, thorough: bool) -> None:
        if not self._live:
            self._folder.clear()
            self._table_is_open = False
            return
        if len(self._stored) - len(self._live) > (0 if thorough else _UNUSED_SHARE * len(self._live)):
            self._table.keep_only(self._live)
            self._stored = set(self._live)
        self._table.tidy(indexed=self._is_large())
        self._table_stamp = self._folder.stamp()

    def _is_clean(self) -> bool:
        if not self._live or self._stored != self._live or self._versions() > 1:
            return False
        return not self._is_large() or self._table.has_index()

    def _versions(self) -> int:
        return sum(name.endswith(".manifest") for name in self._table_stamp[1]) if self._table_stamp else 0

    def _is_large(self) -> bool:
        return len(self._live) > ANN_ROWS

    def _nearest(self, vector: Vectors, limit: int, also: Sequence[int]) -> Similarities:
        if not self._live:
            return Similarities({}, 0.0, 0.0, 0, len(self._missing))
        if not self._held_is_current:
            # Keys are hashes, so the lowest are a fair sample, and the same one in every process.
            keys = set(heapq.nsmallest(_SAMPLE_ROWS, self._live)) if self._is_large() else self._live
            self._held.keep_only(keys)
            self._held.add(*self._table.read(keys - self._held.rows.keys()))
            self._held_is_current = True
        scores = self._held.cosines(vector)
        limit = max(0, min(limit, len(self._live)))
        asked = self._live.intersection(also)
        if self._is_large():
            cosines = self._search_table(vector, limit, asked)
        else:
            rows = [*np.argpartition(-scores, limit - 1)[:limit], *(self._held.rows[key] for key in asked)]
            cosines = {self._held.keys[row]: float(scores[row]) for row in rows}
        ranked = dict(sorted(cosines.items(), key=lambda pair: (-pair[1], pair[0])))
        return Similarities(ranked, float(scores.mean()), float(scores.std()), len(self._live), len(self._missing))

    def _search_table(self, vector: Vectors, limit: int, asked: set[int]) -> dict[int, float]:
        cosines: dict[int, float] = {}
        fetch = limit
        # Unused rows can take the nearest places, so ask for more until enough live ones are among them.
        while len(cosines) < limit:
            found = self._table.search(vector, fetch)
            cosines = dict(islice(((key, cosine) for key, cosine in found.items() if key in self._live), limit))
            if len(found) < fetch:
                break
            fetch *= 4
        keys, vectors = self._table.read(asked - cosines.keys())
        return cosines | dict(zip(keys, np.vecdot(vectors, vector).tolist(), strict=True))

    def _using_table(self) -> AbstractContextManager[None]:
        remedy = "check that its folder is writable and the disk has room, or run `memlore index --rebuild`"
        return explained(f"The vector table {self.space.table} cannot be used", remedy)
