"""Which of the files that search reads memlore may change."""

from __future__ import annotations

from pathlib import Path

from memlore.files.layouts import FOUND, STORE_FOLDER
from memlore.files.sources import Source
from memlore.files.store import Store


def is_own(store: Store, source: Source) -> bool:
    """Whether memlore may edit the file."""
    folders = (store.root / STORE_FOLDER, store.private_root / STORE_FOLDER)
    if any(source.path == store.root / name for place in store.layout.values() for name in place.other_files):
        return False
    return source.role != FOUND or source.path == shared_state(store) or any(map(source.path.is_relative_to, folders))


def shared_state(store: Store) -> Path | None:
    """The file in the project that shows the latest working state, if the layout has one."""
    return store.private_root / store.extras.state if store.extras.state else None
