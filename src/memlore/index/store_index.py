"""A store's index as a whole: the catalog, the vectors, and the files that they follow."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from memlore.errors import SemanticError
from memlore.files.sources import Warn, project_sources
from memlore.files.store import Store
from memlore.index.catalog import Catalog, tidy
from memlore.index.following import (
    add_folder,
    drop_lost_views,
    follow,
    follow_captured,
    view_of,
    with_added_folders,
)
from memlore.index.places import index_paths, space_of
from memlore.semantic.client import worker_pid
from memlore.semantic.engine import Engine, open_engine
from memlore.semantic.space import Progress, Space

T = TypeVar("T")


class StoreIndex:
    """Answers from a catalog that has just caught up with the files, and vectors where they can be had."""

    def __init__(self, store: Store, folder: Path | None, warn: Warn, progress: Progress | None) -> None:
        self.view = view_of(store.root)
        self.catalog = Catalog(index_paths(store, folder)[0], warn)
        self.progress = progress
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
