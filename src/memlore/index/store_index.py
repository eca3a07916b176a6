"""A store's index as a whole: the catalog, the vectors, and the files that they follow."""

from __future__ import annotations

import sqlite3
import threading
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

from memlore.embeddings.client import Engine, open_engine, worker_pid
from memlore.embeddings.models import cache_folder, read_facts
from memlore.embeddings.space import Progress, Space
from memlore.embeddings.table_folder import TableFolder
from memlore.errors import LockTimeoutError, SemanticError, StorageError, Warn
from memlore.index.catalog import Catalog, index_paths, merge_postings, space_of, tidy
from memlore.index.sync import add_folder, drop_lost_views, follow, follow_captured, view_of, with_added_folders
from memlore.store.project import Store
from memlore.store.sources import project_sources

T = TypeVar("T")


class StoreIndex:
    """Answers from a catalog that has just caught up with the files, and vectors where they can be had."""

    def __init__(self, store: Store, folder: Path | None, warn: Warn, progress: Progress | None) -> None:
        self.view = view_of(store.root)
        self.catalog = Catalog(index_paths(store, folder)[0], warn)
        self.progress = progress
        self.turn = threading.RLock()
        """Held by the thread that uses the index."""
        self._store = store
        self._folder = folder
        self._warn = warn
        self._engine: Engine | None = None

    @property
    def space(self) -> Space:
        return space_of(self._store, self._folder)

    def read(self, question: Callable[[sqlite3.Connection], T]) -> T:
        """Catch up with the files, then answer `question`."""

        def work(connection: sqlite3.Connection) -> T:
            self._catch_up(connection)
            return question(connection)

        return self.catalog.run(work)

    def vectors(self, work: Callable[[Engine, Space], T], loss: str = "Search is by keyword only.") -> T | None:
        """Do something with the vectors. When they cannot be had, warn of the `loss` and give None."""
        if not self.catalog.on_disk:
            return None
        self._engine = self._engine or open_engine(self._store.home)
        try:
            return work(self._engine, self.space)
        except SemanticError as error:
            self._warn(f"{loss} {error}")
            return None

    def has_worker(self) -> bool:
        """Whether a worker is up, which embeds in the background what a request leaves undone."""
        return worker_pid(self._store.home) is not None

    def update(self, *, rebuild: bool, source: Path | None) -> bool:
        """Index everything, with `source` as one more folder to follow. Says whether the vectors are complete."""
        if rebuild:
            self.catalog.run(lambda _: self.catalog.discard())
            self.vectors(lambda engine, space: engine.drop(space))
        if source:
            self.catalog.run(lambda connection: add_folder(connection, source))
        self.read(tidy)
        return self.vectors(lambda engine, space: engine.fill(space, None, self.progress)) is not None

    def close(self) -> None:
        if self._engine:
            self._engine.close()
            self._engine = None
        self.catalog.close()

    def _catch_up(self, connection: sqlite3.Connection) -> None:
        drop_lost_views(connection)
        sources = with_added_folders(connection, project_sources(self._store, self._warn))
        follow(connection, self.view, sources, self._warn, self.progress)
        follow_captured(connection, self._store, self._warn, self.progress)


def erase(index: StoreIndex, warn: Warn) -> None:
    """Catch up with the files, and write the catalog and the vectors anew."""
    path = index.catalog.path
    if path.exists():
        index.read(lambda connection: _rewrite(connection, index, warn))
        if not index.catalog.on_disk:
            raise StorageError(f"The index at {path} cannot be written, so it still holds the text. Delete it.")
    if index.space.table.exists():
        _drop_unused_vectors(index, index.space)


def _rewrite(connection: sqlite3.Connection, index: StoreIndex, warn: Warn) -> None:
    # Another worktree's rows may be older than its files. Its next search reads them again.
    others = "SELECT DISTINCT view FROM files WHERE view NOT IN ('', ?)"
    for (view,) in connection.execute(others, (index.view,)).fetchall():
        follow(connection, view, [], warn)
    # A deleted row stays in the full-text tables until they are merged, and in free pages until they are given back.
    merge_postings(connection)
    connection.execute("VACUUM")
    is_busy, *_ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    if is_busy:
        raise LockTimeoutError(f"Another process keeps reading the index at {index.catalog.path}.")


def _drop_unused_vectors(index: StoreIndex, space: Space) -> None:
    # Not through the engine, which would first embed all that is missing. A worker notices the new version.
    with suppress(SemanticError):
        if index.catalog.path.exists() and (facts := read_facts(cache_folder(space))):
            from memlore.embeddings.vector_store import VectorStore

            with closing(VectorStore(space, facts)) as vectors:
                vectors.tidy(thorough=True)
            return
    # Without the model or LanceDB the vectors cannot be told apart. They are made again later.
    TableFolder(space.table).drop()
