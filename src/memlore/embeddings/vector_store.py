"""One space's vectors, kept in step with its catalog and with what other processes write to its table."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress
from typing import TypeVar

import numpy as np

from memlore.embeddings.encoder import Vectors
from memlore.embeddings.key_list import remove_key_list, write_key_list
from memlore.embeddings.keys import NO_KEYS, Keys
from memlore.embeddings.missing_vectors import CatalogReader, MissingVectors
from memlore.embeddings.models import ModelInfo
from memlore.embeddings.nearest import Neighbours
from memlore.embeddings.space import Coverage, Similarities, Space, explained
from memlore.embeddings.table import VectorTable, is_recent_lancedb
from memlore.embeddings.table_folder import Stamp, TableFolder
from memlore.errors import LockTimeoutError, SemanticError

T = TypeVar("T")

# Up to here exact search is quicker than the index and the reading of single rows, and takes 200 MB.
_ANN_ROWS = 131_072
# A write leaves three small files, so this many cost under 300 kB of disk blocks; merging them takes about 50 ms.
_VERSIONS_BEFORE_TIDYING = 24
# Tidying may write the whole index again, so a table that has one waits longer, or until 25 MB are held beside it.
_VERSIONS_BEFORE_INDEXING = 128
_ROWS_BEFORE_INDEXING = 16_384
# With the versions above, this keeps the folder well within twice the size of a fresh one.
_UNUSED_SHARE = 0.25


class VectorStore:
    """Safe to share between threads. Every method first catches up, at a cost in proportion to what changed."""

    def __init__(self, space: Space, info: ModelInfo) -> None:
        self.space = space
        self.info = info
        self._lock = threading.Lock()
        self._catalog = CatalogReader(space.catalog)
        self._missing_vectors = MissingVectors(self._catalog, info.scripts)
        self._neighbours = Neighbours(info.width)
        self._folder = TableFolder(space.table)
        self._table = VectorTable(self._folder, info, space.models)
        self._table_stamp: Stamp | None = None
        self._table_is_open = False
        self._is_tidying = False

    def coverage(self, *, exact: bool = False) -> Coverage:
        """Unless `exact`, the keys of a few deleted rows may still count."""
        coverage = self._reading(self._coverage, exact=exact)
        if exact and self._table_stamp:
            with suppress(LockTimeoutError, OSError), self._folder.writing(0), self._lock:
                self._list_keys()
        return coverage

    def next_texts(self, limit: int) -> dict[int, str]:
        """The most urgent of the texts that lack a vector."""
        return self._reading(lambda: self._missing_vectors.next_texts(limit))

    def nearest(self, vector: Vectors, limit: int, also: Sequence[int]) -> Similarities:
        asked = np.array(also, np.int64)

        def search() -> Similarities:
            wanted = (self._table, self._missing_vectors.unused, vector, max(limit, 0), asked)
            found = self._neighbours.nearest(*wanted)
            return Similarities(*found, *self._coverage(), contrasts=self._neighbours.contrasts(*wanted))

        return self._reading(search)

    def stored(self, keys: Sequence[int]) -> dict[int, Vectors]:
        """The vectors of those keys that have one."""

        def read() -> dict[int, Vectors]:
            parts = self._table.read(np.unique(np.array(keys, np.int64)))
            return {int(key): vector for some, vectors in parts for key, vector in zip(some, vectors, strict=True)}

        return self._reading(read)

    def add(self, keys: Sequence[int] | Keys, vectors: Vectors) -> None:
        """Store the vectors of those keys that are missing: another writer may have stored some meanwhile."""
        with self._using_table(), self._folder.writing(), self._lock:
            self._with_repair(lambda: self._add(np.asarray(keys, np.int64), vectors))

    def is_indexing(self) -> bool:
        """Whether another thread is tidying a large table, for which `add` might wait minutes."""
        return self._is_tidying and self._is_large()

    def is_untidy(self) -> bool:
        """Whether `tidy` has work to do, as of the last call of another method."""
        table = self._table
        if table.indexed_rows:
            return self._versions() >= _VERSIONS_BEFORE_INDEXING or len(table.unindexed_keys) > _ROWS_BEFORE_INDEXING
        return self._versions() >= _VERSIONS_BEFORE_TIDYING or self._is_large()

    def tidy(self, *, thorough: bool = False) -> None:
        """Merge what many writes left, if it is time. If `thorough`, leave no unused vector and no old version."""

        def is_due() -> bool:
            return self._table_stamp is not None and (not self._is_clean() if thorough else self.is_untidy())

        if not self._reading(is_due, exact=thorough):
            return
        with self._using_table(), self._folder.writing():
            with self._lock:
                if not self._with_repair(is_due, exact=thorough):
                    return
                done, unused = self._coverage().done, self._missing_vectors.unused
                if not done:
                    self._folder.clear()
                    return
                self._is_tidying = True
            try:
                self._tidy(unused if thorough or len(unused) > _UNUSED_SHARE * done else NO_KEYS)
            except Exception:
                with self._lock:
                    self._recover()
                # Damage is healed by starting again, with nothing left to tidy.
                if self._folder.stamp() is not None:
                    raise
            finally:
                self._is_tidying = False

    def close(self) -> None:
        with self._lock:
            self._catalog.close()

    def _reading(self, action: Callable[[], T], *, exact: bool = False) -> T:
        with self._using_table():
            with self._lock:
                try:
                    self._catch_up(exact)
                    return action()
                except (SemanticError, ImportError):
                    raise
                except Exception:
                    self._table_is_open = False
            # Perhaps a writer removed the version that was being read. Only a failure under its lock means damage.
            with self._folder.writing(), self._lock:
                return self._with_repair(action, exact=exact)

    def _with_repair(self, action: Callable[[], T], *, exact: bool = False) -> T:
        """Run `action` under the folder's lock, and start the table again if it turns out to be damaged."""
        try:
            self._catch_up(exact)
            return action()
        except (SemanticError, ImportError):
            raise
        except Exception:
            self._recover()
        self._catch_up(exact)
        return action()

    def _recover(self) -> None:
        self._table_is_open = False
        # A full disk fails a write too, and is no reason to throw good vectors away.
        try:
            VectorTable(self._folder, self.info, self.space.models).check()
        except (SemanticError, ImportError):
            raise
        except Exception:
            self._folder.clear()

    def _catch_up(self, exact: bool) -> None:
        # Taken before the read that it stands for, so that a write in between shows next time.
        stamp = self._folder.stamp()
        if not self._table_is_open or (stamp != self._table_stamp and not self._is_tidying):
            self._table_is_open = False
            self._missing_vectors.expire()
            self._neighbours.expire()
            table = VectorTable(self._folder, self.info, self.space.models)
            table.open()
            self._table, self._table_stamp, self._table_is_open = table, stamp, True
        self._missing_vectors.catch_up(self._table.offsets, exact=exact)

    def _coverage(self) -> Coverage:
        return self._missing_vectors.coverage(self._table.offsets)

    def _add(self, keys: Keys, vectors: Vectors) -> None:
        keys, rows = np.unique(keys, return_index=True)
        lacking = self._missing_vectors.lacks(keys)
        if len(lacking):
            keys, vectors = keys[lacking], np.asarray(vectors[rows[lacking]], np.float32)
            self._table.add(keys, vectors)
            self._table_stamp = self._folder.stamp()
            self._missing_vectors.remove(keys)
            self._neighbours.add(keys, vectors)
            # The list is written whole, which a long fill cannot afford at each step.
            if not self._coverage().missing:
                self._list_keys()

    def _tidy(self, without: Keys) -> None:
        # A key is a trace of its text, which may have been forgotten.
        remove_key_list(self._folder)
        # The long part holds only the folder's lock, so searches go on in the old version.
        table = self._table.tidied(without, indexed=self._is_large())
        with self._lock:
            self._table = table
            self._neighbours.expire()
            if len(without):
                self._missing_vectors.expire()
            table.prune()
            self._table_stamp = self._folder.stamp()
            self._list_keys()

    def _list_keys(self) -> None:
        """Bring the key list up to date. Call it under both locks."""
        if self._table_is_open and (stamp := self._table_stamp) and stamp == self._folder.stamp():
            write_key_list(self._folder, stamp, self.info, self._table.offsets.ascending().tobytes())

    def _is_clean(self) -> bool:
        if not self._coverage().done or len(self._missing_vectors.unused) or self._versions() > 1:
            return False
        return not self._is_large() or not len(self._table.unindexed_keys)

    def _versions(self) -> int:
        return sum(name.endswith(".manifest") for name in self._table_stamp[1]) if self._table_stamp else 0

    def _is_large(self) -> bool:
        return self._coverage().done > _ANN_ROWS and is_recent_lancedb()

    def _using_table(self) -> AbstractContextManager[None]:
        remedy = "check that its folder is writable and the disk has room, or run `memlore index --rebuild`"
        return explained(f"The vector table {self.space.table} cannot be used", remedy)
