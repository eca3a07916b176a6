"""Leave no byte in the index of what has left the files."""

from __future__ import annotations

import sqlite3
from contextlib import closing, suppress

from memlore.errors import LockTimeoutError, SemanticError, StorageError
from memlore.files.sources import Warn
from memlore.index.catalog import merge_postings
from memlore.index.following import follow
from memlore.index.store_index import StoreIndex
from memlore.semantic.folder import TableFolder
from memlore.semantic.models import cache_folder, read_facts
from memlore.semantic.space import Space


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
            from memlore.semantic.store import VectorStore

            with closing(VectorStore(space, facts)) as vectors:
                vectors.tidy(thorough=True)
            return
    # Without the model or LanceDB the vectors cannot be told apart. They are made again later.
    TableFolder(space.table).drop()
