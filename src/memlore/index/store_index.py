"""A store's index as a whole: the catalog and the vectors, kept up to date with the files."""

from __future__ import annotations

import sqlite3
import threading
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from functools import wraps
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

from memlore.embeddings.client import Engine, open_engine, worker_pid
from memlore.embeddings.models import cache_folder, read_info
from memlore.embeddings.space import Progress, Similarities, Space
from memlore.errors import LockTimeoutError, SemanticError, StorageError, Warn
from memlore.index.catalog import Catalog, compact_catalog, index_paths, merge_postings, space_of
from memlore.index.sync import add_folder, drop_lost_views, sync_captured, sync_view, view_of, with_added_folders
from memlore.store.nested_instructions import renew_instruction_files
from memlore.store.project import Store
from memlore.store.sources import project_sources

P = ParamSpec("P")
T = TypeVar("T")


class StoreIndex:
    """The catalog and the vectors of one checkout. Every read first takes in what has changed in the files."""

    def __init__(self, store: Store, folder: Path | None, warn: Warn, progress: Progress | None) -> None:
        self.view = view_of(store.root)
        self.catalog = Catalog(index_paths(store, folder)[0], warn)
        self.progress = progress
        self.lock = threading.RLock()
        """The lock of the thread that uses the index."""
        self._store = store
        self._folder = folder
        self._warn = warn
        self._engine: Engine | None = None

    @property
    def space(self) -> Space:
        return space_of(self._store, self._folder)

    def connect(self) -> sqlite3.Connection:
        """Bring the catalog up to date with the files, and return its connection. Call it under `recovering`."""
        connection = self.catalog.connect()
        drop_lost_views(connection)
        renew_instruction_files(self._store)
        sources = with_added_folders(connection, project_sources(self._store, self._warn))
        sync_view(connection, self.view, sources, self._warn, self.progress)
        sync_captured(connection, self._store, self._warn, self.progress)
        return connection

    def sync(self) -> None:
        """Bring the catalog up to date with the files."""
        self.catalog.with_recovery(self.connect)

    def read(self, query: Callable[[sqlite3.Connection], T]) -> T:
        """Bring the catalog up to date with the files, then run `query` on it."""
        return self.catalog.with_recovery(lambda: query(self.connect()))

    def vectors(self, work: Callable[[Engine, Space], T], loss: str = "Search is by keyword only.") -> T | None:
        """Call `work` with the embedding engine. If vectors cannot be used, warn with `loss` and return None."""
        if not self.catalog.on_disk:
            return None
        self._engine = self._engine or open_engine(self._store.home)
        try:
            return work(self._engine, self.space)
        except SemanticError as error:
            self._warn(f"{loss} {error}")
            return None

    def expect(self, query: str) -> None:
        """Have the worker encode `query` now, so that its vector is ready for `nearest`."""
        self.vectors(lambda engine, space: engine.expect(space, query))

    def nearest(
        self, query: str, limit: int, also: Sequence[int], embed: int, progress: Progress | None
    ) -> Similarities | None:
        """Return what `Engine.nearest` does, or None if vectors cannot be used."""
        return self.vectors(lambda engine, space: engine.nearest(space, query, limit, also, embed, progress))

    def rerank(self, query: str, texts: Sequence[str]) -> list[float | None] | None:
        """Return what `Engine.rerank` does, or None if the cross-encoder cannot be used."""
        return self.vectors(lambda engine, space: engine.rerank(space, query, texts, self.progress), "--deep is off.")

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
        self.read(compact_catalog)
        return self.vectors(lambda engine, space: engine.fill(space, None, self.progress)) is not None

    def close(self) -> None:
        if self._engine:
            self._engine.close()
            self._engine = None
        self.catalog.close()


def recovering(function: Callable[Concatenate[StoreIndex, P], T]) -> Callable[Concatenate[StoreIndex, P], T]:
    """Make a function that uses `StoreIndex.connect` run once more, on a new catalog, if the first is damaged."""

    @wraps(function)
    def call(index: StoreIndex, /, *arguments: P.args, **options: P.kwargs) -> T:
        return index.catalog.with_recovery(lambda: function(index, *arguments, **options))

    return call


def erase(index: StoreIndex, warn: Warn) -> None:
    """Rewrite the catalog and the vectors, so that no byte of a deleted entry is left in them."""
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
        sync_view(connection, view, [], warn)
    # A deleted row stays in the full-text tables until they are merged, and in free pages until they are given back.
    merge_postings(connection)
    connection.execute("VACUUM")
    is_busy, *_ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    if is_busy:
        raise LockTimeoutError(f"Another process keeps reading the index at {index.catalog.path}.")


def _drop_unused_vectors(index: StoreIndex, space: Space) -> None:
    from memlore.embeddings.table_folder import TableFolder

    # Not through the engine, which would first embed all that is missing. A worker notices the new version.
    with suppress(SemanticError):
        if index.catalog.path.exists() and (info := read_info(cache_folder(space))):
            from memlore.embeddings.vector_store import VectorStore

            with closing(VectorStore(space, info)) as vectors:
                vectors.tidy(thorough=True)
            return
    # Without the model or LanceDB the vectors cannot be told apart. They are made again later.
    TableFolder(space.table).drop()
