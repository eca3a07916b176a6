"""Where a store's catalog and vectors are."""

from __future__ import annotations

from pathlib import Path

from memlore.files.store import Store
from memlore.semantic.space import DEFAULT_MODEL, Space


def index_paths(store: Store, folder: Path | None = None) -> tuple[Path, Path]:
    """Where the catalog and the vector table are. `folder` may name the table itself, as in `x/memory.lance`."""
    folder = folder or store.data_dir / "index"
    if folder.suffix == ".lance":
        return folder.with_name("catalog.db" if folder.stem == "memory" else f"{folder.stem}.catalog.db"), folder
    return folder / "catalog.db", folder / "memory.lance"


def space_of(store: Store, folder: Path | None = None) -> Space:
    """The store's vectors, as the semantic engine wants them named."""
    catalog, table = index_paths(store, folder)
    settings = store.user_settings()
    return Space(table, catalog, settings.model or DEFAULT_MODEL, settings.models)
