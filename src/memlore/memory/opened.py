"""An open store, which every group of verbs builds on."""

from __future__ import annotations

import logging
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

from memlore.errors import StorageError
from memlore.files.creation import create_store, register
from memlore.files.sources import Warn
from memlore.files.spool import INBOX, OUTBOX, waiting
from memlore.files.store import Store, existing_folder, find_store, store_at
from memlore.index.store_index import StoreIndex
from memlore.memory.naming import id_of, names_in
from memlore.semantic.space import Progress

if TYPE_CHECKING:
    from memlore.recall.budget import Fitted

Folder = str | os.PathLike[str]

# Whoever holds a lock longer than this records what waits when it is done.
_LOCK_SECONDS = 2.0


class Opened:
    def __init__(
        self,
        store: Store,
        *,
        index: Folder | None = None,
        on_warning: Warn | None = None,
        on_progress: Progress | None = None,
    ) -> None:
        self._store = store
        self._on_warning = on_warning or logging.getLogger("memlore").warning
        self._warned: set[str] = set()
        self._index = StoreIndex(store, Path(index).expanduser().resolve() if index else None, self._warn, on_progress)
        self._turn = threading.RLock()
        if ignored := store.settings.ignored:
            self._warn(f"config.toml in {store.root} has keys that memlore does not use: {', '.join(ignored)}.")

    @classmethod
    def init(
        cls,
        path: Folder = ".",
        *,
        layout: str | None = None,
        on_warning: Warn | None = None,
        on_progress: Progress | None = None,
    ) -> Self:
        """Create the store in the folder `path`, or adopt the one that is there. No file is overwritten."""
        from memlore.files.merging.setup import register_driver
        from memlore.memory.exposure import exposure_warnings

        root = Path(path).expanduser().resolve()
        create_store(existing_folder(root) if root.exists() else root, layout)
        store, fault = store_at(root), None
        try:
            store = register(store)
            register_driver(store)
        except StorageError as error:
            fault = f"{error} Saving and keyword search work; run `memlore init` again once that is mended."
        memory = cls(store, on_warning=on_warning, on_progress=on_progress)
        if fault:
            memory._warn(fault)
        for warning in exposure_warnings(store):
            memory._warn(warning)
        return memory

    @classmethod
    def open(
        cls,
        path: Folder = ".",
        *,
        index: Folder | None = None,
        on_warning: Warn | None = None,
        on_progress: Progress | None = None,
    ) -> Self:
        """Open the store of the project that holds the folder `path`. `index` is another folder for the index."""
        return cls(find_store(path), index=index, on_warning=on_warning, on_progress=on_progress)

    @property
    def root(self) -> Path:
        """The project's top folder."""
        return self._store.root

    @property
    def data_dir(self) -> Path:
        """The folder, outside the project, for all that is captured or derived."""
        return self._store.data_dir

    def close(self) -> None:
        with self._turn:
            self._index.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def _reading(self) -> Iterator[None]:
        """Take this thread's turn at the index, once all that hooks have brought is in the files."""
        with self._turn:
            self._record_waiting()
            yield

    def _id_of(self, name: str) -> str:
        with self._reading():
            return id_of(self._store, self._index, *names_in([name]))

    def _start_context(self) -> Fitted:
        from memlore.lessons.context import learned_context
        from memlore.personal.context import personal_sections
        from memlore.recall.context import Occasion, start_context

        learned = partial(learned_context, self._store, self._warn)
        return start_context(self._store, self._warn, Occasion(personal=personal_sections(self._warn), learned=learned))

    def _record_waiting(self) -> None:
        if not (waiting(self.data_dir / INBOX) or waiting(self.data_dir / OUTBOX)):
            return
        from memlore.capture.live import record_waiting
        from memlore.upkeep.deferred import save_deferred

        try:
            record_waiting(self._store, self._warn, _LOCK_SECONDS)
            save_deferred(self._store, self._warn, _LOCK_SECONDS)
        except (StorageError, OSError) as error:
            self._warn(f"What hooks captured last is not recorded yet. {error}")

    def _warn(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            self._on_warning(message)


def store_of(memory: Opened) -> Store:
    """For memlore's own front ends. It is no property, since each of `Memory`'s names is a promise."""
    return memory._store
